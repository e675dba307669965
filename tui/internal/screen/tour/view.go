package tour

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/chart"
)

// widest keeps lines short enough to read from the back of a room.
const widest = 116

func (t *screen) View(s *look.Styles, width, height int) look.Block {
	t.shelf.Begin()
	inner, room := max(min(width-4, widest), 0), max(height-2, 0)
	panel := look.Panel{Title: "What the runs showed", Focused: true, Note: t.progress(s)}
	var content look.Block
	if t.at == len(steps) {
		content = t.recap(s, inner, room)
	} else {
		st := steps[t.at]
		panel.Title = st.paper.title + ": " + st.title
		panel.Foot = s.Muted(look.Dotted(st.data+" (synthetic)", fmt.Sprintf("step %d/%d", t.at+1, len(steps))))
		content = t.lesson(s, st, inner, room)
	}
	return s.Panel(panel, content.Fit(inner, room).Center(width-4, room), width, height)
}

// progress draws a mark per step, filled once it has been run.
func (t *screen) progress(s *look.Styles) string {
	var marks strings.Builder
	for i := range steps {
		if i > 0 && baseOf(i).step == i {
			marks.WriteString(" ")
		}
		mark := s.Muted("○")
		if i == t.at {
			mark = s.Accent("◆")
		} else if t.finished(t.trial(i)) != nil {
			mark = s.Text("●")
		}
		marks.WriteString(s.Clickable(mark, func(int) { t.turn(i - t.at) }))
	}
	return marks.String()
}

func (t *screen) lesson(s *look.Styles, st step, width, height int) look.Block {
	var space look.Block
	if height >= 30 {
		space = look.Block{""}
	}
	top := slices.Concat(space, s.Wrap(look.Plain, st.idea, width), look.Block{""}, formula(s, st, width), space, space)
	bottom := t.account(s, st, width)
	// The account's room is kept while a run is under way, so that the plot does not jump.
	bottom = slices.Concat(space, bottom.Fit(width, max(len(bottom), 3)))
	return slices.Concat(top, t.plots(s, st, width, max(min(height-len(top)-len(bottom), 26), 0)), bottom)
}

// formula draws the paper's objective with the step's term picked out, by
// colour and by a mark beneath it.
func formula(s *look.Styles, st step, width int) look.Block {
	method, _ := algos.Lookup(st.method) // if it is not linked in, running it says so
	var block look.Block
	line, rule := "", ""
	flush := func() {
		indent := look.Spaces((width - look.Width(line)) / 2)
		block, line, rule = append(block, indent+line, indent+rule), "", ""
	}
	for i, term := range method.Objective {
		plus, size := " + ", look.Width(term.Formula)
		if i == 0 {
			plus = ""
		} else if look.Width(line)+len(plus)+size > width {
			flush()
		}
		painted, under := s.Muted(term.Formula), ""
		switch st.term {
		case term.Name:
			painted, under = s.Inverted(term.Formula), s.Accent("▲ "+term.Name)
		case "":
			painted, under = s.Strong(term.Formula), s.Muted(term.Name)
		}
		line += s.Muted(plus) + painted
		rule += look.Spaces(look.Width(line)-size+(size-look.Width(under))/2-look.Width(rule)) + under
	}
	flush()
	return block
}

// account draws the invitation, or else how the run is going or how it ended.
func (t *screen) account(s *look.Styles, st step, width int) look.Block {
	now := t.trial(t.at)
	run, base, c := t.finished(now), t.finished(baseOf(t.at)), st.changes[now.change]
	switch {
	case t.job.Running() && t.running != now:
		return s.Wrap(look.Muted, "First "+st.paper.title+" is trained unchanged, to compare with.", width)
	case t.job.Running():
		return t.live(s, t.runs[now], width)
	case run == nil || base == nil:
		return look.Block{"", look.FitCenter(s.Strong("Press ")+s.Accent("enter")+s.Strong(" to "+c.invitation+"."), width),
			look.FitCenter(s.Muted("Or press n to train one iteration at a time."), width)}
	}
	o := st.describe(run, base)
	return append(s.Wrap(look.Plain, o.score, width), s.Wrap(o.tone, o.verdict, width)...)
}

