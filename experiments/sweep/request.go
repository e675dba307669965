// Package sweep searches a method's parameters on validation splits, and scores
// the winners on the test side.
//
// One split's training rows are another's test rows, so a winner is chosen inside
// each split and scored on that split alone. Every trial is an ordinary stored
// run, so repeating a sweep resumes it.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/internal/metrics"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Search is a way of choosing trials.
type Search string

// The searches.
const (
	Grid   Search = "grid"   // every combination of the axes' values
	Random Search = "random" // independent draws
	TPE    Search = "tpe"    // draws guided by the trials so far
	// Declared tries the base, and then settings spread evenly over the ranges that
	// the method declares for tuning.
	Declared Search = "declared"
)

const (
	defaultTrials = 20
	maxTrials     = 100000
)

// Axis is one parameter to vary, the method's or a step's such as aqe.k: over Values if there are any, else from Min to
// Max. With neither, a range is taken around the base's value.
type Axis struct {
	Param  string  `json:"param"`
	Values []any   `json:"values,omitempty"`
	Min    float64 `json:"min,omitempty"`
	Max    float64 `json:"max,omitempty"`
}

func (a Axis) open() bool { return len(a.Values) == 0 && a.Min == a.Max }

// ParseAxis reads "beta=0.1,0.7" as values, "beta=0.01:10" as a range, and a
// bare "beta" as a range around the base's value.
func ParseAxis(text string) (Axis, error) {
	name, values, given := strings.Cut(text, "=")
	axis := Axis{Param: strings.TrimSpace(name)}
	if !given {
		return axis, nil
	}
	if strings.Contains(values, ":") {
		var rest string
		if n, _ := fmt.Sscanf(values, "%g:%g%s", &axis.Min, &axis.Max, &rest); n != 2 || !(axis.Min < axis.Max) {
			return axis, usage.Errorf("%s: write a range as low:high", text)
		}
		return axis, nil
	}
	for value := range strings.SplitSeq(values, ",") {
		axis.Values = append(axis.Values, strings.TrimSpace(value))
	}
	return axis, nil
}

// String writes the axis as ParseAxis reads it.
func (a Axis) String() string {
	if a.open() {
		return a.Param
	}
	if len(a.Values) == 0 {
		return a.Param + "=" + algos.FormatValue(a.Min) + ":" + algos.FormatValue(a.Max)
	}
	values := make([]string, len(a.Values))
	for i, value := range a.Values {
		values[i] = algos.FormatValue(value)
	}
	return a.Param + "=" + strings.Join(values, ",")
}

// Request describes a sweep.
type Request struct {
	// Base gives all that is not varied. Trials are scored on a validation split,
	// or by cross-validation if Base.Side says so.
	Base   experiments.Spec `json:"base"`
	Search Search           `json:"search"` // Grid by default
	// Axes may be empty for Random and TPE, which then vary α, β, μ, K and τ, or
	// every real parameter of a method that has none of them; and for Declared.
	Axes   []Axis `json:"axes"`
	Trials int    `json:"trials"` // for all but Grid
	Metric string `json:"metric"` // the score to maximise; by default the protocol's main one
}

// Args returns the flags with which `ranklab sweep` makes this sweep again.
func (r Request) Args() []string {
	args := append(r.Base.Args(), "--metric", r.Metric)
	if r.Search != Grid {
		args = append(args, "--search", string(r.Search), "--trials", fmt.Sprint(r.Trials))
	}
	for _, axis := range r.Axes {
		args = append(args, "--grid", axis.String())
	}
	return args
}

// complete checks a request and fills in its defaults. It returns the
// declaration of each axis, and the ID of the base run.
func (r Request) complete(ctx context.Context, runner *experiments.Runner) (_ Request, declared []algos.Param, baseID string, err error) {
	r.Search = cmp.Or(r.Search, Grid)
	if searches := []string{string(Grid), string(Random), string(TPE), string(Declared)}; !slices.Contains(searches, string(r.Search)) {
		return r, nil, "", suggest.Unknown("search", string(r.Search), searches)
	}
	if r.Base.Side != experiments.CrossValidation {
		r.Base.Side = experiments.Validation
	}
	if r.Search == TPE {
		r.Base.Splits = cmp.Or(r.Base.Splits, 1) // see sharedGuidance
	}
	method, _, err := runner.Resolve(ctx, r.Base.Method)
	if err != nil {
		return r, nil, "", err
	}
	if r.Search == Declared && len(r.Axes) == 0 {
		r.Axes = tunedAxes(r.Base)
	}
	if r.Axes, declared, err = checkAxes(r.Axes, method, r.Base.DeclaredPostParams(), r.Search); err != nil {
		return r, nil, "", usage.Mark(err)
	}
	if r.Trials, err = r.trialCount(); err != nil {
		return r, nil, "", usage.Mark(err)
	}
	// The base may be past a limit that its trials are not.
	plan, err := runner.Plan(ctx, r.Base, nil)
	if err != nil && experiments.StatusOf(err) != experiments.Limit {
		return r, nil, "", err
	}
	r.Base = plan.Spec
	r.Metric = cmp.Or(strings.ToLower(r.Metric), r.Base.KeyMetrics()[0])
	if !slices.Contains(slices.Concat(metrics.Standard(r.Base.Options.Int("k")), r.Base.KeyMetrics()), r.Metric) {
		if r.Base, err = r.Base.WithMetrics(append(r.Base.KeyMetrics(), r.Metric)); err != nil {
			return r, nil, "", err
		}
	}
	return r, declared, plan.ID, nil
}

