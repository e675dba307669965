package inspect

import (
	"context"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/answers"
	"ranklab/experiments/report"
	"ranklab/tui/internal/insight"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/task"
)

// subject is one split of a run, open for inspection.
type subject struct {
	*experiments.Trained
	screen *screen
	run    *experiments.Result
	split  int
	scale  report.Scale
	aspect float64 // of a typical picture, width over height

	textQueries, textGallery bool

	lastPinned *experiments.Result // as the desk had it
	pinned     *experiments.Result // the run of that which holds this split; nil unless its queries can be compared
	scores     []answers.Query

	views   []tab // those that do not come and go
	queries *queryPage
	classes *classPage
	wins    *winPage
	own     *ownPage
	tasks   []*task.Task
	jobs    []*lab.Job
}

// newSubject chooses the views that suit a model. It reads pictures, so it
// belongs in the background.
func newSubject(owner *screen, run *experiments.Result, split int, trained *experiments.Trained) *subject {
	u := &subject{Trained: trained, screen: owner, run: run, split: split, scale: report.ScaleOf(run.Protocol), aspect: typicalAspect(trained)}
	u.queries, u.classes, u.wins, u.own = &queryPage{subject: u}, &classPage{subject: u}, &winPage{subject: u}, &ownPage{subject: u}
	u.textQueries, u.textGallery = answers.Texts(run.Spec)
	add := func(wanted bool, title string, p page) {
		if wanted {
			u.views = append(u.views, tab{title, p})
		}
	}
	classes := len(trained.Dataset.ClassNames) > 1
	add(true, queriesTitle, u.queries)
	add(classes, "Classes", u.classes)
	add(classes, "Confused", &confusionPage{subject: u})
	model := trained.Pipeline.Model()
	if groups, ok := model.(algos.ExemplarModel); ok && u.hasTrainingRows() {
		add(len(groups.Exemplars()) > 0, "Exemplars", newExemplarPage(u, groups))
		add(true, "Tags", newTagPage(u, groups))
	}
	binary, margins := model.Distance().Kind == algos.Hamming, &margins{subject: u}
	violations := slices.ContainsFunc(run.Trace, func(p experiments.TracePoint) bool { _, has := p.Stats[violationsStat]; return has })
	add(trained.QueryEncoding.Codes.Rows > 0, "Bits", &bitPage{subject: u})
	add(binary && len(run.Steps()) == 0, "Hamming", &hammingPage{subject: u})
	add(!binary, "Margin", marginPage{margins})
	add(violations, "Violations", violationPage{u})
	add(!binary, "Impostors", &impostorPage{margins: margins})
	if run.Declared().Group == algos.GroupTPRL && run.Post == "" { // steps mix the atoms
		add(true, "Atoms", &atomPage{subject: u, atoms: insight.Atoms(trained.GalleryEncoding.Vectors)})
	}
	onlyDistances := run.Elsewhere != "" && model.Distance().Kind == algos.Own
	add(classes && !onlyDistances, "Map", &mapPage{subject: u})
	return u
}

// hasTrainingRows reports whether the model was trained here, on rows of the set on show.
func (u *subject) hasTrainingRows() bool { return len(u.Train) > 0 && u.run.Elsewhere == "" }

// tabs returns the views that there are now.
func (u *subject) tabs() []tab {
	tabs := slices.Clone(u.views)
	if u.pinned != nil {
		tabs = slices.Insert(tabs, 1, tab{"Wins", u.wins})
	}
	if u.own.matches != nil {
		tabs = slices.Insert(tabs, 1, tab{ownTitle, u.own})
	}
	return tabs
}

func typicalAspect(t *experiments.Trained) float64 {
	const looked = 7
	var aspects []float64
	for i := 0; t.Dataset.Pictures != nil && i < looked; i++ {
		if picture, err := t.Dataset.Pictures.Image(t.Gallery[i*len(t.Gallery)/looked]); err == nil {
			aspects = append(aspects, float64(picture.Rect.Dx())/float64(picture.Rect.Dy()))
		}
	}
	if slices.Sort(aspects); len(aspects) == 0 {
		return 1
	}
	return aspects[len(aspects)/2]
}

// comparePinned scores the queries against the pinned run, if that has changed.
func (u *subject) comparePinned() {
	pinned := u.screen.shown.Pinned
	if u.scores != nil && pinned == u.lastPinned {
		return
	}
	u.lastPinned = pinned
	u.compareWith(nil)
	if pinned == nil || pinned.ID == u.screen.run.ID {
		return
	}
	store := u.screen.work.Runner.Store()
	u.keep(task.Fetch(u.screen.work.Tasks, func(context.Context) ([]*experiments.Result, error) {
		return report.RunsOfSplit(store, u.split, u.run, pinned)
	}, func(runs []*experiments.Result, err error) {
		if err == nil && pinned == u.lastPinned { // a pinned run of other queries is simply not compared
			u.compareWith(runs[1])
		}
	}))
}

func (u *subject) compareWith(pinned *experiments.Result) {
	u.pinned, u.scores = pinned, answers.Queries(u.Queries, u.split, u.run, pinned)
	u.queries.refresh()
	u.classes.refresh()
	u.wins.refresh()
}

// keep has a task end when the subject is closed.
func (u *subject) keep(t *task.Task) *task.Task {
	u.tasks = append(slices.DeleteFunc(u.tasks, func(t *task.Task) bool { return !t.Running() }), t)
	return t
}

func (u *subject) cancel() {
	for _, job := range u.jobs {
		job.Cancel()
	}
	for _, t := range u.tasks {
		t.Cancel()
	}
}

// lazy is a value that is worked out in the background when a view first asks for it.
type lazy[T any] struct {
	value  T
	err    error
	ready  bool
	wanted int
	task   *task.Task
}

// ask starts the work for a key, unless that is the last one asked for. Meanwhile
// the value of an earlier key stays, so that stepping does not flicker.
func (z *lazy[T]) ask(u *subject, key int, work func(context.Context) (T, error)) {
	if z.task == nil || z.wanted != key {
		z.task.Cancel()
		z.wanted, z.task = key, u.keep(task.Fetch(u.screen.work.Tasks, work, func(value T, err error) {
			z.value, z.err, z.ready = value, err, err == nil
		}))
	}
}

// waiting draws what stands in for a value that is not ready.
func (z *lazy[T]) waiting(s *look.Styles, width, height int) (look.Block, string) {
	if z.err != nil {
		return s.Notice("This view cannot be worked out", z.err.Error(), width, height), ""
	}
	return look.Block{s.Muted("working it out…")}.Center(width, height), ""
}

// class names a row's class, and its camera if it has one.
func (u *subject) class(row int) string {
	d, name := u.Dataset, answers.ClassOf(u.Dataset, row)
	if d.Cameras != nil {
		return look.Dotted(name, d.CameraNames[d.Cameras[row]])
	}
	return name
}

// score writes a score in the protocol's custom, with its unit.
func (u *subject) score(fraction float64) string {
	if u.scale.Percent {
		return u.scale.Score(fraction) + "%"
	}
	return u.scale.Score(fraction)
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
