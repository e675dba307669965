// Package cmfh is collective matrix factorisation hashing: one latent matrix V
// reconstructs both the images and their text, and is linear in either.
package cmfh

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/paired"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares collective matrix factorisation hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "cmfh", Title: "Collective matrix factorisation hashing",
		Summary:  "Factors images and tags through one latent matrix, whose signs are the codes.",
		Citation: "Ding, Guo, Zhou and Gao, IEEE TIP 2016",
		Task:     algos.Hashing, Group: algos.GroupCrossModal, Origin: algos.Published, Revision: 2,
		Tune:  []algos.Tunable{{Param: "lambda", Min: 0.02, Max: 0.9}, {Param: "mu", Min: 0.01, Max: 100}, {Param: "gamma", Min: 0.001, Max: 1}},
		Needs: algos.Needs{Tags: true}, EncodesText: true,
		Params: []algos.Param{
			algos.Bits(),
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Min: 0.001, Max: 0.999, Default: 0.1, Help: "The images' share of the reconstruction; the tags have the rest."},
			hashing.Weight("mu", "μ", 0.3, "How closely each view's projection must give the latent matrix."),
			hashing.Weight("gamma", "γ", 0.03, "Ridge on every factor."),
			{Name: "balance", Type: algos.Bool, Default: true, Help: "Scale each view so that its centred rows have a mean squared length of 1."},
			algos.Iterations(25),
		},
		Presets: []algos.Preset{{Name: "published", Help: "The authors' weights, on the views as given. On unit-length rows the codes hardly leave their start.",
			Values: algos.Params{"lambda": 0.5, "mu": 100, "gamma": 0.01, "balance": false}}},
		Objective: []algos.TermInfo{
			{Name: "image", Formula: "λ‖X − VUₓ‖²"}, {Name: "text", Formula: "(1 − λ)‖T − VUₜ‖²"},
			{Name: "projection", Formula: "μ(‖V − XPₓ‖² + ‖V − TPₜ‖²)"}, {Name: "ridge", Formula: "γ(‖U‖² + ‖P‖² + ‖V‖²)"},
		},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			bits := int64(params.Int("bits"))
			return paired.Memory(shape) + 32*bits*bits + 8*bits*int64(shape.Rows) + 48*bits*int64(shape.Cols+shape.Tags)
		},
		Train: train,
	}
}

// view holds one view's part of the solution, in its principal coordinates. Each
// matrix has a row per coordinate and a column per bit.
type view struct {
	pca.Basis
	share       float64         // λ or 1 − λ
	uT, p       linalg.Matrix64 // Uᵀ and P
	mix, latent linalg.Matrix64 // C and XᵀV
}

// solver keeps V = XCₓ + TCₜ as the two C, so an iteration's cost is free of N.
type solver struct {
	image, text view
	cross       linalg.Matrix64 // XᵀT
	gram        linalg.Matrix64 // VᵀV
	mu, gamma   float64
}

func (s *solver) views() []*view { return []*view{&s.image, &s.text} }

// start draws V, and fits the projections to it.
func (s *solver) start(ctx context.Context, set algos.Training, bits int) error {
	v, rng := linalg.New[float32](set.X.Rows, bits), set.Rand("cmfh")
	for i := range v.Data {
		v.Data[i] = rng.Float32()
	}
	s.gram = linalg.ColumnGram(linalg.Convert[float64](v))
	for i, x := range []linalg.Matrix{set.X, set.Tags.Dense()} {
		w := s.views()[i]
		latent, err := pca.Centred{X: x, Mean: w.Mean}.TransposeMul(ctx, v)
		if err != nil {
			return err
		}
		w.latent = linalg.Convert[float64](linalg.MulTN(w.Directions, latent))
	}
	s.fitProjections()
	return nil
}

// inverse returns (A + ridge·I)⁻¹.
func inverse(a linalg.Matrix64, ridge float64) (linalg.Matrix64, error) {
	return linalg.SolveRidge(a, ridge, linalg.Identity[float64](a.Rows))
}

// fitFactors sets U = (VᵀV + (γ/share)I)⁻¹VᵀX.
func (s *solver) fitFactors() error {
	for _, w := range s.views() {
		inverted, err := inverse(s.gram, s.gamma/w.share)
		if err != nil {
			return err
		}
		w.uT = linalg.Mul(w.latent, inverted)
	}
	return nil
}

// fitLatent sets V = Σ X(share·Uᵀ + μP)·(Σ share·UUᵀ + (2μ + γ)I)⁻¹.
func (s *solver) fitLatent() error {
	system := linalg.New[float64](s.gram.Rows, s.gram.Rows)
	for _, w := range s.views() {
		linalg.Axpy(w.share, linalg.ColumnGram(w.uT).Data, system.Data)
	}
	inverted, err := inverse(system, 2*s.mu+s.gamma)
	if err != nil {
		return err
	}
	for _, w := range s.views() {
		target := w.p.Clone()
		linalg.Axpby(w.share, w.uT.Data, s.mu, target.Data)
		w.mix = linalg.Mul(target, inverted)
		w.latent = w.timesScatter(w.mix)
	}
	linalg.Gemm(linalg.Plain, linalg.Plain, 1, s.cross, s.text.mix, 1, s.image.latent)
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, s.cross, s.image.mix, 1, s.text.latent)
	s.gram = linalg.MulTN(s.image.mix, s.image.latent)
	linalg.Gemm(linalg.Transposed, linalg.Plain, 1, s.text.mix, s.text.latent, 1, s.gram)
	return nil
}

