package train

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/outside"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/chart"
)

// manySettings is how many may be tried on the test side before validation is suggested.
const manySettings = 4

// quantities returns the names of a run's terms, as its method declares them,
// and of its other figures.
func quantities(run *experiments.Result) (terms, stats []string) {
	if len(run.Trace) == 0 {
		return nil, nil
	}
	last := run.Trace[len(run.Trace)-1]
	method := run.Declared()
	place := func(name string) int {
		return slices.IndexFunc(method.Objective, func(term algos.TermInfo) bool { return term.Name == name })
	}
	terms = slices.Sorted(maps.Keys(last.Terms))
	slices.SortStableFunc(terms, func(a, b string) int { return place(a) - place(b) })
	return terms, slices.Sorted(maps.Keys(last.Stats))
}

func valueOf(point experiments.TracePoint, quantity string) (float64, bool) {
	if quantity == "" {
		return point.Objective, true
	}
	if value, ok := point.Terms[quantity]; ok {
		return value, true
	}
	value, ok := point.Stats[quantity]
	return value, ok
}

// chart plots a quantity of the split being trained, over the same of the peers
// that minimise a like objective.
func (t *screen) chart(peers []lab.Peer, quantity string) chart.Chart {
	current := peers[0]
	split := current.Trace[len(current.Trace)-1].Split
	c := chart.Chart{X: chart.Axis{Label: "iteration", Whole: true}, Y: chart.Axis{Log: t.plot.Log}, NoLegend: true, Plain: true}
	// The axis holds still while the curve grows, unless the limit is a distant one.
	if total := t.trainer.Progress.Iterations; current.Status == experiments.Running && 0 < total && total <= 200 {
		c.X.Include = []float64{float64(total)}
	}
	for _, peer := range peers {
		if peer.Method != current.Method && lab.Family(peer.Method) != lab.Family(current.Method) {
			continue
		}
		series := chart.Series{Name: peer.Title(), Style: peer.Style}
		for _, point := range peer.TraceOf(split) {
			if value, ok := valueOf(point, quantity); ok {
				series.X, series.Y = append(series.X, float64(point.Iteration)), append(series.Y, value)
			}
		}
		c.Series = append(c.Series, series)
	}
	return c
}

// plotted returns the chosen quantity if a run has it, and otherwise "" for the objective.
func (t *screen) plotted(run *experiments.Result) string {
	if terms, stats := quantities(run); !slices.Contains(append(terms, stats...), t.plot.Quantity) {
		return ""
	}
	return t.plot.Quantity
}

// explore returns the binding that enlarges the plot.
func (t *screen) explore() keys.Binding {
	traced := func() bool { return t.shown.Current != nil && len(t.shown.Current.Trace) > 0 }
	b := chart.Explore(t.desk.Styles, t.desk.Open, chart.Explorer{
		Chart: func() (c chart.Chart) {
			if traced() {
				quantity := t.plotted(t.shown.Current)
				c = t.chart(t.shown.Peers(chart.Styles), quantity)
				c.Title, c.Plain = cmp.Or(quantity, "Objective"), false
			}
			return c
		},
		More: func() keys.Table {
			return keys.Table{{Keys: "g", Short: "terms", Off: !traced(), Do: t.nextQuantity}, {Keys: "l", Short: "log", Do: func() { t.plot.Log = !t.plot.Log }}}
		},
	})
	b.Off = !traced()
	return b
}

// plots draws the objective, and below it each term if there is room.
func (t *screen) plots(s *look.Styles, peers []lab.Peer, width, height int) look.Block {
	inner := width - 4
	var remarks look.Block
	if len(peers) > 0 {
		room := max(height/3, 4)
		if len(peers[0].Trace) == 0 { // a traceback may have the plot's place
			room = max(height-4, 4)
		}
		remarks = t.remarks(s, inner).Head(room, inner)
	}
	if t.draft.Refusal != "" || len(peers) == 0 || len(peers[0].Trace) == 0 {
		return s.Panel(look.Panel{Title: "Objective"}, append(t.waiting(s, inner, height-2-len(remarks)), remarks...), width, height)
	}
	run := peers[0].Result
	terms, _ := quantities(run)
	quantity := t.plotted(run)
	last := run.Trace[len(run.Trace)-1]
	var below, values look.Block
	if len(terms) > 1 && height >= 28 && width/len(terms) >= 24 {
		below = t.termPanels(s, peers, terms, width, height/3)
	} else if len(terms) > 1 && len(remarks) == 0 {
		values = termValues(s, last, terms, quantity, inner)
	}
	height -= len(below)
	value, _ := valueOf(last, quantity)
	panel := look.Panel{Title: cmp.Or(quantity, "Objective") + " " + look.Number(value), Note: t.state(s, run, last)}
	plot := t.chart(peers, quantity).View(s, inner, height-2-len(remarks)-len(values))
	return append(s.Panel(panel, slices.Concat(plot, values, remarks), width, height), below...)
}

