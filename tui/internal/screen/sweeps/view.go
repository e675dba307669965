package sweeps

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/experiments/sweep"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/scores"
	"ranklab/tui/internal/widget/editor"
	"ranklab/tui/internal/widget/table"
)

func (w *screen) scale() report.Scale { return report.ScaleOf(w.outcome.Request.Base.Protocol) }

// score words a trial's score, or why it has none.
func (w *screen) score(trial sweep.Trial, deviation bool) string {
	switch {
	case trial.Status != experiments.Done:
		return cmp.Or(string(trial.Status), "·")
	case deviation:
		return w.scale().Stat(trial.Score)
	}
	return w.scale().Score(trial.Score.Mean)
}

func (w *screen) fill() {
	o := w.outcome
	columns := []table.Column{{Title: "trial", Numeric: true}}
	for _, axis := range o.Request.Axes {
		columns = append(columns, table.Column{Title: label(o.Request.Base.Method, axis.Param), Numeric: true})
	}
	wins, best := map[int]int{}, o.Best()
	for _, winner := range o.Winners {
		wins[winner.Trial]++
	}
	rows := make([]table.Row, len(o.Trials))
	for i, trial := range o.Trials {
		cells := []table.Cell{{Text: strconv.Itoa(i + 1), Tone: look.Muted, Value: float64(i), HasValue: true}}
		for _, axis := range o.Request.Axes {
			value, isNumber := trial.Setting[axis.Param].(float64)
			cells = append(cells, table.Cell{Text: editor.Show(trial.Setting[axis.Param]), Value: value, HasValue: isNumber})
		}
		score := table.Cell{Text: w.score(trial, true) + " ", Value: trial.Score.Mean, HasValue: trial.Status == experiments.Done}
		if i == best {
			score.Text, score.Tone = w.score(trial, true)+"*", look.Good
		} else if !score.HasValue && trial.Status != "" {
			score.Tone = look.Warning
		}
		if cells = append(cells, score); wins[i] > 0 {
			cells = append(cells, table.Number(strconv.Itoa(wins[i]), float64(wins[i])))
		}
		rows[i] = table.Row{Key: strconv.Itoa(i), Cells: cells}
	}
	w.grid.Set(append(columns, table.Column{Title: scores.Title(o.Request.Metric) + " ", Numeric: true}, table.Column{Title: "splits won", Numeric: true}), rows)
}

func (w *screen) View(s *look.Styles, width, height int) look.Block {
	if w.draft.Dataset == nil {
		return lab.NoData(s, width, height)
	}
	frame := w.setup(s, width)
	if len(w.outcome.Trials) == 0 {
		return append(frame, w.plan(s, width, height-len(frame))...)
	}
	base := w.outcome.Request.Base
	verdict := w.verdict(s, width-4).Head(max(height/3, 4), width-4)
	height -= len(frame) + len(verdict) + 2
	panel := look.Panel{Title: look.Dotted(lab.MethodName(base), scores.Title(w.outcome.Request.Metric)+" on "+string(base.Side)), Focused: true, Note: s.Muted("exploratory")}
	panel.Note = look.Dotted(w.pinnedNote(s), panel.Note)
	if !w.job.Running() && w.outdated() {
		panel.Note = look.Dotted(panel.Note, s.Paint(look.Warning, "changed: enter runs it"))
	}
	listing := func(panel look.Panel, width int) look.Block {
		content := w.grid.View(s, width-4, height-2)
		panel.Foot = w.grid.Position(s)
		return s.Panel(panel, content, width, height)
	}
	switch {
	case w.tabled():
		frame = append(frame, listing(panel, width)...)
	case width < 130:
		frame = append(frame, s.Panel(panel, w.plot(s, width-4, height-2), width, height)...)
	default:
		left := width - 60
		frame = append(frame, look.Beside(s.Panel(panel, w.plot(s, left-4, height-2), left, height), listing(look.Panel{Title: "Trials"}, width-left))...)
	}
	return append(frame, s.Panel(look.Panel{Title: "Result", Note: s.Muted(lab.Across(base, lab.DataName(base)))}, verdict, width, len(verdict)+2)...)
}

