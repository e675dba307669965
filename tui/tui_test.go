package tui

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/shell"
)

// terminal records what the app writes.
type terminal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *terminal) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func TestRunTrainsAndRestoresTheTerminal(t *testing.T) {
	for _, interrupted := range []bool{false, true} {
		config, screen := workspace(t, "dhpe"), &terminal{}
		input, keyboard := io.Pipe()
		ctx, interrupt := context.WithCancel(t.Context())
		press := func(key string) {
			if _, err := io.WriteString(keyboard, key); err != nil {
				t.Fatal(err)
			}
		}
		ended := make(chan error)
		go func() {
			ended <- Run(ctx, Options{Data: config.Data, Method: config.Method, Home: config.Home, Input: input, Output: screen})
		}()
		press("\r")
		for start := time.Now(); !strings.Contains(screen.String(), "pins this run"); time.Sleep(10 * time.Millisecond) {
			if time.Since(start) > patience {
				t.Fatalf("no run ended:\n%s", ansi.Strip(screen.String()))
			}
		}
		if interrupted {
			interrupt()
		} else {
			press("q")
		}
		if err := <-ended; errors.Is(err, context.Canceled) != interrupted || !interrupted && err != nil {
			t.Errorf("interrupted %v: Run returned %v", interrupted, err)
		}
		interrupt()
		keyboard.Close()
		_, after, _ := strings.Cut(screen.String(), "pins this run")
		looktest.Shows(t, after, ansi.ResetModeAltScreenSaveCursor, ansi.ShowCursor, ansi.ResetModeMouseButtonEvent)
	}
}

func TestNothingTicksWhenIdle(t *testing.T) {
	d := start(t, "dhpe")
	d.press("enter")
	for _, msg := range []tea.Msg{looktest.Key("down"), tea.WindowSizeMsg{Width: 100, Height: 30}} {
		if _, next := d.model.Update(msg); next != nil || !d.lab.Work.Tasks.Idle() {
			t.Errorf("%v left something to wake the app", msg)
		}
	}
}

type faulty struct{}

func (faulty) Keys() keys.Table { return keys.Table{{Keys: "k", Do: func() { panic("in a key") }}} }

func (faulty) View(_ *look.Styles, width, _ int) look.Block {
	if width > 80 {
		panic("in a view")
	}
	return nil
}

func TestAPanicBecomesAMessage(t *testing.T) {
	d := start(t, "dhpe")
	d.model = shell.New(t.Context(), d.lab, []shell.Entry{{Name: "Faulty", Screen: faulty{}}})
	d.press("k")
	d.sees("internal error: in a key")
	d.send(tea.WindowSizeMsg{Width: 100, Height: 30})
	d.sees("internal error: in a view")
}
