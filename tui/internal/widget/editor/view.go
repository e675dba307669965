package editor

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"ranklab/algos"
	"ranklab/tui/internal/look"
)

// View draws the fields that fit, at exactly that size.
func (e *Editor) View(s *look.Styles, width, height int) look.Block {
	e.Selected()
	e.height = height
	e.top = look.Scroll(e.top, e.cursor, len(e.Fields), max(height, 1))
	labelWidth := 0
	for _, field := range e.Fields {
		labelWidth = min(max(labelWidth, look.Width(field.Label())), width/2-2)
	}
	var lines look.Block
	for i := e.top; i < min(e.top+height, len(e.Fields)); i++ {
		line := s.Row(e.line(s, i, labelWidth, width-labelWidth-3), i == e.cursor, width)
		lines = append(lines, s.Clickable(line, func(int) {
			if i == e.cursor && e.Fields[i].Absent == "" {
				e.ask(e.Fields[i])
			}
			e.cursor = i
		}))
	}
	return lines.Fit(width, height)
}

func (e *Editor) line(s *look.Styles, i, labelWidth, room int) string {
	const valueWidth = 8
	field := e.Fields[i]
	if field.Absent != "" {
		return look.Fit(s.Muted(field.Label()), labelWidth) + " " + s.Muted(field.Absent)
	}
	value := e.Values[field.Name]
	label, text := s.Text(field.Label()), s.Text(Show(value))
	if usual, _ := field.Parse(field.Default); value != usual {
		text = s.Paint(look.Warning, Show(value)+"*")
	}
	number, slides := value.(float64)
	switch resolved := e.resolved(field); {
	case e.awaits(field):
		text += s.Muted(" …")
	case math.IsNaN(resolved) || value == resolved:
	case slides: // it was capped
		text += s.Muted("→" + look.Number(resolved))
	default:
		tone, sign := look.Plain, "~"
		if e.Stale {
			tone = look.Muted
		}
		if gap := labelWidth - look.Width(label) - len(algos.Auto); gap > 0 {
			label, sign = label+look.Spaces(gap)+s.Muted(algos.Auto), ""
		}
		text, number, slides = s.Paint(tone, sign+brief(resolved)), resolved, true
	}
	line := look.Fit(label, labelWidth) + " "
	if !slides {
		return line + text
	}
	used := max(valueWidth, look.Width(text)+1)
	return line + look.Fit(text, used) + e.slider(s, i, number, min(room, valueWidth+24)-used)
}

// brief writes a worked-out value: whole, or to two digits.
func brief(value float64) string {
	if value == math.Trunc(value) || math.Abs(value) >= 100 {
		return Show(math.Round(value))
	}
	rounded, _ := strconv.ParseFloat(look.Digits(value, 2), 64)
	if math.Abs(rounded) < 1e-3 {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(rounded, 'e', -1, 64), "e-")
		return mantissa + "e-" + strings.TrimLeft(exponent, "0")
	}
	return Show(rounded)
}

// Show writes a value briefly and exactly.
func Show(value any) string {
	switch value := value.(type) {
	case bool:
		if value {
			return "on"
		}
		return "off"
	case float64:
		if size := math.Abs(value); size > 0 && size < 1e-3 || size >= 1e6 && math.Mod(size, 1e5) == 0 {
			return look.Digits(value, -1)
		}
	}
	return algos.FormatValue(value)
}

// stopsKey holds all of a declaration that its stops depend on.
type stopsKey struct {
	kind         algos.ParamType
	low, high    float64
	log          bool
	usual, paper any
}

// slider shows where a value lies among the stops. A click on it sets the value.
func (e *Editor) slider(s *look.Styles, i int, value float64, width int) string {
	field := e.Fields[i]
	key := stopsKey{field.Type, field.Min, field.Max, field.Log, field.Default, field.Paper}
	stops, known := e.stops[key]
	if !known {
		if e.stops == nil {
			e.stops = map[stopsKey][]float64{}
		}
		stops = Stops(field.Param)
		e.stops[key] = stops
	}
	if width < 4 || len(stops) < 2 {
		return ""
	}
	perCell := float64(len(stops)-1) / float64(width-1)
	stop, _ := slices.BinarySearch(stops, value)
	knob := min(int(math.Round(float64(stop)/perCell)), width-1)
	tone := look.Muted
	if i == e.cursor {
		tone = look.Accent
	}
	track := s.Paint(tone, look.Repeat("─", knob)+"●") + s.Paint(look.Border, look.Repeat("─", width-knob-1))
	return s.Clickable(track, func(x int) {
		e.cursor = i
		e.set(algos.Params{field.Name: stops[int(math.Round(float64(x)*perCell))]})
	})
}

// Help explains the selected field in at most height lines, the last of which
// gives its default and the paper's value.
func (e *Editor) Help(s *look.Styles, width, height int) look.Block {
	field, ok := e.Selected()
	if !ok {
		return s.Wrap(look.Muted, field.Help, width).Head(height, width)
	}
	shown := func(value any) string {
		if parsed, err := field.Parse(value); err == nil {
			value = parsed
		}
		return Show(value)
	}
	facts := []string{s.Muted("default ") + s.Text(shown(field.Default))}
	if field.Paper != nil {
		facts = slices.Insert(facts, 0, s.Muted("paper ")+s.Text(shown(field.Paper)))
	}
	if resolved := e.resolved(field); e.awaits(field) {
		facts = slices.Insert(facts, 0, s.Muted("working it out; ")+s.Hint("e", "types"))
	} else if !math.IsNaN(resolved) && e.Values[field.Name] != resolved {
		facts = slices.Insert(facts, 0, s.Muted("now ")+s.Text(look.Number(resolved)))
	}
	help := s.Wrap(look.Muted, field.Help, width)
	if field.Type != algos.Bool {
		facts = append(facts, s.Muted(field.Range()))
	}
	below := look.Flow(facts, s.Muted(" · "), width)
	below = below[:min(len(below), max(height-len(help), 1))]
	return append(help.Head(height-len(below), width), below...)
}
