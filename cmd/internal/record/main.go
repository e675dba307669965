// Command record drives the app in tmux on the demo data, and writes what it
// showed as the README's animation. Run it from the repository's root.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ranklab/internal/atomicfile"
)

const (
	output        = "docs/demo.svg"
	columns, rows = 100, 28
)

// The script presses keys, films the work that they start, and then holds for a number of seconds.
var script = []struct {
	keys    string
	seconds float64
}{
	{"", 2}, {"Enter", 1}, {"p", 0.7},
	{"Right", 0.3}, {"Right", 0.3}, {"Right", 0.3}, {"Right", 0.3}, {"Enter", 2.5}, {"r", 0.3},
	{"Tab Tab", 0.7}, {"Enter", 2.5},
	{"z", 1.5}, {"Down", 0.8}, {"d", 1.5}, {"Down", 1}, {"Left", 0.3}, {"Left", 0.3}, {"Left", 1.5}, {"z", 0.3},
	{"Tab Tab", 2.5}, {"Right", 1.5}, {"w", 2.5},
}

// Work is played back in at most longestWait, so that the film is the same on any machine.
const (
	longestWait   = 3 * time.Second
	frameInterval = 150 * time.Millisecond
)

// frame is a screen with its escape sequences, and when it appeared.
type frame struct {
	screen string
	at     time.Duration
}

func main() {
	if err := record(); err != nil {
		log.Fatal(err)
	}
}

func record() error {
	scratch, err := os.MkdirTemp("", "ranklab")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	program := filepath.Join(scratch, "ranklab")
	if out, err := exec.Command("go", "build", "-o", program, "./cmd/ranklab").CombinedOutput(); err != nil {
		return fmt.Errorf("building ranklab: %w\n%s", err, out)
	}
	terminal := tmux(filepath.Join(scratch, "socket"))
	if _, err := terminal.call("new-session", "-d", "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows),
		"env", "-u", "NO_COLOR", "-u", "CI", "COLORTERM=truecolor", "RANKLAB_HOME="+scratch, program, "--theme", "dark"); err != nil {
		return err
	}
	defer func() { _, _ = terminal.call("kill-server") }()
	frames, length, err := terminal.film()
	if err != nil {
		return err
	}
	return atomicfile.Write(output, func(w io.Writer) error { return writeSVG(w, frames, length) })
}

// tmux is the socket of a server of our own.
type tmux string

func (t tmux) call(args ...string) (string, error) {
	out, err := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", string(t)}, args...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w: %s", args[0], err, out)
	}
	return string(out), nil
}

// film plays the script, and keeps each screen that differs from the last.
func (t tmux) film() (frames []frame, length time.Duration, err error) {
	for i, step := range script {
		if _, err := t.call(append([]string{"send-keys", ""}, strings.Fields(step.keys)...)...); err != nil {
			return nil, 0, err
		}
		screens, err := t.untilAtRest()
		if err != nil {
			return nil, 0, err
		}
		shown := min(len(screens), int(longestWait/frameInterval))
		if i == 0 { // the film starts once the app has
			shown = 1
		}
		for n := 1; n <= shown; n++ {
			if screen := screens[n*len(screens)/shown-1]; len(frames) == 0 || screen != frames[len(frames)-1].screen {
				frames = append(frames, frame{screen, length})
			}
			length += frameInterval
		}
		length += time.Duration(step.seconds * float64(time.Second))
	}
	return frames, length, nil
}

// untilAtRest returns the screens up to the first that shows no work and then stays as it is.
func (t tmux) untilAtRest() (screens []string, err error) {
	const still, most = 10, 10000 // captures
	for same := 0; same < still; {
		time.Sleep(frameInterval)
		screen, err := t.call("capture-pane", "-e", "-N", "-p")
		if err != nil {
			return nil, err
		}
		if len(screens) == most {
			return nil, fmt.Errorf("the app does not come to rest:\n%s", screen)
		}
		working := strings.ContainsAny(screen, "◐◓◑◒") || !strings.Contains(screen, "ranklab")
		if same++; working || len(screens) == 0 || screen != screens[len(screens)-1] {
			same = 0
		}
		screens = append(screens, screen)
	}
	return screens[:len(screens)-still], nil
}
