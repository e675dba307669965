package look_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"ranklab/themes"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
)

func TestWidthAgreesWithTheLibrary(t *testing.T) {
	for r := rune(' '); r < 0x2700; r++ {
		if line := "a" + string(r); look.Width(line) != ansi.StringWidth(line) {
			t.Errorf("%q is %d wide, want %d", line, look.Width(line), ansi.StringWidth(line))
		}
	}
	s, random := looktest.Styles(), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "β", "─", "東", "e\u0301", "👩‍🔬", s.Muted("mz;1"), s.Clickable("z", nil), "\ufe0f"}
	for range 2000 {
		var line string
		for range random.IntN(8) {
			line += pieces[random.IntN(len(pieces))]
		}
		if look.Width(line) != ansi.StringWidth(line) {
			t.Fatalf("%q is %d wide, want %d", line, look.Width(line), ansi.StringWidth(line))
		}
	}
}

func TestNoColorKeepsEmphasisOnly(t *testing.T) {
	s := look.New(themes.Dark(), termenv.Ascii)
	frame := s.Finish(look.Block{s.Row(s.Series(1, "a")+s.Inverted("b")+s.Paint(look.Bad, "c")+s.Colored(1, 2, "d"), true, 9)})
	if regexp.MustCompile(`[\[;](3|4|9|10)\d`).MatchString(frame) || !strings.Contains(frame, "7m") {
		t.Errorf("got %q", frame)
	}
}

func TestClicksFindTheInnermostPieceAfterLayout(t *testing.T) {
	s, got := looktest.Styles(), ""
	inner := s.Clickable("in", func(x int) { got += "in"[x : x+1] })
	row := s.Clickable("東 "+inner+" out", func(int) { got += "o" })
	frame := look.Beside(look.Block{}.Fit(5, 3), s.Panel(look.Panel{}, look.Block{row}, 20, 3))
	for _, x := range []int{6, 7, 10, 11, 12, 16} {
		if text := s.Finish(frame); strings.Contains(text, "z") {
			t.Fatalf("a mark reached the terminal: %q", text)
		}
		s.Click(x, 1)
	}
	if got != "oino" {
		t.Errorf("clicks gave %q", got)
	}
}

func TestADialogOverWideCharactersKeepsTheWidth(t *testing.T) {
	for width := 10; width < 16; width++ {
		for _, line := range (look.Block{"東京東京東京東京", "a東京東京東京東"}).Fit(width, 2).Over(look.Block{"xxx", "yyy"}, width) {
			if ansi.StringWidth(line) != width {
				t.Errorf("%q is not %d wide", line, width)
			}
		}
	}
}

func TestPanelAtAnySize(t *testing.T) {
	looktest.Sizes(t, func(s *look.Styles, width, height int) look.Block {
		panel := look.Panel{Title: looktest.Awkward, Note: s.Muted(looktest.Awkward), Foot: "foot"}
		return s.Panel(panel, s.Notice(looktest.Awkward, looktest.Awkward, width-4, height-2), width, height)
	})
}

// The indices are from xterm's table: 235 is #262626, 231 white, and 75 #5fafff.
func TestTintedGreysStayGreyIn256Colours(t *testing.T) {
	s := look.New(themes.Dark(), termenv.ANSI256)
	for color, index := range map[themes.Color]string{0x252b30: "235", 0xffffff: "231", 0x6cb6ff: "75"} {
		if got := s.Colored(color, color, "x"); !strings.Contains(got, "38;5;"+index+";") {
			t.Errorf("%s is drawn as %q, want colour %s", color.Hex(), got, index)
		}
	}
}

func TestTextStandsOutIn16Colours(t *testing.T) {
	for _, theme := range themes.All() {
		s := look.New(theme, termenv.ANSI)
		for _, ink := range []themes.Color{theme.Text, theme.Muted, theme.Accent, theme.Good, theme.Warning, theme.Bad, theme.Border} {
			for _, ground := range []themes.Color{theme.Background, theme.Surface} {
				if s.Colored(ink, ground, "x") == s.Colored(ground, ground, "x") {
					t.Errorf("%s: %s is lost on %s", theme.Name, ink.Hex(), ground.Hex())
				}
			}
		}
	}
}
