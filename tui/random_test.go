package tui

import (
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ranklab/tui/internal/looktest"
	"ranklab/tui/internal/shell"
	"ranklab/tui/internal/widget/browser"
)

// Keys are drawn evenly from this list, so the common ones stand in it several
// times. It has no ~, and / is never typed into a dialog, so no path that is
// typed can leave the working folder.
var randomKeys = strings.Fields(strings.Repeat("enter enter enter esc esc up down down left right right tab space ", 4) +
	"shift+tab pgup pgdown home end backspace delete ctrl+a ctrl+u ? / = , . - : 東 0 1 2 3 4 5 6 7 8 9 " +
	"a b c d e f g h i j k l m n o p r s t u v w x y y z A B C D E F G H I J K L M N O P Q R S T U V W X Y Z")

func setting(t *testing.T, name string, usual int) int {
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return n
}

// TestRandomInput sends RANKLAB_TEST_KEYS keys, clicks and resizes, drawn from
// RANKLAB_TEST_SEED, while runs are in flight.
func TestRandomInput(t *testing.T) {
	steps, goroutines := setting(t, "RANKLAB_TEST_KEYS", 2000), runtime.NumGoroutine()
	random := rand.New(rand.NewPCG(uint64(setting(t, "RANKLAB_TEST_SEED", 1)), 0))
	d := &driver{TB: t, config: workspace(t, "dhpe")}
	tiny := d.config.Data
	d.open()
	size := tea.WindowSizeMsg{Width: 80, Height: 24}
	visited, inFlight, checked := map[string]bool{}, 0, map[string]int{}
	for step := range steps {
		if step%1500 == 1499 {
			d.reopen()
			d.send(size)
		}
		if d.lab.Draft.Dataset != nil && d.lab.Draft.Dataset.Synthetic { // the demo sets take too long to describe
			d.lab.Draft.UseData(tiny, "")
		}
		msg := d.randomMessage(random, size)
		if resize, ok := msg.(tea.WindowSizeMsg); ok {
			size = resize
		}
		if step%8 == 0 { // let work get somewhere
			select {
			case <-d.lab.Work.Tasks.News():
			case <-time.After(time.Millisecond):
			}
			d.model.Update(shell.News{})
		}
		frame := d.send(d.confined(msg))
		lines := strings.Split(frame, "\n")
		if len(lines) > max(size.Height, 1) || strings.Contains(frame, "internal error") {
			t.Fatalf("step %d, %v at %v:\n%s", step, msg, size, ansi.Strip(frame))
		}
		widths := make(map[string]int, len(lines)) // most lines are those of the frame before
		for _, line := range lines {
			width, known := checked[line]
			if !known {
				width = ansi.StringWidth(line)
			}
			if widths[line] = width; width > size.Width {
				t.Fatalf("step %d, %v at %v: %q is %d wide", step, msg, size, line, width)
			}
		}
		if checked, visited[d.lab.Desk.Screen] = widths, true; d.lab.Work.Job() != nil {
			inFlight++
		}
	}
	d.close()
	t.Logf("%d steps, %d with work in flight, on %d screens; %d runs stored", steps, inFlight, len(visited), len(d.stored()))
	if steps >= 2000 && (len(visited) < 6 || inFlight == 0) {
		t.Error("the input did not get far enough to prove anything")
	}
	for start := time.Now(); runtime.NumGoroutine() > goroutines; time.Sleep(10 * time.Millisecond) {
		if stacks := make([]byte, 1<<16); time.Since(start) > 10*time.Second {
			t.Fatalf("goroutines are left:\n%s", stacks[:runtime.Stack(stacks, true)])
		}
	}
}

func (d *driver) randomMessage(random *rand.Rand, size tea.WindowSizeMsg) tea.Msg {
	switch kind := random.IntN(100); {
	case kind < 1:
		return tea.WindowSizeMsg{Width: random.IntN(200), Height: random.IntN(60)}
	case kind < 4 || kind < 30 && (size.Width < 60 || size.Height < 18):
		return tea.WindowSizeMsg{Width: 60 + random.IntN(40), Height: 18 + random.IntN(12)}
	case kind < 14:
		buttons := []tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonLeft, tea.MouseButtonWheelUp, tea.MouseButtonWheelDown}
		return tea.MouseMsg{X: random.IntN(size.Width + 1), Y: random.IntN(size.Height + 1), Button: buttons[random.IntN(len(buttons))]}
	}
	return looktest.Key(randomKeys[random.IntN(len(randomKeys))])
}

// confined replaces input that could reach files outside the working folder.
func (d *driver) confined(msg tea.Msg) tea.Msg {
	if _, resize := msg.(tea.WindowSizeMsg); resize {
		return msg
	}
	open := d.lab.Desk.Dialog()
	b, browsing := open.(*browser.Browser)
	if key, _ := msg.(tea.KeyMsg); browsing && b.Dir() != d.config.Dir || open != nil && key.String() == "/" {
		return looktest.Key("esc")
	}
	return msg
}
