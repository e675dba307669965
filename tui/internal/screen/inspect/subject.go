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

	pinned *experiments.Result // nil unless its queries can be compared
	scores []answers.Query

	tabs    []tab
	queries *queryPage
	classes *classPage
	tasks   []*task.Task
	jobs    []*lab.Job
}

// newSubject chooses the views that suit a model. It reads pictures, so it
// belongs in the background.
func newSubject(owner *screen, run *experiments.Result, split int, trained *experiments.Trained) *subject {
	u := &subject{Trained: trained, screen: owner, run: run, split: split, scale: report.ScaleOf(run.Protocol), aspect: typicalAspect(trained)}
	u.queries, u.classes = &queryPage{subject: u, class: anyClass}, &classPage{subject: u}
	u.tabs = []tab{{"Queries", u.queries}, {"Classes", u.classes}}
	add := func(wanted bool, title string, p page) {
		if wanted {
			u.tabs = append(u.tabs, tab{title, p})
		}
	}
	model := trained.Pipeline.Model()
	if groups, ok := model.(algos.ExemplarModel); ok {
		add(len(groups.Exemplars()) > 0, "Exemplars", newExemplarPage(u, groups))
		add(true, "Tags", newTagPage(u, groups))
	}
	method, _ := algos.Lookup(run.Method)
	binary, margins := model.Distance().Kind == algos.Hamming, &margins{subject: u}
	violations := slices.ContainsFunc(run.Trace, func(p experiments.TracePoint) bool { _, has := p.Stats[violationsStat]; return has })
	add(trained.QueryEncoding.Codes.Rows > 0, "Bits", &bitPage{subject: u})
	add(binary && len(run.Steps()) == 0, "Hamming", &hammingPage{subject: u})
	add(!binary, "Margin", marginPage{margins})
	add(violations, "Violations", violationPage{u})
	add(!binary, "Impostors", &impostorPage{margins: margins})
	add(method.Group == algos.GroupTPRL, "Atoms", &atomPage{subject: u, atoms: insight.Atoms(trained.GalleryEncoding.Vectors)})
	add(true, "Map", &mapPage{subject: u})
	return u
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
	if pinned != nil && (pinned.ID == u.run.ID || report.Mismatch(pinned, u.run) != "") {
		pinned = nil
	}
	if u.scores != nil && pinned == u.pinned {
		return
	}
	u.pinned, u.scores = pinned, answers.Queries(u.Queries, u.split, u.run, pinned)
	u.queries.refresh()
	u.classes.refresh()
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
