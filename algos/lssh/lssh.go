// Package lssh is latent semantic sparse hashing: images get sparse codes S, text
// gets latent topics A, and a linear map R joins the two. The bits are sgn(SR).
package lssh

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("lssh", model{}) }

// Method declares latent semantic sparse hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "lssh", Title: "Latent semantic sparse hashing",
		Summary:  "Codes images sparsely, factors their tags into topics, and maps the one onto the other.",
		Citation: "Zhou, Ding and Guo, SIGIR 2014",
		Task:     algos.Hashing, Group: algos.GroupCrossModal, Origin: algos.Published, Revision: 2,
		Tune:  []algos.Tunable{{Param: "mu", Min: 0.05, Max: 5}, {Param: "gamma", Min: 0.1, Max: 10}, {Param: "rho", Min: 0.02, Max: 0.6}},
		Needs: algos.Needs{Tags: true}, EncodesText: true,
		Params: []algos.Param{
			algos.Bits(),
			{Name: "mu", Symbol: "μ", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 0.5, Help: "Weight of reconstructing the tags."},
			{Name: "gamma", Symbol: "γ", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 1, Help: "Weight of the link between sparse codes and topics."},
			{Name: "rho", Symbol: "ρ", Type: algos.Float, Min: 0, Max: 0.99, Default: 0.2,
				Help: "Weight of sparsity, as a share of the weight at which a row's code is all zero."},
			{Name: "atoms", Symbol: "M", Type: algos.Int, Min: 2, Max: 8192, Log: true, Default: 512, Help: "Size of the image dictionary."},
			{Name: "steps", Type: algos.Int, Min: 1, Max: 200, Log: true, Default: 15, Help: "Lasso steps in an iteration."},
			{Name: "warm", Type: algos.Bool, Default: true, Help: "Whether each row's lasso goes on from its last code, rather than from zero."},
			algos.Iterations(20), hashing.Samples(10000),
		},
		Presets: []algos.Preset{
			{Name: "cold", Help: "Solve every lasso from zero, at twice the cost.", Values: algos.Params{"steps": coldSteps, "warm": false}},
		},
		Objective: []algos.TermInfo{
			{Name: "image", Formula: "‖X − SD‖²"}, {Name: "text", Formula: "μ‖T − AU‖²"},
			{Name: "link", Formula: "γ‖A − SR‖²"}, {Name: "sparsity", Formula: "2Σ ρᵢ‖Sᵢ‖₁"},
		},
		Check: hashing.CheckPrincipal,
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			n, m, bits := int64(min(shape.Rows, params.Int("samples"))), int64(params.Int("atoms")), int64(params.Int("bits"))
			return pca.Memory(shape, int(bits)) + 4*n*(m+int64(shape.Tags)+4*bits) + 16*m*m
		},
		Train: train,
	}
}

type model struct {
	Mean       []float32
	Directions linalg.Matrix
	Lasso      lasso
	R          linalg.Matrix
}

func (m model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return hashing.Encode(ctx, m, rows)
}

func (m model) Project(_ context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return hashing.Centre(x, m.Mean, func(centred linalg.Matrix) linalg.Matrix {
		x, s := linalg.Mul(centred, m.Directions), linalg.New[float32](centred.Rows, m.R.Rows)
		linalg.NormalizeRows(x)
		m.Lasso.improve(x, s, coldSteps)
		return linalg.Mul(s, m.R)
	})
}

func (model) Distance() algos.Distance { return hashing.Hamming() }

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	observer.Progress("principal directions", 0, 0)
	basis, scores, err := pca.Scores(ctx, set.Rows, params.Int("bits"))
	if err != nil {
		return nil, algos.Failed, err
	}
	rows := hashing.Sample(set, params.Int("samples"))
	x, text := linalg.Gather(scores, rows), linalg.GatherSparse(set.Tags, rows).Dense()
	linalg.NormalizeRows(x)
	textMean := linalg.ColumnMeans(text)
	linalg.NormalizeRows(hashing.Subtract(text, textMean))
	s := newSolver(x, text, params, set.Rand("lssh"))
	observer.Progress("sparse codes", 0, 0)
	if _, err := s.code(ctx, s.x, s.d, coldSteps); err != nil {
		return nil, algos.Failed, err
	}
	s.sr = linalg.Mul(s.s, s.r)
	for number, total := 1, params.Int("iterations"); number <= total; number++ {
		terms, err := s.step(ctx, params.Int("steps"))
		if err != nil {
			return nil, algos.Failed, err
		}
		it := hashing.Objective(number, total, terms...)
		it.Snapshot = func() (algos.Matrix, []int) { return hashing.Signs(s.sr), rows }
		if err := algos.Report(ctx, observer, it); err != nil {
			return nil, algos.Failed, err
		}
	}
	encoder, err := newLasso(s.d, s.rho, s.rng)
	if err != nil {
		return nil, algos.Failed, err
	}
	// A text's topics are those of the A step without its image term. Its length changes no sign.
	topics, err := linalg.SolveRidge(linalg.RowGram(s.u), s.gamma/s.mu, s.u)
	hash := hashing.CrossModal{Function: model{basis.Mean, basis.Directions, encoder, s.r}, Text: hashing.Linear{Mean: textMean, W: linalg.Transpose(topics)}}
	return hashing.Learned{Model: hash, Rows: rows, Codes: algos.Pack(s.sr)}, algos.IterationLimit, err
}
