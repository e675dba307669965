// Package looktest helps to test what widgets and screens draw and how they take keys.
package looktest

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"ranklab/themes"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
)

// Awkward is text with wide and combining characters and an escape sequence.
const Awkward = "東京タワー e\u0301\u0301 \x1b[31m👩‍🔬\n"

// View is anything that draws itself at a size.
type View func(s *look.Styles, width, height int) look.Block

// Styles returns styles in full colour.
func Styles() *look.Styles { return look.New(themes.Dark(), termenv.TrueColor) }

// Text returns what a view shows, without colours.
func Text(view View, width, height int) string {
	s := Styles()
	return ansi.Strip(s.Finish(view(s, width, height)))
}

// Sizes checks that a view stays within its area at sizes from nothing to large,
// and lets no escape sequence of Awkward through.
func Sizes(t *testing.T, view View) {
	t.Helper()
	s := Styles()
	for _, width := range []int{0, 1, 2, 5, 9, 14, 23, 41, 80, 160} {
		for _, height := range []int{0, 1, 2, 3, 5, 8, 24, 50} {
			s.Begin()
			block := view(s, width, height)
			if len(block) > height {
				t.Fatalf("at %d×%d it draws %d lines", width, height, len(block))
			}
			for _, line := range block {
				if ansi.StringWidth(line) > width || strings.Contains(line, "\x1b[31m") || strings.Contains(line, "\n") {
					t.Fatalf("at %d×%d it draws %q", width, height, line)
				}
			}
		}
	}
}

// Key returns the key of that name, or else the message of that text being typed.
func Key(name string) tea.KeyMsg {
	if name == "space" {
		return tea.KeyMsg{Type: tea.KeySpace, Runes: []rune{' '}}
	}
	for kind := tea.KeyF20; kind <= tea.KeyBackspace; kind++ {
		if kind != tea.KeyRunes && kind.String() == name {
			return tea.KeyMsg{Type: kind}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// Press sends keys, separated by spaces, to a widget.
func Press(widget interface{ Keys() keys.Table }, names string) {
	for name := range strings.FieldsSeq(names) {
		widget.Keys().Dispatch(Key(name))
	}
}

// Find returns the cell at which a text first stands on a screen without colours.
func Find(screen, text string) (x, y int, found bool) {
	for y, line := range strings.Split(screen, "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return ansi.StringWidth(before), y, true
		}
	}
	return 0, 0, false
}

// Click draws a view at 80×24 and clicks on a text in it.
func Click(t *testing.T, view View, text string) {
	t.Helper()
	s := Styles()
	screen := ansi.Strip(s.Finish(view(s, 80, 24)))
	x, y, found := Find(screen, text)
	if !found {
		t.Fatalf("no %q to click in\n%s", text, screen)
	}
	s.Click(x, y)
}

// Shows checks that a screen holds each of the texts.
func Shows(t testing.TB, screen string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			t.Fatalf("%q is missing from\n%s", text, screen)
		}
	}
}
