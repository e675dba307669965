package sweeps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/sweep"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/dialog"
	"ranklab/tui/internal/widget/editor"
	"ranklab/tui/internal/widget/picker"
)

// axes returns the axes that the user chose for the method, or else one to start with.
func (w *screen) axes() (axes []sweep.Axis) {
	method, params := w.draft.Method(), lab.Params(w.draft.Spec)
	for _, text := range w.kept.Axes[lab.Family(method.Name)] {
		axis, err := sweep.ParseAxis(text)
		if _, unknown := algos.FindParam(params, axis.Param); err == nil && unknown == nil {
			axes = append(axes, axis)
		}
	}
	if len(axes) > 0 || len(params) == 0 {
		return axes
	}
	if shown := w.outcome.Request; shown.Base.Method == method.Name && shown.Base.Post == w.draft.Spec.Post && len(shown.Axes) > 0 {
		return shown.Axes
	}
	p := params[max(slices.IndexFunc(params, func(p algos.Param) bool { return p.Name == "beta" }), 0)]
	return []sweep.Axis{{Param: p.Name, Values: w.suggest(p)}}
}

// suggest returns a few values about a parameter's present one.
func (w *screen) suggest(p algos.Param) (values []any) {
	switch p.Type {
	case algos.Bool:
		return []any{false, true}
	case algos.Choice:
		for _, choice := range p.Choices {
			values = append(values, choice)
		}
		return values
	}
	stops := editor.Stops(p)
	middle, stride := len(stops)/2, 2
	centre, known := lab.Values(w.draft.Spec)[p.Name].(float64)
	if run := w.shown.Current; !known && run != nil && run.Method == w.draft.Spec.Method && run.Data == w.draft.Spec.Data {
		centre, known = run.Resolved[p.Name]
	}
	if known {
		middle, _ = slices.BinarySearch(stops, centre)
	}
	if p.Name == "bits" {
		stride = 1
	} else if p.Type == algos.Float && p.Log {
		stride = 3
	}
	for i := middle - 2*stride; i <= middle+2*stride; i += stride {
		if i >= 0 && i < len(stops) {
			values = append(values, stops[i])
		}
	}
	return values
}

func (w *screen) metric() string {
	metrics := w.draft.Spec.KeyMetrics()
	return metrics[max(slices.Index(metrics, w.kept.Metric), 0)]
}

// request returns what enter would run.
func (w *screen) request() (sweep.Request, error) {
	r := sweep.Request{Base: w.draft.Spec.Clone(), Search: w.kept.Search, Axes: w.axes(), Trials: w.kept.Trials, Metric: w.metric()}
	if len(r.Axes) == 0 {
		return r, errors.New(r.Base.Method + " has no parameters: m chooses another method, and A adds a step")
	}
	return r, nil
}

// outdated reports whether enter would run another sweep than the one on show.
func (w *screen) outdated() bool {
	next, _ := w.request() // one without axes differs too
	shown := w.outcome.Request
	sameSide := (next.Base.Side == experiments.CrossValidation) == (shown.Base.Side == experiments.CrossValidation)
	next.Base.Side = shown.Base.Side
	return !sameSide || !lab.Asks(next.Base, shown.Base) || axesText(next) != axesText(shown) || next.Search != shown.Search ||
		next.Metric != shown.Metric || next.Search != sweep.Grid && next.Trials != shown.Trials
}

func label(method, param string) string {
	m, _ := algos.Lookup(method)
	p, _ := algos.FindParam(m.Params, param)
	return cmp.Or(p.Label(), param)
}

// valuesText writes an axis' values as they are typed.
func valuesText(axis sweep.Axis) string {
	_, values, _ := strings.Cut(axis.String(), "=")
	return strings.ReplaceAll(values, ",", ", ")
}

func axesText(r sweep.Request) string {
	var parts []string
	for _, axis := range r.Axes {
		parts = append(parts, strings.TrimSpace(label(r.Base.Method, axis.Param)+" "+valuesText(axis)))
	}
	return strings.Join(parts, " × ")
}

func (w *screen) pickAxes() {
	method := w.draft.Method()
	var items []picker.Item
	var ticked []string
	for _, p := range lab.Params(w.draft.Spec) {
		items = append(items, picker.Item{Name: p.Name, Summary: p.Help})
	}
	for _, axis := range w.axes() {
		ticked = append(ticked, axis.Param)
	}
	w.desk.Open(picker.Many("Tick one for a line, two for a heat map", items, ticked, func(names []string) { w.askValues(method, names, nil) }))
}

// askValues asks for the values of each named parameter in turn.
func (w *screen) askValues(method algos.Method, names, settled []string) {
	if len(names) == 0 {
		w.kept.Axes[lab.Family(method.Name)] = settled
		w.clear()
		return
	}
	p, _ := algos.FindParam(lab.Params(w.draft.Spec), names[0]) // the picker offered only these
	offer := sweep.Axis{Param: p.Name, Values: w.suggest(p)}
	for _, axis := range w.axes() {
		if axis.Param == p.Name {
			offer = axis
		}
	}
	help := "Values, separated by commas, from " + p.Range() + ". Random and TPE searches also take a range, as low:high."
	w.desk.Open(dialog.Ask("Values of "+p.Label(), help, valuesText(offer), func(text string) error {
		axis, err := sweep.ParseAxis(p.Name + "=" + strings.Trim(text, ", "))
		for i := 0; err == nil && i < len(axis.Values); i++ {
			axis.Values[i], err = p.Parse(axis.Values[i])
		}
		if err != nil {
			return err
		}
		if len(axis.Values) == 0 && w.kept.Search == sweep.Grid {
			w.kept.Search = sweep.Random
			w.desk.Say(look.Muted, "A grid takes no range, so the search is now random; h changes it.")
		}
		w.askValues(method, names[1:], append(settled, axis.String()))
		return nil
	}))
}

// clear puts away the sweep on show, so that the next one is described.
func (w *screen) clear() {
	w.job.Cancel()
	w.show(sweep.Outcome{})
}

func (w *screen) pickSearch() {
	items := []picker.Item{
		{Name: string(sweep.Grid), Summary: "every combination of the values"},
		{Name: string(sweep.Random), Summary: "so many draws from the values or ranges"},
		{Name: string(sweep.TPE), Summary: "draws guided by the trials so far"},
		{Name: string(sweep.Declared), Summary: "the present values, then draws spread evenly over the ranges"},
	}
	trials := algos.Param{Name: "trials", Type: algos.Int, Min: 1, Max: 100000}
	w.desk.Open(picker.One("Search", items, string(w.kept.Search), func(name string) {
		if w.kept.Search = sweep.Search(name); w.kept.Search == sweep.Grid {
			return
		}
		w.desk.Open(dialog.Ask("Trials", "How many settings to try.", fmt.Sprint(w.kept.Trials), func(text string) error {
			value, err := trials.Parse(text)
			if err == nil {
				w.kept.Trials = int(value.(float64))
			}
			return err
		}))
	}))
}

func (w *screen) pickMetric() {
	var items []picker.Item
	for _, metric := range w.draft.Spec.KeyMetrics() {
		items = append(items, picker.Item{Name: metric, Detail: "The score that the winners are chosen by."})
	}
	w.desk.Open(picker.One("Metric", items, w.metric(), func(name string) { w.kept.Metric = name }))
}
