// Package look draws text in a theme's colours and lays it out. Everything on
// the screen is a Block of lines made with these helpers.
package look

import (
	"io"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"ranklab/internal/safetext"
	"ranklab/themes"
)

// Tone is the role of a piece of text. Widgets store tones, not colours, so that
// the theme can change under them.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Strong
	Muted
	Border
	Accent
	Good
	Warning
	Bad
	tones
)

const reset = "\x1b[0m"

// Styles paints text for one theme and terminal. Every painting method makes its
// text safe first, so pass it users' text freely, but nothing already painted.
type Styles struct {
	Theme themes.Theme
	// Mono says that colour is off, by NO_COLOR or the terminal's lack of it.
	Mono bool
	// PlainPlots draws curves in line characters, for fonts whose braille is poor.
	PlainPlots bool

	renderer *lipgloss.Renderer
	// These hold the escape sequences that switch each look on.
	tone                  [tones]string
	series                []string
	page, surface, invert string

	zones zones
}

// New returns the styles of a theme on a terminal of that colour depth.
func New(theme themes.Theme, profile termenv.Profile) *Styles {
	s := &Styles{Mono: profile == termenv.Ascii, renderer: lipgloss.NewRenderer(io.Discard)}
	if s.Mono {
		profile = termenv.ANSI // bold and reverse video are not colours
	}
	s.renderer.SetColorProfile(profile)
	s.SetTheme(theme)
	return s
}

// SetTheme changes the colours from the next frame on.
func (s *Styles) SetTheme(theme themes.Theme) {
	s.Theme = theme
	plain := s.renderer.NewStyle()
	ink := func(c themes.Color) lipgloss.Style { return plain.Foreground(s.color(c)) }
	for tone, style := range map[Tone]lipgloss.Style{
		Strong: plain.Bold(true), Muted: ink(theme.Muted).Faint(s.Mono), Border: ink(theme.Border).Faint(s.Mono),
		Accent: ink(theme.Accent).Bold(true), Good: ink(theme.Good), Warning: ink(theme.Warning), Bad: ink(theme.Bad).Bold(s.Mono),
	} {
		s.tone[tone] = opening(style)
	}
	s.series = nil
	for _, c := range theme.Series {
		s.series = append(s.series, opening(ink(c)))
	}
	s.page = opening(ink(theme.Text).Background(s.color(theme.Background)))
	s.surface = opening(plain.Background(s.color(theme.Surface)))
	s.invert = opening(ink(theme.Background).Background(s.color(theme.Accent)).Bold(true).Reverse(s.Mono))
}

func (s *Styles) color(c themes.Color) lipgloss.TerminalColor {
	if s.Mono {
		return lipgloss.NoColor{}
	}
	return lipgloss.CompleteColor{TrueColor: c.Hex(), ANSI256: strconv.Itoa(nearest256(c)), ANSI: strconv.Itoa(nearest16(c))}
}

// opening returns the sequence that starts a style. Keeping it spares rendering
// the style anew for each of a frame's thousand pieces.
func opening(style lipgloss.Style) string {
	open, _, _ := strings.Cut(style.Render("x"), "x")
	return open
}

func paint(open, text string) string {
	if text = safetext.Line(text); open == "" || text == "" {
		return text
	}
	return open + text + reset
}

// Paint returns text in a tone.
func (s *Styles) Paint(tone Tone, text string) string { return paint(s.tone[tone], text) }

// Text returns plain text.
func (s *Styles) Text(text string) string { return s.Paint(Plain, text) }

// Strong returns bold text.
func (s *Styles) Strong(text string) string { return s.Paint(Strong, text) }

// Muted returns secondary text.
func (s *Styles) Muted(text string) string { return s.Paint(Muted, text) }

// Accent returns text that is selected or names a key.
func (s *Styles) Accent(text string) string { return s.Paint(Accent, text) }

// Inverted returns text on the accent colour.
func (s *Styles) Inverted(text string) string { return paint(s.invert, text) }

// Series returns text in the colour of curve i.
func (s *Styles) Series(i int, text string) string { return paint(s.series[i%len(s.series)], text) }

// StrongSeries is Series in bold, for the curve that is selected.
func (s *Styles) StrongSeries(i int, text string) string {
	return paint(s.tone[Strong]+s.series[i%len(s.series)], text)
}

// Colored returns text in any two colours, as heat maps and pictures need.
func (s *Styles) Colored(ink, ground themes.Color, text string) string {
	return paint(opening(s.renderer.NewStyle().Foreground(s.color(ink)).Background(s.color(ground))), text)
}

// Raised puts a painted line on the surface colour, as for a selected row.
func (s *Styles) Raised(line string) string { return under(s.surface, line) }

// Page puts a finished line on the theme's background.
func (s *Styles) Page(line string) string { return under(s.page, line) }

// under makes a look the one that a line falls back on between painted pieces.
func under(open, line string) string {
	if open == "" {
		return line
	}
	return open + strings.ReplaceAll(line, reset, reset+open) + reset
}

// Dimmed returns a block in one faint tone, as it lies behind a dialog.
func (s *Styles) Dimmed(b Block) Block {
	dimmed := make(Block, len(b))
	for i, line := range b {
		dimmed[i] = s.Paint(Border, ansi.Strip(line))
	}
	return dimmed
}
