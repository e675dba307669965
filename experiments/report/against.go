package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/internal/protocol"
	"ranklab/experiments/sweep"
	"ranklab/internal/outside"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// This file draws a score against a setting in which runs differ, such as the code length.

// variable is a parameter of a method or a step, or an option of the protocol.
type variable struct {
	algos.Param
	// in returns the values of a spec that hold it.
	in func(experiments.Spec) algos.Params
	// prefix is what --set puts before its name.
	prefix string
}

// variablesOf lists all that can be set in a run.
func variablesOf(run *experiments.Result) (variables []variable) {
	add := func(declared []algos.Param, prefix string, in func(experiments.Spec) algos.Params) {
		for _, p := range declared {
			variables = append(variables, variable{p, in, prefix})
		}
	}
	add(run.Declared().Params, "", func(s experiments.Spec) algos.Params { return s.Params })
	add(run.DeclaredPostParams(), "", func(s experiments.Spec) algos.Params { return s.PostParams })
	add(run.DeclaredOptions(), "protocol.", func(s experiments.Spec) algos.Params { return s.Options })
	return variables
}

// variableOf finds a run's setting by the name that --set takes, or by an option's own.
// Of names that differ in case, such as K and k, the exact one wins.
func variableOf(run *experiments.Result, name string) (variable, bool) {
	variables := variablesOf(run)
	for _, means := range []func(variable) bool{
		func(v variable) bool { return name == v.prefix+v.Name || name == v.Symbol },
		func(v variable) bool { return strings.EqualFold(name, v.prefix+v.Name) },
		func(v variable) bool { return name == v.Name || name == outside.Short(run.Method)+"."+v.Name },
	} {
		if at := slices.IndexFunc(variables, means); at >= 0 {
			return variables[at], true
		}
	}
	return variable{}, false
}

// valueIn returns the number or the word at which a run stands.
func (v variable) valueIn(run *experiments.Result) any {
	value, err := v.Parse(v.in(run.Spec)[v.Name])
	if err != nil {
		value, _ = v.Parse(v.Default)
	}
	if v.Name == protocol.TrainSize.Name && len(run.PerSplit) > 0 {
		return float64(run.PerSplit[0].Train)
	}
	if resolved, known := run.Resolved[v.Name]; known && value == algos.Auto {
		return resolved
	}
	return value
}

func (v variable) title() string {
	return cmp.Or(map[string]string{bitsParam: "code length (bits)", protocol.TrainSize.Name: "training rows"}[v.Name], v.Label())
}

// Variables names the settings against which the runs' scores can be drawn: those in
// which two runs of one method on one data set differ.
func Variables(results []*experiments.Result) (names []string) {
	for i, run := range results {
		for _, v := range variablesOf(run) {
			differs := slices.ContainsFunc(results[:i], func(other *experiments.Result) bool {
				_, has := variableOf(other, v.prefix+v.Name)
				return has && other.Method == run.Method && sameData(run, other) && v.in(other.Spec)[v.Name] != v.in(run.Spec)[v.Name]
			})
			if differs && !slices.Contains(names, v.prefix+v.Name) {
				names = append(names, v.prefix+v.Name)
			}
		}
	}
	return names
}

// withTrials puts its trials in the place of each sweep's result that varied the setting.
func withTrials(store *experiments.Store, results []*experiments.Result, name string) (runs []*experiments.Result, err error) {
	var sweeps []sweep.Outcome
	if slices.ContainsFunc(results, isTuned) {
		sweeps, _ = sweep.List(store) // these results came from those that can be read
	}
	for _, run := range results {
		v, _ := variableOf(run, name)
		at := slices.IndexFunc(sweeps, func(o sweep.Outcome) bool {
			return o.ID == run.ID && slices.ContainsFunc(o.Request.Axes, func(axis sweep.Axis) bool { return axis.Param == v.Name })
		})
		if at < 0 {
			runs = append(runs, run)
			continue
		}
		for _, trial := range sweeps[at].Trials {
			if trial.Status != experiments.Done {
				continue
			}
			stored, err := store.Load(trial.RunID)
			if err != nil {
				return nil, fmt.Errorf("a trial of the sweep %s cannot be read, so repeat the sweep: %w", run.ID, err)
			}
			if stored.Columns = run.Columns; len(run.Columns) == 0 {
				stored.Columns = []string{sweeps[at].Request.Metric}
			}
			runs = append(runs, stored)
		}
	}
	return runs, nil
}

// plotted is runs whose setting has been taken out, so that those which differ in it
// alone share a table and a label.
type plotted struct {
	axis  variable
	runs  []*experiments.Result
	value map[*experiments.Result]any // nil for a method without that setting
}