func (t *screen) termPanels(s *look.Styles, peers []lab.Peer, terms []string, width, height int) look.Block {
	var panels []look.Block
	last := peers[0].Trace[len(peers[0].Trace)-1]
	for i, term := range terms {
		size := width*(i+1)/len(terms) - width*i/len(terms)
		c := t.chart(peers, term)
		c.X.Label = ""
		panel := look.Panel{Title: term, Note: s.Text(look.Number(last.Terms[term]))}
		panels = append(panels, s.Panel(panel, c.View(s, size-4, height-2), size, height))
	}
	return look.Beside(panels...)
}

func termValues(s *look.Styles, point experiments.TracePoint, terms []string, plotted string, width int) look.Block {
	var pieces []string
	for _, term := range terms {
		name := s.Muted(term)
		if term == plotted {
			name = s.Accent(term)
		}
		pieces = append(pieces, name+" "+s.Text(look.Number(point.Terms[term])))
	}
	return look.Flow(pieces, "  ", width).Head(2, width)
}

// state says which split the plot shows, and how its training stands.
func (t *screen) state(s *look.Styles, run *experiments.Result, last experiments.TracePoint) string {
	split := ""
	if run.Splits > 1 {
		split = fmt.Sprintf("split %d/%d", last.Split-run.FirstSplit+1, run.Splits)
	}
	switch {
	case run.Status == experiments.Running && t.trainer.Paused():
		return s.Muted(split) + " " + s.Paint(look.Warning, "paused")
	case run.Status == experiments.Running:
		return s.Muted(split)
	case run.Status != experiments.Done:
		return s.Muted(split) + " " + s.Paint(look.Warning, string(run.Status))
	case run.Reused:
		return s.Muted(look.Dotted(split, "from the store"))
	case run.PerSplit[len(run.PerSplit)-1].Stop == algos.Converged:
		return s.Muted(look.Dotted(split, string(algos.Converged)))
	}
	return s.Muted(split)
}

// waiting fills the plot's place while there is no curve.
func (t *screen) waiting(s *look.Styles, width, height int) look.Block {
	switch job := t.work.Job(); {
	case t.draft.Refusal != "":
		return append(append(s.Wrap(look.Strong, "This cannot run", width), ""), s.Wrap(look.Bad, t.draft.Refusal, min(width, 72))...).Center(width, height)
	case job != nil && (t.trainer.Training() || t.draft.Dataset == nil):
		lines := look.Block{s.Strong(job.Title), "", s.Muted(job.Stage), ""}
		if share, known := job.Share(); known {
			lines[3] = s.Bar(share, min(width, 30))
		}
		return lines.Center(width, height)
	case t.shown.Current != nil && t.shown.Current.Status == experiments.Done && t.shown.Current.Data == t.draft.Spec.Data:
		return s.Notice("No curve to draw", outside.Short(t.shown.Current.Method)+" does not iterate. Its scores are below, and its curves are in Results.", width, height)
	case t.shown.Current != nil && t.shown.Current.Status == experiments.Failed && !t.trainer.Edited():
		return s.Notice("The run failed", "", width, height)
	case t.draft.Dataset == nil:
		return s.Notice("No data", "Choose a data set on the Data screen.", width, height)
	}
	return s.Notice("Press enter to train "+outside.Short(t.draft.Spec.Method)+" on "+t.draft.Dataset.Name,
		"The objective is drawn here as it falls. Then move a slider with ← → and run again, to see both curves and both scores. After a, every move runs by itself.", width, height)
}

// remarks returns what the user should read about the current run.
func (t *screen) remarks(s *look.Styles, width int) look.Block {
	run := t.shown.Current
	switch {
	case t.draft.Refusal != "" || t.trainer.Training():
		return nil
	case run.Status == experiments.Failed || run.Status == experiments.Limit:
		return s.Bullet(look.Bad, "✗", run.Error, width)
	case run.Status == experiments.Diverged:
		return s.Bullet(look.Bad, "✗", run.Advice+" It "+run.Error+".", width)
	case run.Advice != "":
		return s.Bullet(look.Warning, "!", run.Advice, width)
	case t.trainer.TriedOnTest() >= manySettings && t.draft.Spec.Side == experiments.Test:
		return s.Bullet(look.Warning, "!", fmt.Sprintf("The best of %d settings tried on test rows will flatter. Press v to tune on validation.", t.trainer.TriedOnTest()), width)
	}
	return nil
}
