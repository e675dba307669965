package look

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A clickable piece of a line is set between two marks: private escape sequences
// that take no room and survive layout. Finish turns them into places, so that
// no widget has to know where it was put.
var zoneMark = regexp.MustCompile(`\x1b\[(\d+)z`)

type zones struct {
	actions []func(x int)
	places  []place
	first   int // zones before this one lie under a dialog
}

type place struct{ zone, y, from, to int }

// Clickable returns a painted line that calls do when it is clicked, with the
// column within it. It holds for the frame being drawn.
func (s *Styles) Clickable(line string, do func(x int)) string {
	mark := "\x1b[" + strconv.Itoa(len(s.zones.actions)) + "z"
	s.zones.actions = append(s.zones.actions, do)
	return mark + line + mark
}

// Begin starts a frame.
func (s *Styles) Begin() { s.zones = zones{} }

// Cover makes all that has been drawn so far deaf to clicks.
func (s *Styles) Cover() { s.zones.first = len(s.zones.actions) }

// Finish returns a frame as the terminal takes it, and notes where its clickable
// pieces ended up.
func (s *Styles) Finish(frame Block) string {
	var out strings.Builder
	for y, line := range frame {
		if y > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(s.Page(s.zones.locate(line, y)))
	}
	return out.String()
}

// locate returns a line without its marks.
func (z *zones) locate(line string, y int) string {
	if !strings.Contains(line, "z") {
		return line
	}
	var bare strings.Builder
	opened := map[int]int{}
	x, done := 0, 0
	for _, match := range zoneMark.FindAllStringSubmatchIndex(line, -1) {
		bare.WriteString(line[done:match[0]])
		x += Width(line[done:match[0]])
		done = match[1]
		zone, _ := strconv.Atoi(line[match[2]:match[3]])
		if from, open := opened[zone]; !open {
			opened[zone] = x
		} else if zone >= z.first && zone < len(z.actions) {
			z.places = append(z.places, place{zone, y, from, x})
		}
	}
	return bare.String() + line[done:]
}

// Click acts on the innermost piece at a cell of the last frame, if there is one.
// The frame is then out of date, so it answers no second click.
func (s *Styles) Click(x, y int) {
	places := s.zones.places
	if i := slices.IndexFunc(places, func(p place) bool { return p.y == y && p.from <= x && x < p.to }); i >= 0 {
		s.zones.places = nil
		s.zones.actions[places[i].zone](x - places[i].from)
	}
}