func takeOut(results []*experiments.Result, name string) (plotted, error) {
	p := plotted{value: map[*experiments.Result]any{}}
	for _, run := range results {
		level := *run
		level.Spec = run.Clone()
		if v, has := variableOf(run, name); has {
			p.axis, p.value[&level] = v, v.valueIn(run)
			if delete(v.in(level.Spec), v.Name); v.Name != bitsParam {
				v.in(level.Spec)[v.Name], _ = v.Parse(v.Default)
			} else if level.ID == "" { // paramsOf would give it the default length
				level.ID = fmt.Sprint(len(p.runs))
			}
		}
		p.runs = append(p.runs, &level)
	}
	if len(p.value) > 0 {
		return p, nil
	}
	var known []string
	for _, v := range variablesOf(results[0]) {
		known = append(known, v.prefix+v.Name)
	}
	return p, suggest.Unknown("setting", name, known)
}

// rows returns a row for each curve of one panel.
func (p plotted) rows(runs []*experiments.Result) (rows []Row) {
	var values []any
	place := func(run *experiments.Result) int {
		if !slices.Contains(values, p.value[run]) {
			values = append(values, p.value[run])
		}
		return slices.Index(values, p.value[run])
	}
	labels := settingLabels(runs)
	for i, run := range runs {
		if bits := bitsOf(run); bits > 0 && len(lengthsOf(runs)) > 1 {
			labels[i] += ", " + counted(bits, "bit")
		}
	}
	// Two sizes can come to the same training rows, and are then one point.
	if p.axis.Name != protocol.TrainSize.Name {
		labels = distinct(runs, labels, place)
	}
	for i, label := range labels {
		if at := slices.IndexFunc(rows, func(row Row) bool { return row.Label == label }); at >= 0 {
			rows[at].runs = append(rows[at].runs, runs[i])
		} else {
			rows = append(rows, newRow(runs[i], label))
		}
	}
	return rows
}

// against draws the main metric against a setting, with a panel for each data set.
func (s Style) against(results []*experiments.Result, name string) (*sketch, error) {
	p, err := takeOut(results, name)
	if err != nil {
		return nil, err
	}
	k, err := s.sketch(p.runs, p.rows)
	if err != nil {
		return nil, err
	}
	k.plot = func(t Table) (LineFigure, error) { return p.plot(t, on(s.Deviations)) }
	if on(s.Deviations) && slices.ContainsFunc(results, func(run *experiments.Result) bool { return len(run.PerSplit) > 1 }) {
		k.facts = []string{"bands: ± one deviation over the splits"}
	}
	return k, nil
}

// positions returns the values that the runs take, in order along the axis, and whether
// all are numbers. Any others stand at 0, 1, 2 and so on.
func (p plotted) positions(runs []*experiments.Result) (values []any, numeric bool) {
	numeric = true
	for _, run := range runs {
		if value := p.value[run]; value != nil && statusOf(run) == experiments.Done && !slices.Contains(values, value) {
			_, isNumber := value.(float64)
			values, numeric = append(values, value), numeric && isNumber
		}
	}
	if numeric {
		slices.SortFunc(values, func(a, b any) int { return cmp.Compare(a.(float64), b.(float64)) })
	}
	return values, numeric
}

func (p plotted) plot(t Table, bands bool) (LineFigure, error) {
	const mostTicks, shortestLog = 7, 4
	metric := metricsOf(t.Runs)[0]
	f := LineFigure{Frame: Frame{X: p.axis.title(), Y: t.Scale.titled(MetricTitle(metric))}}
	values, numeric := p.positions(t.Runs)
	if len(values) < 2 {
		return f, usage.Errorf("a curve needs finished runs at two or more values of %s, and %s has %d", p.axis.Name, dataText(t.Runs), len(values))
	}
	xs := make([]float64, len(values))
	for i, value := range values {
		if xs[i] = float64(i); numeric {
			xs[i] = value.(float64)
		}
		if !numeric || len(values) <= mostTicks && p.axis.Name == bitsParam {
			f.Ticks = append(f.Ticks, Tick{xs[i], algos.FormatValue(value)})
		}
	}
	f.LogX = numeric && (p.axis.Log || p.axis.Name == bitsParam) && xs[0] > 0 && xs[len(xs)-1] >= shortestLog*xs[0]
	for _, row := range t.Rows {
		curve := Series{Label: row.words()}
		for i, value := range values {
			at := slices.IndexFunc(row.runs, func(run *experiments.Result) bool {
				return statusOf(run) == experiments.Done && (p.value[run] == nil || p.value[run] == value)
			})
			if at < 0 || len(row.runs[at].Metrics[metric].Values) == 0 {
				continue
			}
			score := row.runs[at].Metrics[metric]
			if curve.X, curve.Y = append(curve.X, xs[i]), append(curve.Y, t.Scale.apply(score.Mean)); bands {
				curve.Spread = append(curve.Spread, t.Scale.apply(score.Std))
			}
		}
		f.Series = append(f.Series, curve)
	}
	return f, nil
}
