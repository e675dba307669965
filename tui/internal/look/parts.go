package look

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Panel is a titled frame. Its content has 4 columns and 2 rows less than it.
type Panel struct {
	Title string
	// Tabs, if set, is painted and stands in place of the title.
	Tabs string
	// Note and Foot are painted, and stand at the right of the top and bottom edges.
	Note, Foot string
	// Focused marks the panel that takes the keys, and Floating a dialog's.
	Focused, Floating bool
}

// Panel draws content in a frame of exactly that size.
func (s *Styles) Panel(p Panel, content Block, width, height int) Block {
	if width < 8 || height < 2 {
		return content.Fit(width, height)
	}
	title := s.Strong(p.Title)
	if p.Focused {
		title = s.Accent(p.Title)
	}
	if p.Tabs != "" {
		title = p.Tabs
	}
	tone := Border
	if p.Floating {
		title, tone = s.Accent(p.Title), Accent
	}
	side := s.Paint(tone, "│")
	framed := append(make(Block, 0, height), s.edge(tone, "╭─", title, p.Note, "─╮", width))
	for _, line := range content.Fit(width-4, height-2) {
		framed = append(framed, side+" "+line+" "+side)
	}
	return append(framed, s.edge(tone, "╰─", "", p.Foot, "─╯", width))
}

func (s *Styles) edge(tone Tone, from, left, right, to string, width int) string {
	spaced := func(text string, room int) string {
		if text == "" || room < 5 {
			return ""
		}
		return " " + Clip(text, room-2) + " "
	}
	left = spaced(left, width-4)
	right = spaced(right, width-5-Width(left))
	return s.Paint(tone, from) + left + s.Paint(tone, Repeat("─", width-4-Width(left)-Width(right))) + right + s.Paint(tone, to)
}

// Tabs draws names to choose from, for Panel.Tabs.
func (s *Styles) Tabs(names []string, chosen int, choose func(int)) string {
	tabs := make([]string, len(names))
	for i, name := range names {
		if tabs[i] = s.Muted(name); i == chosen {
			tabs[i] = s.Accent("[" + name + "]")
		}
		tabs[i] = s.Clickable(tabs[i], func(int) { choose(i) })
	}
	return strings.Join(tabs, "  ")
}

// Facts lists names and their values, leaving out those that have none.
func (s *Styles) Facts(facts [][2]string, width int) Block {
	nameWidth := 0
	for _, fact := range facts {
		nameWidth = max(nameWidth, Width(fact[0])+2)
	}
	var lines Block
	for _, fact := range facts {
		name := fact[0]
		for _, line := range s.Wrap(Plain, fact[1], width-nameWidth) {
			lines, name = append(lines, Fit(s.Muted(name), nameWidth)+line), ""
		}
	}
	return lines
}

// Rule draws a line across a panel, which ends in a painted note if there is one.
func (s *Styles) Rule(note string, width int) string {
	if note != "" {
		note = " " + note
	}
	return s.Paint(Border, Repeat("─", width-Width(note))) + note
}

// Row draws a line of a list, marked and raised if the cursor is on it.
func (s *Styles) Row(line string, selected bool, width int) string {
	if selected {
		return s.Raised(Fit(s.Accent("▸")+" "+line, width))
	}
	return Fit("  "+line, width)
}

// Hint names a key and what it does.
func (s *Styles) Hint(key, action string) string { return s.Accent(key) + " " + s.Muted(action) }

// Setting shows a value with the key that changes it, which a click does too.
func (s *Styles) Setting(key, value string, change func()) string {
	return s.Clickable(s.Accent(key)+" "+s.Text(value), func(int) { change() })
}

// Notice fills an area that has nothing else to show with a headline and advice.
func (s *Styles) Notice(headline, advice string, width, height int) Block {
	text := min(width, 64)
	return append(append(s.Wrap(Strong, headline, text), ""), s.Wrap(Muted, advice, text)...).Center(width, height)
}

// Bar draws a progress bar, filled by a share from 0 to 1.
func (s *Styles) Bar(share float64, width int) string {
	filled := 0
	if share > 0 {
		filled = int(math.Round(min(share, 1) * float64(width)))
	}
	return s.Series(0, Repeat("━", filled)) + s.Paint(Border, Repeat("─", width-filled))
}

// Position says which of count lines a window shows, or "" if it shows them all.
func (s *Styles) Position(top, height, count int) string {
	if count <= height || height < 1 {
		return ""
	}
	return s.Muted(fmt.Sprintf("%d–%d of %s", top+1, min(top+height, count), Thousands(count)))
}

// Dotted joins the parts that are not empty with middle dots.
func Dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

// Number writes a value in about four digits.
func Number(value float64) string {
	if size := math.Abs(value); size >= 1000 && size < 1e7 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return Digits(value, 4)
}

// Digits writes a value to so many significant digits, with a short exponent.
func Digits(value float64, digits int) string {
	mantissa, exponent, found := strings.Cut(strconv.FormatFloat(value, 'g', digits, 64), "e")
	if !found {
		return mantissa
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "e" + strconv.Itoa(power)
}

// Thousands writes a count with commas.
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

// Count writes a number with its noun, which takes a plain s in the plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// Duration writes a time in the largest unit that suits it.
func Duration(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}
