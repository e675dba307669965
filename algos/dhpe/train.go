package dhpe

import (
	"context"
	"errors"
	"fmt"

	"ranklab/algos"
)

func (v variant) train(ctx context.Context, set algos.Training, p algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	s, found, err := v.prepare(ctx, set, p, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	if err := s.run(ctx, p.Int("iterations"), observer); err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("fitting the hash function", 0, 0)
	w, err := solveHash(ctx, s.graph.v, s.codes, float32(p.Float("eta")), 500)
	if err != nil {
		return nil, algos.Failed, err
	}
	unexplained, err := s.y.unexplained(s.codes)
	if err != nil {
		return nil, algos.Failed, err
	}
	learned, err := withText(ctx, set, graphHash{found.views, s.graph.links, s.graph.sigma, w}, s.graph.rows, s.codes)
	return model{learned, found.groups, unexplained}, algos.IterationLimit, err
}

// prepare runs the stages that α, β and μ do not touch, and sets up the solver.
func (v variant) prepare(ctx context.Context, set algos.Training, p algos.Params, observer algos.Observer) (*solver, *exemplars, error) {
	found, err := findExemplars(ctx, set, p, observer)
	if err != nil {
		return nil, nil, err
	}
	g, err := buildGraph(ctx, set, found, p, observer)
	if err != nil {
		return nil, nil, err
	}
	if err := v.checkBits(p.Int("bits"), len(g.rows)); err != nil {
		return nil, nil, err
	}
	start, err := g.start(ctx, set, p.Int("bits"), p.Int("smoothing"), !v.unbalanced, observer)
	if err != nil {
		return nil, nil, err
	}
	y := newTargets(found.text, g.group)
	if len(y.tags) == 0 && !v.noTags {
		observer.Note("No tag is on more than half of any exemplar's images, so only the graph shapes the codes. A larger K gives purer groups.")
	}
	auto := autoWeights(y.meanLength())
	w := weights{
		alpha: p.Resolve("alpha", auto.alpha, observer),
		beta:  p.Resolve("beta", auto.beta, observer),
		mu:    p.Resolve("mu", auto.mu, observer),
		rho:   p.Float("rho"),
	}
	s, err := newSolver(ctx, v, w, g, y, start, set.Rand("dhpe solver"))
	return s, found, err
}

var errOverflow = errors.New("overflow")

// run iterates, and reports the start and every step.
func (s *solver) run(ctx context.Context, iterations int, observer algos.Observer) error {
	const stalled = 0.98 // of the first objective
	first, remedy := 0.0, s.remedy(s.y.meanLength())
	for number := range iterations + 1 {
		observer.Progress("learning codes", number, iterations)
		if number > 0 {
			if err := s.step(ctx); errors.Is(err, errOverflow) {
				return &algos.DivergedError{Term: "Z", Iteration: number}
			} else if err != nil {
				return err
			}
		}
		it, err := s.iteration(number, iterations)
		if err != nil {
			return err
		}
		if number == 0 {
			first = it.Objective
		}
		if number == iterations && s.tags != nil && it.Objective > stalled*first {
			it.Advice = fmt.Sprintf("The objective hardly fell (%.4g to %.4g), so the tags did little to shape the codes. %s", first, it.Objective, remedy)
		}
		if err := algos.Report(ctx, observer, it); err != nil {
			return err
		}
	}
	return nil
}

// remedy says what to change if the objective does not fall from these first weights.
func (w weights) remedy(meanLength float64) string {
	auto := autoWeights(meanLength)
	if w.alpha == auto.alpha && w.beta == auto.beta && w.mu == auto.mu {
		return "Try more iterations or a larger K; the tags may also say little about the images."
	}
	return fmt.Sprintf("Try α near %.2g, β near %.2g and μ near %.2g, which auto gives.", auto.alpha, auto.beta, auto.mu)
}

// autoWeights scales α, β and μ to c̄, the mean length of Y's columns.
func autoWeights(meanLength float64) weights {
	return weights{alpha: 0.00075 / meanLength, beta: 0.75 / meanLength, mu: 0.0075 / meanLength}
}
