// Package inspect is the screen that shows why a run scored as it did: its
// queries' ranked pictures, and what its model learned.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/internal/outside"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
	"ranklab/tui/internal/widget/picture"
)

// Name is the screen's name.
const Name = "Inspect"

// page is one view of a subject.
type page interface {
	keys() keys.Table
	// view returns the content, and what the panel's lower edge says.
	view(s *look.Styles, width, height int) (content look.Block, foot string)
}

type tab struct {
	title string
	page
}

type screen struct {
	desk    *lab.Desk
	work    *lab.Work
	shown   *lab.Runs
	trainer *lab.Trainer
	shelf   *picture.Shelf
	kept    struct {
		Page string
		Zoom int
	}

	run     *experiments.Result // the one that is open, or being opened
	split   int
	opening *lab.Job
	failure error
	subject *subject // nil until it is open
}

// New returns the screen.
func New(desk *lab.Desk, work *lab.Work, shown *lab.Runs, trainer *lab.Trainer, memory *lab.Memory) lab.Screen {
	i := &screen{desk: desk, work: work, shown: shown, trainer: trainer, shelf: picture.NewShelf(work.Tasks, picture.Sharp(desk.Terminal, os.Getenv))}
	memory.Keep("inspect", &i.kept)
	return i
}

// Left implements lab.Leaver.
func (i *screen) Left() { i.shelf.Hide() }

// Shown implements lab.Shower.
func (i *screen) Shown() {
	i.shelf.Show()
	i.follow()
}

// unfit says why the current run cannot be inspected, or returns "" if it can.
func (i *screen) unfit() (headline, advice string) {
	switch run := i.shown.Current; {
	case run == nil:
		return "Nothing to inspect yet", "Press enter to train, or open an earlier run from Runs."
	case run.Status == experiments.Running:
		return "The run is in flight", "It opens here as soon as it ends."
	case len(run.PerSplit) == 0:
		return "This run has no scored split", "Press enter to train, or open an earlier run from Runs."
	}
	return "", ""
}

// follow opens the current run if it is not the one on show.
func (i *screen) follow() {
	run := i.shown.Current
	switch headline, _ := i.unfit(); {
	case headline != "":
		i.close()
	case i.run == nil || i.run.ID != run.ID || len(i.run.PerSplit) != len(run.PerSplit):
		i.open(run, run.FirstSplit)
	case i.subject != nil:
		i.subject.comparePinned()
	}
}

func (i *screen) close() {
	if i.opening.Cancel(); i.subject != nil {
		i.subject.cancel()
		i.shelf.Use(nil)
	}
	i.run, i.subject, i.failure = nil, nil, nil
}

var errStopped = errors.New("it was stopped")

func (i *screen) open(run *experiments.Result, split int) {
	i.close()
	i.run, i.split = run, split
	job, runner := &lab.Job{Title: "opening " + outside.Short(run.Method), Stopped: func() { i.failure = errStopped }}, i.work.Runner
	var opened *subject
	i.opening = i.work.Start(job, func(ctx context.Context, _ *task.Task) error {
		sources, err := report.RunsOfSplit(runner.Store(), split, run)
		if err != nil {
			return err
		}
		run := sources[0]
		trained, err := runner.Restore(ctx, run.Summary, split, nil)
		if err == nil {
			opened = newSubject(i, run, split, trained)
		}
		return err
	}, func(err error) {
		if i.subject, i.failure = opened, err; err == nil {
			i.shelf.Use(opened.Dataset.Pictures)
			opened.comparePinned()
		}
	})
}

// reporter shows the progress of training on a job.
type reporter struct {
	algos.Observer
	task *task.Task
	job  *lab.Job
}

func (r reporter) Progress(stage string, done, total int) {
	text, share := lab.Describe(experiments.Progress{Stage: stage, Done: done, Total: total})
	r.task.Latest(func() { r.job.Advance(text, share, 0) })
}

func (r reporter) Iteration(it algos.Iteration) { r.Progress("iteration", it.Number, it.Total) }

func (i *screen) chosen() int {
	return max(slices.IndexFunc(i.subject.tabs(), func(t tab) bool { return t.title == i.kept.Page }), 0)
}

func (i *screen) Keys() keys.Table {
	switch i.follow(); {
	case i.run == nil:
		return keys.Table{{Keys: "enter", Short: "run", Help: "train the setting in Train", Off: i.trainer.Training(), Do: func() { i.trainer.Train(lab.TrainOptions{}) }}}
	case i.subject == nil:
		return keys.Table{{Keys: "enter", Short: "try again", Off: i.failure == nil, Do: func() { i.open(i.run, i.split) }}}
	}
	tabs, chosen, run := i.subject.tabs(), i.chosen(), i.run
	return slices.Concat(
		keys.Sideways("view", "next view", func(by int) { i.kept.Page = tabs[(chosen+by+len(tabs))%len(tabs)].title }),
		tabs[chosen].keys(),
		i.subject.queries.jumps().Quiet(),
		keys.Table{
			{Keys: "n", Short: "split", Help: "next split", Off: len(run.PerSplit) < 2, Do: func() {
				i.open(run, run.FirstSplit+(i.split-run.FirstSplit+1)%len(run.PerSplit))
			}},
			{Keys: "e", Short: "own query", Help: "a query of your own: a picture or words", Do: i.subject.own.prompt},
			{Keys: "p", Help: "pin this run, to compare with", Do: func() { i.shown.TogglePin(i.shown.Current) }},
		})
}

func (i *screen) View(s *look.Styles, width, height int) look.Block {
	i.follow()
	i.shelf.Begin()
	if i.subject == nil {
		headline, advice := i.unfit()
		if i.failure != nil {
			headline, advice = "This run did not open", i.failure.Error()
		} else if headline == "" {
			headline, advice = "Opening the run…", "Its model is read from the store, or trained again."
		}
		return s.Panel(look.Panel{Title: Name}, s.Notice(headline, advice, width-4, height-2), width, height)
	}
	tabs, chosen := i.subject.tabs(), i.chosen()
	panel := look.Panel{Tabs: i.titles(s, tabs, chosen, width-6)}
	content, foot := tabs[chosen].view(s, max(width-4, 0), max(height-2, 0))
	split := fmt.Sprintf("split %d/%d", i.split-i.run.FirstSplit+1, len(i.run.PerSplit))
	if i.run.Side == experiments.CrossValidation {
		split += ", first fold"
	}
	data := i.run.DataName
	if i.run.Synthetic {
		data += " (synthetic)"
	}
	of := func(parts ...string) string { return look.Dotted(foot, s.Muted(look.Dotted(parts...))) }
	panel.Foot = look.Fitting(width-8, of(data, outside.Short(i.run.Method), lab.Setting(i.subject.run.Spec), split), of(outside.Short(i.run.Method), split), foot)
	return s.Panel(panel, content, width, height)
}

// titles draws as many of the tabs round the chosen one as fit, with an arrow for any others.
func (i *screen) titles(s *look.Styles, tabs []tab, chosen, width int) (line string) {
	var titles []string
	for _, t := range tabs {
		titles = append(titles, t.title)
	}
	for count := len(titles); count > 0 && (line == "" || look.Width(line) > width); count-- {
		from := max(min(chosen-count/2, len(titles)-count), 0)
		line = s.Tabs(titles[from:from+count], chosen-from, func(at int) { i.kept.Page = titles[from+at] })
		if from > 0 {
			line = s.Muted("← ") + line
		}
		if from+count < len(titles) {
			line += s.Muted(" →")
		}
	}
	return line
}
