package picture

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/muesli/termenv"

	"ranklab/themes"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/task"
)

// flags holds square pictures, white above and black below. Picture 0 is unreadable.
type flags struct{}

func (flags) Digest(int) ([32]byte, error) { return [32]byte{}, nil }

func (flags) Image(i int) (*image.NRGBA, error) {
	if i == 0 {
		return nil, errors.New("torn")
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	for at := range picture.Pix {
		if at < len(picture.Pix)/2 || at%4 == 3 {
			picture.Pix[at] = 255
		}
	}
	return picture, nil
}

func shelf(t *testing.T, terminal *Terminal) *Shelf {
	h := NewShelf(task.NewPool(t.Context()), terminal)
	h.Use(flags{})
	return h
}

func (h *Shelf) drawn(s *look.Styles, row int) look.Block {
	h.Begin()
	h.View(s, row, 12, 4)
	h.pool.Wait()
	h.pool.Deliver(func(act func()) { act() })
	return h.View(s, row, 12, 4)
}

func TestHalfBlocksKeepShapeAndColour(t *testing.T) {
	h := shelf(t, nil)
	block := h.drawn(looktest.Styles(), 1)
	if ansi.Strip(block[0]) != "  ▀▀▀▀▀▀▀▀  " || !strings.Contains(block[0], "38;2;255;255;255") || !strings.Contains(block[3], "48;2;0;0;0") {
		t.Errorf("got %q", block)
	}
	looktest.Shows(t, h.drawn(looktest.Styles(), 0)[0], "torn")
}

func TestShadesFollowTheGround(t *testing.T) {
	for inked, theme := range map[int]themes.Theme{0: themes.Dark(), 3: themes.Light()} {
		block := shelf(t, nil).drawn(look.New(theme, termenv.Ascii), 1)
		if block[inked] != "  ████████  " || strings.TrimSpace(block[3-inked]) != "" {
			t.Errorf("%s: got %q", theme.Name, block)
		}
	}
}

func environment(settings ...string) func(string) string {
	return func(name string) string {
		for _, setting := range settings {
			if value, found := strings.CutPrefix(setting, name+"="); found {
				return value
			}
		}
		return ""
	}
}

func TestSharpPicturesAreSentShownAndDeleted(t *testing.T) {
	var out bytes.Buffer
	if Sharp(&out, environment("TERM=xterm")) != nil || Sharp(&out, environment("TERM=xterm-kitty", "RANKLAB_PICTURES=blocks")) != nil {
		t.Fatal("sharp pictures were not asked for")
	}
	h := shelf(t, Sharp(&out, environment("TERM=xterm-kitty")))
	block := h.drawn(looktest.Styles(), 1)
	sent := regexp.MustCompile(`^\x1b_G(.*?\bi=(\d+).*?);(.*)\x1b\\$`).FindStringSubmatch(out.String())
	if sent == nil {
		t.Fatalf("sent %q", out.String())
	}
	looktest.Shows(t, sent[1], "a=T", "U=1", "f=100", "q=2", "c=8", "r=4")
	if _, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(sent[3]))); err != nil {
		t.Error(err)
	}
	id, _ := strconv.Atoi(sent[2])
	// By the protocol's table of marks, U+030D stands for 1 and U+0305 for 0.
	looktest.Shows(t, block[1], fmt.Sprintf("  \x1b[38;2;%d;%d;%dm%c\u030d\u0305", id>>16, id>>8&255, id&255, kitty.Placeholder))
	if look.Width(block[1]) != 12 {
		t.Errorf("a line is %d wide", look.Width(block[1]))
	}
	for row := range 2 * keptPictures {
		h.drawn(looktest.Styles(), row+2)
	}
	if held := len(h.terminal.held); held > keptPictures+1 {
		t.Errorf("the terminal holds %d pictures", held)
	}
	h.View(looktest.Styles(), 1, 5, 5) // on its way while the screen is left
	h.Hide()
	h.drawn(looktest.Styles(), 1)
	if sent, deleted := strings.Count(out.String(), "a=T"), strings.Count(out.String(), "d=I"); sent != deleted {
		t.Errorf("%d pictures were sent, and %d deleted", sent, deleted)
	}
}
