package report

import (
	"cmp"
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
	if divided := groups(results); len(divided) > 1 {
		return LineFigure{}, errMixed(divided[0], divided[1])
	}
	k, err := Style{}.curves(results, kind)
	if err != nil {
		return LineFigure{}, err
	}
	figure, err := k.plot(k.panels[0])
	figure.Caption = withNotes(k.setup(), k.cautions())
	return figure, err
}

// CanDraw reports why Export could not draw a kind of curve for these runs, which may
// be on several data sets, or returns nil if it can.
func CanDraw(results []*experiments.Result, kind FigureKind) error {
	_, err := Output{Figure: kind}.curveFigure(results)
	return err
}

// curves is Curves with a panel for each data set.
func (s Style) curves(results []*experiments.Result, kind FigureKind) (*sketch, error) {
	if err := kind.check(); err != nil {
		return nil, err
	}
	if kind == Ranked {
		return nil, usage.Errorf("the figure %s is no curve", kind)
	}
	k, err := s.sketch(results, func(runs []*experiments.Result) []Row { return rowPerRun(runs, len(runs) == len(results)) })
	if err != nil {
		return nil, err
	}
	kind = cmp.Or(kind, UsualFigures(leadOf(k.parts[0].runs).Protocol)[0])
	if k.plot = kind.plot; kind == Convergence {
		k.plot, k.facts = convergence, []string{"objective on the first split"}
	}
	return k, nil
}

func (k FigureKind) plot(t Table) (LineFigure, error) {
	figure := LineFigure{Frame: Frame{X: "recall", Y: "precision"}}
	switch k {
	case CMC:
		figure.X, figure.Y = "rank", "matching rate"
	case PrecisionScope:
		figure.X = "scope (images returned)"
	}
	figure.Y = t.Scale.titled(figure.Y)
	for _, row := range t.Rows {
		if s := curveOf(row.runs[0], k, t.Scale); len(s.X) > 0 {
			s.Label = row.curveLabel()
			figure.Series = append(figure.Series, s)
		}
	}
	if len(figure.Series) == 0 {
		return figure, fmt.Errorf("none of these runs finished a split, so there is no %s curve", k)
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

// curveLabel also says if the row's run has not finished.
func (r Row) curveLabel() string {
	if status := statusOf(r.runs[0]); status != experiments.Done {
		return r.words() + " (" + string(status) + ")"
	}
	return r.words()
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
func convergence(t Table) (LineFigure, error) {
	figure := LineFigure{Frame: Frame{X: "iteration", Y: "objective"}}
	var methods []string
	for _, row := range t.Rows {
		s, run := Series{Label: row.curveLabel()}, row.runs[0]
		for _, point := range run.TraceOf(run.FirstSplit) {
			s.X, s.Y = append(s.X, float64(point.Iteration)), append(s.Y, point.Objective)
		}
		// An empty series is not drawn, but keeps the others' colours as in other figures.
		if figure.Series = append(figure.Series, s); len(s.X) > 0 {
			methods = append(methods, outside.Short(run.Method))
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