// fitProjections sets P = (XᵀX + (γ/μ)I)⁻¹XᵀV.
func (s *solver) fitProjections() {
	for _, w := range s.views() {
		w.p = hashing.ScaleRows(w.latent.Clone(), func(j int) float64 { return 1 / (w.Scatter[j] + s.gamma/s.mu) })
	}
}

// standardise scales the view's coordinates so that its rows have a mean squared
// length of 1, and returns the factor.
func (w *view) standardise(rows int) float64 {
	factor := math.Sqrt(float64(rows) / w.squares())
	w.Directions, w.Scatter = w.Directions.Clone(), slices.Clone(w.Scatter)
	linalg.Scale(float32(factor), w.Directions.Data)
	linalg.Scale(factor*factor, w.Scatter)
	return factor
}

// hash returns the view's hash function sgn(xP).
func (w *view) hash() hashing.Linear {
	return hashing.Linear{Mean: w.Mean, W: paired.Lift(w.Basis, w.p)}
}

// squares returns ‖X‖².
func (w *view) squares() float64 { return w.MeanScatter() * float64(len(w.Scatter)) }

// timesScatter returns XᵀX·M.
func (w *view) timesScatter(m linalg.Matrix64) linalg.Matrix64 {
	return hashing.ScaleRows(m.Clone(), func(j int) float64 { return w.Scatter[j] })
}

// reconstruction returns share·‖X − VU‖².
func (w *view) reconstruction(gram linalg.Matrix64) float64 {
	return w.share * (w.squares() - 2*linalg.Dot(w.latent.Data, w.uT.Data) + linalg.Dot(linalg.ColumnGram(w.uT).Data, gram.Data))
}

func (s *solver) terms() []algos.Term {
	latent := linalg.Trace(s.gram)
	projection, ridge := 0.0, latent
	for _, w := range s.views() {
		projection += latent - 2*linalg.Dot(w.latent.Data, w.p.Data) + linalg.Dot(w.timesScatter(w.p).Data, w.p.Data)
		ridge += linalg.SumSquares(w.uT.Data) + linalg.SumSquares(w.p.Data)
	}
	return []algos.Term{{Name: "image", Value: s.image.reconstruction(s.gram)}, {Name: "text", Value: s.text.reconstruction(s.gram)},
		{Name: "projection", Value: s.mu * projection}, {Name: "ridge", Value: s.gamma * ridge}}
}

// latent returns V.
func (s *solver) latent(ctx context.Context, set algos.Training) (linalg.Matrix, error) {
	v, err := pca.Centred{X: set.X, Mean: s.image.Mean}.Mul(ctx, paired.Lift(s.image.Basis, s.image.mix))
	weights := paired.Lift(s.text.Basis, s.text.mix)
	linalg.Axpy(1, linalg.SparseMul(set.Tags, weights).Data, v.Data)
	return hashing.Subtract(v, linalg.Mul(linalg.Matrix{Rows: 1, Cols: weights.Rows, Data: s.text.Mean}, weights).Data), err
}

func newSolver(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (*solver, error) {
	views, err := paired.Fit(ctx, set, observer)
	if err != nil {
		return nil, err
	}
	lambda := params.Float("lambda")
	s := &solver{image: view{Basis: views.Image, share: lambda}, text: view{Basis: views.Text, share: 1 - lambda},
		cross: views.Cross.Clone(), mu: params.Float("mu"), gamma: params.Float("gamma")}
	if params.Bool("balance") {
		for _, w := range s.views() {
			linalg.Scale(w.standardise(set.X.Rows), s.cross.Data)
		}
	}
	return s, s.start(ctx, set, params.Int("bits"))
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	const tolerance = 0.01
	s, err := newSolver(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	for number, previous := 1, math.Inf(1); ; number++ {
		if err := s.fitFactors(); err != nil {
			return nil, algos.Failed, err
		}
		if err := s.fitLatent(); err != nil {
			return nil, algos.Failed, err
		}
		s.fitProjections()
		it := hashing.Objective(number, params.Int("iterations"), s.terms()...)
		if err := algos.Report(ctx, observer, it); err != nil {
			return nil, algos.Failed, err
		}
		if stop, done := hashing.Ended(it, previous-it.Objective < tolerance); done {
			v, err := s.latent(ctx, set)
			hash := hashing.CrossModal{Function: s.image.hash(), Text: s.text.hash()}
			return hashing.Learned{Model: hash, Rows: linalg.Counting(0, v.Rows), Codes: algos.Pack(v)}, stop, err
		}
		previous = it.Objective
	}
}