// setup draws the lines that say what is swept, and how to change it.
func (w *screen) setup(s *look.Styles, width int) look.Block {
	r, _ := w.request() // it says so if there are no axes
	search := string(r.Search)
	if r.Search != sweep.Grid {
		search += ", " + look.Count(r.Trials, "trial")
	}
	pieces := []string{
		s.Setting("e", look.Clip(cmp.Or(axesText(r), "no parameters"), width-8), w.pickAxes), s.Setting("h", search, w.pickSearch),
		s.Setting("M", scores.Title(r.Metric), w.pickMetric), s.Setting("o", w.draft.SplitsText(), w.draft.EditProtocol),
	}
	if len(w.cluster.batches) > 0 {
		pieces = append(pieces, s.Setting("J", "cluster: "+w.cluster.batches[0].Summary(), w.cluster.open))
	}
	lines := look.Flow(pieces, "   ", width-2)
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	return lines
}

func (w *screen) plan(s *look.Styles, width, height int) look.Block {
	headline := "Press enter to sweep " + lab.MethodName(w.draft.Spec) + " on " + w.draft.Dataset.Name
	if w.job.Running() {
		headline = "Preparing the data…"
	}
	const advice = "Each setting is scored on validation rows. Each split then picks its own winner, which is scored once on its test side.\n\n" +
		"One parameter gives a line, two a heat map, and more a table: e chooses them. The others keep their values from Train."
	return s.Panel(look.Panel{Title: "Sweep", Focused: true}, s.Notice(headline, advice, width-4, height-2), width, height)
}

// verdict describes the chosen trial, and gives the score to report.
func (w *screen) verdict(s *look.Styles, width int) look.Block {
	o, chosen := w.outcome, w.selected()
	trial, setting := o.Trials[chosen], ""
	for _, axis := range o.Request.Axes {
		setting += label(o.Request.Base.Method, axis.Param) + "=" + editor.Show(trial.Setting[axis.Param]) + " "
	}
	line := s.Accent("▸ "+setting) + " " + s.Text(w.score(trial, true))
	switch {
	case trial.Status == "":
		line = s.Accent("▸ "+setting) + s.Muted(" no score yet")
	case chosen == o.Best():
		line += s.Paint(look.Good, "  the best mean")
	case trial.Result != nil:
		line += "  " + s.Paint(look.Warning, trial.Result.Error)
	}
	var text look.Block
	switch {
	case o.Tuned != nil:
		tuned := fmt.Sprintf("Tuned %s %s on the test side of %s, each with its own winner.",
			scores.Title(o.Request.Metric), w.scale().Stat(o.Tuned.Metrics[o.Request.Metric]), look.Count(o.Tuned.Splits, "split"))
		if len(o.Tuned.Warnings) == 0 {
			tuned += " This is the score to report."
		}
		text = slices.Concat(s.Wrap(look.Strong, tuned, width), scores.Warnings(s, w.warnings(), width), w.againstPinned(s, width))
	case w.job.Running():
		text = s.Wrap(look.Muted, "The tuned test score follows when every trial has ended.", width)
	default:
		text = s.Wrap(look.Warning, "Unfinished. Enter resumes it: no finished trial is computed again.", width)
	}
	if o.Tuned == nil {
		text = append(scores.Warnings(s, w.warnings(), width), text...)
	}
	for _, note := range o.Notes {
		text = append(text, s.Wrap(look.Muted, note, width)...)
	}
	return slices.Concat(look.Block{line}, text)
}

// warnings lists what casts doubt on the tuned score, and on the chosen trial's.
func (w *screen) warnings() (texts []string) {
	if tuned := w.outcome.Tuned; tuned != nil {
		texts = slices.Clone(tuned.Warnings)
	}
	if run := w.outcome.Trials[w.selected()].Result; run != nil {
		for _, text := range run.Warnings {
			if !slices.Contains(texts, text) {
				texts = append(texts, "On validation, "+text)
			}
		}
	}
	return texts
}