// live shows the latest iteration's terms.
func (t *screen) live(s *look.Styles, run *experiments.Result, width int) look.Block {
	if run == nil || len(run.Trace) == 0 {
		return look.Block{s.Muted("Preparing the pictures…")}
	}
	point := run.Trace[len(run.Trace)-1]
	method, _ := algos.Lookup(run.Method)
	pieces := []string{s.Muted("objective ") + s.Strong(look.Number(point.Objective))}
	for _, term := range method.Objective {
		pieces = append(pieces, s.Muted(term.Name+" ")+s.Text(look.Number(point.Terms[term.Name])))
	}
	if count, has := point.Stats["violations"]; has {
		pieces = append(pieces, s.Muted("violations ")+s.Text(look.Number(count)))
	}
	state := fmt.Sprintf("Split %d of %d, iteration %d", point.Split+1, run.Splits, point.Iteration)
	if t.paused() {
		state += ": paused"
	}
	return append(look.Block{s.Strong(state)}, look.Flow(pieces, "   ", width)...)
}

// plots draws the objective beside the retrieval curve, for the step's run and its paper's first.
func (t *screen) plots(s *look.Styles, st step, width, height int) look.Block {
	now, first := t.trial(t.at), baseOf(t.at)
	objective := chart.Chart{X: chart.Axis{Label: "iteration", Whole: true}, Y: chart.Axis{Label: "objective"}, NoLegend: true, Plain: true}
	var lines []scores.Line
	var metric string
	var legend, gauges look.Block
	for _, tr := range slices.Compact([]trial{now, first}) {
		run, style := t.runs[tr], 0
		if run == nil || len(run.Trace) == 0 {
			continue
		}
		if tr == first {
			style = 1
		}
		series, split := chart.Series{Style: style}, run.FirstSplit
		if run.Status == experiments.Running {
			split = run.Trace[len(run.Trace)-1].Split
		}
		for _, point := range run.TraceOf(split) {
			series.X, series.Y = append(series.X, float64(point.Iteration)), append(series.Y, point.Objective)
		}
		objective.Series, objective.X.Include = append(objective.Series, series), []float64{0, run.Params.Float("iterations")}
		lines = append(lines, scores.Line{Run: run, Style: style})
		name := chart.Swatch(s, style) + " " + s.Text(cmp.Or(steps[tr.step].changes[tr.change].label, st.paper.title))
		if run.Status == experiments.Done {
			name += "  " + s.Strong(scoreOf(run))
		}
		legend = slices.Insert(legend, 0, name)
		gauge := s.Series(style, look.Repeat("█", int(run.Metrics[mainMetric(run)].Mean*float64(width/3)+0.5)))
		gauges = slices.Insert(gauges, 0, name, gauge+s.Paint(look.Border, look.Repeat("░", width/3-look.Width(gauge))), "")
		metric = report.MetricTitle(mainMetric(run))
	}
	if len(legend) == 0 {
		return t.samples(s, st.paper, width, height)
	}
	curves := (&scores.Curves{Log: true}).Chart(scores.Plots(lines[0].Run.Protocol)[0], lines, 0)
	if left := width - width/3 - 4; height < 14 { // too low for two curves to be told apart
		return look.Beside(objective.View(s, left, height).Fit(left+4, height), append(look.Block{s.Muted(metric)}, gauges...).Fit(width/3, height))
	}
	half := width / 2
	return append(look.Beside(objective.View(s, half-2, height-1).Fit(half, height-1), curves.View(s, width-half, height-1)),
		look.FitCenter(strings.Join(legend, "     "), width))
}

func (t *screen) recap(s *look.Styles, width, height int) (block look.Block) {
	for i, st := range steps {
		now := t.trial(i)
		name := "  " + s.Text(st.changes[now.change].invitation)
		if baseOf(i) == now {
			name = s.Strong(st.paper.title) + s.Muted(" on "+st.data)
			if i > 0 || height >= 30 {
				block = append(block, "")
			}
		}
		result := s.Muted("not run")
		if run, base := t.finished(now), t.finished(baseOf(i)); run != nil && base != nil {
			o := st.describe(run, base)
			result = look.Fit(s.Strong(scoreOf(run)), 7) + s.Paint(o.tone, o.brief)
		}
		block = append(block, look.Fit(name, min(38, width/2))+result)
	}
	return slices.Concat(block, look.Block{""}, s.Wrap(look.Muted, "✓ bears out the paper's idea, ✗ goes against it, and ? cannot tell. "+
		"The demo sets are synthetic, so none of this is evidence about real photos: in the lab, Ablate makes such comparisons on your own data.", width))
}
