package dhpe

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

type weights struct{ alpha, beta, mu, rho float64 }

// solver minimises Σ_j‖Y_j − (ZU)_j‖ + α·tr(ZᵀΩZ) over balanced, uncorrelated
// binary codes by the augmented Lagrangian method. Z carries the orthogonality
// and B the signs, and the penalty μ draws them together.
type solver struct {
	variant
	weights
	graph     *graph
	y         *targets
	tags      *tagTerm // nil without a tag term
	projector projector

	z, b       linalg.Matrix
	multiplier linalg.Matrix // E_z/μ, which stays finite however far μ grows
	c          linalg.Matrix // the argument of Π, and scratch
	byExemplar linalg.Matrix // K×l scratch
	codes      linalg.Matrix // B, unless that is relaxed

	roughness   float64 // tr(BᵀΩB) at the codes
	codeGap     float64 // ‖Z − B‖
	tagResidual float64 // ‖Y − ZU − A‖
}

func newSolver(ctx context.Context, v variant, w weights, g *graph, y *targets, start linalg.Matrix, rng *rand.Rand) (*solver, error) {
	like := func() linalg.Matrix { return linalg.New[float32](start.Rows, start.Cols) }
	s := &solver{
		variant: v, weights: w, graph: g, y: y, projector: projector{balance: !v.unbalanced, rng: rng},
		z: start.Clone(), b: like(), multiplier: like(), c: like(),
		byExemplar: linalg.New[float32](g.v.Cols, start.Cols),
	}
	if s.codes = s.b; v.relaxed {
		s.codes = like()
	}
	s.threshold()
	s.codeGap = math.Sqrt(max(0, 2*float64(len(s.z.Data))-2*linalg.Dot64(s.z.Data, s.codes.Data)))
	if v.noTags || len(y.tags) == 0 {
		return s, nil
	}
	kept := shrinkL21(w.beta)
	if v.frobenius {
		kept = shrinkFrobenius(w.beta, y.meanLength())
	}
	var err error
	s.tags, err = newTagTerm(ctx, y, s.z, kept)
	return s, err
}

// eachSpan adds up do over the entries of the N×l matrices, in spans that fit the cache.
func (s *solver) eachSpan(do func(span func(linalg.Matrix) []float32) float64) float64 {
	return parallel.Sum(len(s.z.Data), 1<<14, func(from, to int) float64 {
		return do(func(m linalg.Matrix) []float32 { return m.Data[from:to] })
	})
}

// step is one iteration: A, U, B, Z, and then the multipliers and μ.
func (s *solver) step(ctx context.Context) error {
	s.updateB()
	if err := s.updateZ(ctx); err != nil {
		return err
	}
	if s.tags != nil {
		var err error
		if s.tagResidual, err = s.tags.ascend(ctx, s.z); err != nil {
			return err
		}
	}
	s.codeGap = math.Sqrt(s.eachSpan(func(span func(linalg.Matrix) []float32) float64 {
		gap := span(s.c)
		copy(gap, span(s.z))
		linalg.Axpy(-1, span(s.b), gap)
		linalg.Axpby(float32(1/s.rho), gap, float32(1/s.rho), span(s.multiplier))
		return linalg.SumSquares(gap)
	}))
	s.mu *= s.rho
	if s.relaxed {
		s.threshold()
	}
	return nil
}

// updateB sets B = sgn(Z + E_z/μ − (α/μ)ΩZ).
func (s *solver) updateB() {
	s.graph.smooth(s.b, s.z, s.byExemplar)
	ratio := float32(s.alpha / s.mu)
	s.eachSpan(func(span func(linalg.Matrix) []float32) float64 {
		b := span(s.b)
		linalg.Axpby(1-ratio, span(s.z), ratio, b)
		linalg.Axpy(1, span(s.multiplier), b)
		if !s.relaxed {
			linalg.Sign(b, b)
		}
		return 0
	})
}

// updateZ sets Z = Π(B − E_z/μ − (α/μ)ΩB + (β/μ)RUᵀ). Π ignores scale, so the sum
// is divided by its largest weight, which keeps CᵀC within float32.
func (s *solver) updateZ(ctx context.Context) error {
	s.graph.smooth(s.c, s.b, s.byExemplar)
	scale := 1 / max(1, s.alpha/s.mu, s.beta/s.mu)
	if s.tags == nil {
		scale = 1 / max(1, s.alpha/s.mu)
	}
	ratio := scale * s.alpha / s.mu
	s.roughness = s.eachSpan(func(span func(linalg.Matrix) []float32) float64 {
		b, c := span(s.b), span(s.c)
		roughness := float64(len(b)) - linalg.Dot64(b, c)
		linalg.Axpby(float32(scale-ratio), b, float32(ratio), c)
		linalg.Axpy(float32(-scale), span(s.multiplier), c)
		return roughness
	})
	if s.tags != nil {
		s.tags.pull(s.z, float32(scale*s.beta/s.mu), s.c)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if linalg.FirstNonFinite(s.c) >= 0 {
		return errOverflow
	}
	return s.projector.project(s.z, s.c)
}

// threshold takes the codes from the signs of Z, whose mean is zero if it is balanced.
func (s *solver) threshold() {
	linalg.Sign(s.z.Data, s.codes.Data)
	s.graph.smooth(s.c, s.codes, s.byExemplar)
	s.roughness = float64(len(s.c.Data)) - linalg.Dot64(s.codes.Data, s.c.Data)
}

// iteration reports the objective at the binary codes, with U fitted to them.
func (s *solver) iteration(number, total int) (algos.Iteration, error) {
	terms := []algos.Term{{Name: graphTermName, Value: s.alpha * max(0, s.roughness)}}
	stats := []algos.Term{{Name: "‖Z − B‖", Value: s.codeGap}}
	if !s.noTags {
		errors, err := s.y.errors(s.codes, s.byExemplar)
		if err != nil {
			return algos.Iteration{}, err
		}
		loss := sum(errors)
		if s.frobenius {
			loss = linalg.SumSquares(errors) / (2 * s.y.meanLength())
		}
		terms = slices.Insert(terms, 0, algos.Term{Name: tagTermName, Value: loss})
		stats = append(stats, algos.Term{Name: "‖Y − ZU − A‖", Value: s.tagResidual})
	}
	it := hashing.Objective(number, total, terms...)
	it.Stats = stats
	it.Snapshot = func() (algos.Matrix, []int) { return s.codes.Clone(), slices.Clone(s.graph.rows) }
	return it, nil
}
