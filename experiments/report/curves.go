package report

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"ranklab/experiments"
	"ranklab/experiments/internal/protocol"
	"ranklab/internal/outside"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// FigureKind names a curve that runs have.
type FigureKind string

// The kinds of figure.
const (
	CMC             FigureKind = "cmc"
	PrecisionScope  FigureKind = "precision-scope"
	PrecisionRecall FigureKind = "precision-recall"
	Convergence     FigureKind = "convergence"
)

// FigureKinds lists the kinds.
func FigureKinds() []FigureKind {
	return []FigureKind{CMC, PrecisionScope, PrecisionRecall, Convergence}
}

// check accepts a known kind, or none.
func (k FigureKind) check() error {
	var names []string
	for _, known := range append(FigureKinds(), Ranked) {
		if k == known || k == "" {
			return nil
		}
		names = append(names, string(known))
	}
	return suggest.Unknown("figure", string(k), names)
}

// lastRank is where a CMC figure ends, as the papers' tables do.
const lastRank = 30

// Curves returns one kind of curve for each run that has it. Without a kind it
// draws precision-scope under the landmark protocol, and CMC under the others.
// It refuses runs that could not share a table.
func Curves(results []*experiments.Result, kind FigureKind) (LineFigure, error) {
	if err := kind.check(); err != nil {
		return LineFigure{}, err
	}
	if kind == Ranked {
		return LineFigure{}, usage.Errorf("the figure %s is no curve", kind)
	}
	divided := groups(results)
	switch {
	case len(divided) == 0:
		return LineFigure{}, errNoRuns
	case len(divided) > 1:
		return LineFigure{}, usage.Errorf("a figure never mixes data, protocols or splits: export the runs on (%s) apart from those on (%s), or as .html",
			caption(divided[0]), caption(divided[1]))
	}
	runs := divided[0]
	protocolName := leadOf(runs).Protocol
	if kind == "" {
		kind = UsualFigures(protocolName)[0]
	}
	if kind == Convergence {
		return convergence(runs)
	}
	figure, scale := LineFigure{Frame: Frame{Caption: withFootnotes(caption(runs), runs), X: "recall", Y: "precision"}}, ScaleOf(protocolName)
	switch kind {
	case CMC:
		figure.X, figure.Y = "rank", "matching rate"
	case PrecisionScope:
		figure.X = "scope (images returned)"
	}
	if scale.Percent {
		figure.Y += " (%)"
	}
	for i, label := range markedLabels(runs) {
		if s := curveOf(runs[i], kind, scale); len(s.X) > 0 {
			s.Label = label
			figure.Series = append(figure.Series, s)
		}
	}
	if len(figure.Series) == 0 {
		return figure, fmt.Errorf("none of these runs finished a split, so there is no %s curve", kind)
	}
	return figure, nil
}

// UsualFigures lists the curves that a protocol's field prints, the main one first.
func UsualFigures(protocolName string) []FigureKind {
	if protocol.Named(protocolName).Curve != string(CMC) {
		return []FigureKind{PrecisionScope, PrecisionRecall, Convergence}
	}
	return []FigureKind{CMC, Convergence}
}

// markedLabels says which runs have not finished.
func markedLabels(runs []*experiments.Result) []string {
	labels := Labels(runs)
	for i, run := range runs {
		if status := statusOf(run); status != experiments.Done {
			labels[i] += " (" + string(status) + ")"
		}
	}
	return labels
}

func curveOf(run *experiments.Result, kind FigureKind, scale Scale) (s Series) {
	curve := map[FigureKind]experiments.Curve{
		CMC: run.Curves.CMC, PrecisionScope: run.Curves.PrecisionScope, PrecisionRecall: run.Curves.PrecisionRecall,
	}[kind]
	if kind == CMC && len(curve.Y) > 0 { // it is stored only until it reaches 1
		for rank := 1; rank <= lastRank; rank++ {
			s.X, s.Y = append(s.X, float64(rank)), append(s.Y, scale.apply(curve.Y[min(rank, len(curve.Y))-1]))
		}
		return s
	}
	for i, y := range curve.Y {
		s.X, s.Y = append(s.X, curve.X[i]), append(s.Y, scale.apply(y))
	}
	return s
}

// convergence draws the first split's objective. Different methods minimise
// different things, so theirs are each divided by their largest size.
func convergence(runs []*experiments.Result) (LineFigure, error) {
	figure := LineFigure{Frame: Frame{Caption: withFootnotes(caption(runs)+" · objective on the first split", runs), X: "iteration", Y: "objective"}}
	var methods []string
	for i, label := range markedLabels(runs) {
		s := Series{Label: label}
		for _, point := range runs[i].TraceOf(runs[i].FirstSplit) {
			s.X, s.Y = append(s.X, float64(point.Iteration)), append(s.Y, point.Objective)
		}
		// An empty series is not drawn, but keeps the others' colours as in other figures.
		if figure.Series = append(figure.Series, s); len(s.X) > 0 {
			methods = append(methods, outside.Short(runs[i].Method))
		}
	}
	if len(methods) == 0 {
		return figure, errors.New("none of these methods reports an objective, so there is no convergence curve")
	}
	if len(slices.Compact(methods)) > 1 {
		figure.Y = "objective / its largest size"
		for _, s := range figure.Series {
			size := math.SmallestNonzeroFloat64
			for _, y := range s.Y {
				size = max(size, math.Abs(y))
			}
			for i := range s.Y {
				s.Y[i] /= size
			}
		}
	}
	return figure, nil
}