func (r Request) trialCount() (int, error) {
	trials := cmp.Or(r.Trials, defaultTrials)
	if r.Search == Grid {
		trials = 1
		for _, axis := range r.Axes {
			trials = min(trials*len(axis.Values), maxTrials+1)
		}
	}
	if trials < 1 || trials > maxTrials {
		return 0, fmt.Errorf("a sweep takes from 1 to %d trials", maxTrials)
	}
	return trials, nil
}

func checkAxes(given []Axis, method algos.Method, ofSteps []algos.Param, search Search) (axes []Axis, declared []algos.Param, err error) {
	method.Params = slices.Concat(method.Params, ofSteps)
	if len(given) == 0 && (search == Random || search == TPE) {
		given = leadingAxes(method)
	}
	if len(given) == 0 {
		return nil, nil, fmt.Errorf("nothing to sweep: give --grid name=value,value (`ranklab methods %s` lists the parameters)", method.Name)
	}
	for _, axis := range given {
		p, err := algos.FindParam(method.Params, axis.Param)
		if err == nil {
			axis, err = checkAxis(declaredRange(axis, p, method, search), p, search)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", method.Name, err)
		}
		if slices.ContainsFunc(axes, func(other Axis) bool { return other.Param == p.Name }) {
			return nil, nil, fmt.Errorf("%s is swept twice: list its values once", p.Name)
		}
		axes, declared = append(axes, axis), append(declared, p)
	}
	return axes, declared, nil
}

// declaredRange gives a number that has no range the one that the Declared search takes.
func declaredRange(axis Axis, p algos.Param, method algos.Method, search Search) Axis {
	if search != Declared || !axis.open() || p.Type == algos.Bool || p.Type == algos.Choice {
		return axis
	}
	if i := slices.IndexFunc(method.Tune, func(t algos.Tunable) bool { return t.Param == p.Name }); i >= 0 {
		p.Min, p.Max = method.Tune[i].Min, method.Tune[i].Max
	}
	return Axis{Param: p.Name, Min: p.Min, Max: p.Max}
}

func checkAxis(given Axis, p algos.Param, search Search) (Axis, error) {
	axis, values := Axis{Param: p.Name, Min: given.Min, Max: given.Max}, slices.Clone(given.Values)
	switch {
	case given.open() && p.Type == algos.Bool:
		values = []any{false, true}
	case given.open():
		for _, choice := range p.Choices {
			if p.Type == algos.Choice { // a number may have words beside its range
				values = append(values, choice)
			}
		}
		if p.Type == algos.Choice && len(values) == 0 {
			return axis, fmt.Errorf("%s lists no choices: give some, as in %[1]s=a,b", p.Name)
		}
	case len(values) == 0:
		for _, end := range []float64{axis.Min, axis.Max} {
			if _, err := p.Parse(end); err != nil {
				return axis, err
			}
		}
	}
	for _, text := range values {
		value, err := p.Parse(text)
		if err != nil {
			return axis, err
		}
		if !slices.Contains(axis.Values, value) {
			axis.Values = append(axis.Values, value)
		}
	}
	if len(axis.Values) == 0 && search == Grid {
		return axis, fmt.Errorf("a grid needs values, as in %s=1,2: a range is for --search random or tpe", p.Name)
	}
	return axis, nil
}

func leadingAxes(method algos.Method) (axes []Axis) {
	var reals []Axis
	for _, p := range method.Params {
		if slices.Contains([]string{"alpha", "beta", "mu", "K", "tau"}, p.Name) {
			axes = append(axes, Axis{Param: p.Name})
		}
		if p.Type == algos.Float {
			reals = append(reals, Axis{Param: p.Name})
		}
	}
	if len(axes) == 0 {
		return reals
	}
	return axes
}
