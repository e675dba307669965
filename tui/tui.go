// Package tui is ranklab's terminal app.
package tui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/term"
	"github.com/muesli/termenv"

	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/noquery"
	"ranklab/tui/internal/screen/tour"
	"ranklab/tui/internal/shell"
)

func init() { noquery.Restore() }

// Options holds the app's settings. With the zero value it opens where it was
// last left, or on the demo data.
type Options struct {
	// Data, Method and Theme are as the command's flags take them.
	Data, Method, Theme string
	// GroundTruth, if set, goes with Data.
	GroundTruth string
	// Tour opens the app on the guided tour.
	Tour bool
	// Home overrides RANKLAB_HOME.
	Home string
	// Input and Output default to the process's own.
	Input  io.Reader
	Output io.Writer
}

// quitGrace is how long quitting waits for a step that cannot be interrupted.
// Files are written atomically, so leaving sooner loses nothing finished.
const quitGrace = 2 * time.Second

// Run shows the app until the user quits, ctx ends or a signal asks the process to
// end, and restores the terminal. A hang-up counts as quitting. It offers the methods
// that are registered: import ranklab/algos/all for the built-in ones.
func Run(ctx context.Context, o Options) error {
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer release()
	hungUp, release := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer release()
	work, stopWork := context.WithCancel(ctx)
	defer stopWork()
	dir, _ := os.Getwd() // without it, paths stay relative
	output := cmp.Or[io.Writer](o.Output, os.Stdout)
	l, err := lab.New(work, lab.Config{Home: o.Home, Dir: dir, Data: o.Data, GroundTruth: o.GroundTruth, Method: o.Method, Theme: o.Theme, Profile: colours(output)})
	if err != nil {
		return err
	}
	l.Desk.Terminal = output
	if o.Tour {
		l.Desk.Screen = tour.Name
	}
	options := []tea.ProgramOption{tea.WithoutSignalHandler(), tea.WithOutput(output), tea.WithAltScreen(), tea.WithMouseCellMotion()}
	if o.Input != nil {
		options = append(options, tea.WithInput(o.Input))
	}
	program := tea.NewProgram(shell.New(work, l, screens(l)), options...)
	context.AfterFunc(hungUp, func() { program.Send(shell.Quit{}) })
	_, err = program.Run()
	stopWork()
	err = errors.Join(cmp.Or(ctx.Err(), err), l.Memory.Close())

	ended := make(chan struct{})
	go func() { l.Work.Tasks.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(quitGrace):
	}
	return err
}

// colourless matches the values of TERM that stand for terminals without colour.
var colourless = regexp.MustCompile(`^$|^dumb|^vt\d|-m$|-mono`)

// colours returns what a terminal can show. termenv takes a name that it does not
// know, such as "tmux" or "foot", for one without colour.
func colours(w io.Writer) termenv.Profile {
	output := termenv.NewOutput(w)
	file, isFile := w.(*os.File)
	if output.Profile == termenv.Ascii && isFile && term.IsTerminal(file.Fd()) && !output.EnvNoColor() && !colourless.MatchString(os.Getenv("TERM")) {
		return termenv.ANSI
	}
	return output.Profile
}
