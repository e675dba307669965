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

// The script presses keys, and then films for a number of seconds.
var script = []struct {
	keys    string
	seconds float64
}{
	{"", 1}, {"Enter", 3}, {"p", 1},
	{"Down", 0.5}, {"Right", 0.4}, {"Right", 0.4}, {"Right", 0.4}, {"Enter", 3},
	{"Tab", 2}, {"Tab", 0.7}, {"Enter", 4},
	{"Tab Tab", 3}, {"Right", 1.5}, {"w", 2.5},
}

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
	time.Sleep(time.Second)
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

// film plays the script in real time, and keeps each screen that differs from the last.
func (t tmux) film() (frames []frame, length time.Duration, err error) {
	start := time.Now()
	for _, step := range script {
		if _, err := t.call(append([]string{"send-keys", ""}, strings.Fields(step.keys)...)...); err != nil {
			return nil, 0, err
		}
		for since := time.Now(); time.Since(since).Seconds() < step.seconds; {
			time.Sleep(120 * time.Millisecond)
			screen, err := t.call("capture-pane", "-e", "-N", "-p")
			if err != nil {
				return nil, 0, err
			}
			if len(frames) == 0 || screen != frames[len(frames)-1].screen {
				frames = append(frames, frame{screen, time.Since(start)})
			}
		}
	}
	return frames, time.Since(start), nil
}
