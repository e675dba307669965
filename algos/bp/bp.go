// Package bp hashes with learned bilinear projections: a row is folded into a
// d₁×d₂ matrix X, and its code is sgn(R₁ᵀXR₂).
package bp

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

func init() { algos.RegisterModel("bp", model{}) }

// Method declares bilinear projections.
func Method() algos.Method {
	return algos.Method{
		Name: "bp", Title: "Bilinear projections",
		Summary:  "Folds each row into a matrix and learns a small rotation for either side of it.",
		Citation: "Gong, Kumar, Rowley and Lazebnik, CVPR 2013",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Tune:      []algos.Tunable{{Param: "iterations", Min: 1, Max: 30}, {Param: "samples", Min: 1000, Max: 20000}},
		Params:    []algos.Param{algos.Bits(), algos.Iterations(5), hashing.Samples(5000)},
		Objective: []algos.TermInfo{{Name: "agreement", Formula: "−Σ tr(BᵢᵀR₁ᵀXᵢR₂)"}},
		Check:     hashing.CheckFeatures,
		Memory:    hashing.SampleMemory(3),
		Train:     train,
	}
}

// factors returns the closest pair a ≤ b whose product is n.
func factors(n int) (a, b int) {
	for a = int(math.Sqrt(float64(n))); n%a != 0; {
		a--
	}
	return a, n / a
}

// shape returns the d₁×d₂ that rows of that width are folded into for c₁×c₂ bits:
// its closest factors, or if those are lopsided or too small, a padded square.
func shape(width, c1, c2 int) (d1, d2 int) {
	if d1, d2 = factors(width); d2 <= 4*d1 && c1 <= d1 && c2 <= d2 {
		return d1, d2
	}
	d2 = max(c2, int(math.Ceil(math.Sqrt(float64(width)))))
	return max(c1, (width+d2-1)/d2), d2
}

type model struct {
	Mean   []float32
	R1, R2 linalg.Matrix
}

// fold returns the matrices Xᵢᵀ, stacked. Each Xᵢ is filled column by column.
func (m model) fold(x linalg.Matrix) linalg.Matrix {
	size := m.R1.Rows * m.R2.Rows
	if x.Cols < size {
		padded := linalg.New[float32](x.Rows, size)
		linalg.EachRow(x, func(i int, row []float32) { copy(padded.Row(i), row) })
		x = padded
	}
	return linalg.Matrix{Rows: x.Rows * m.R2.Rows, Cols: m.R1.Rows, Data: x.Data}
}

// transposeEach transposes each of the stacked matrices of that height.
func transposeEach(stack linalg.Matrix, height int) linalg.Matrix {
	count, size := stack.Rows/height, height*stack.Cols
	out := linalg.New[float32](count*stack.Cols, height)
	parallel.Chunks(count, 128, func(from, to int) {
		for i := from; i < to; i++ {
			transposed := out.Data[i*size:]
			for r := range height {
				for c, v := range stack.Row(i*height + r) {
					transposed[c*height+r] = v
				}
			}
		}
	})
	return out
}

// left returns the matrices R₁ᵀXᵢ, stacked.
func (m model) left(folded linalg.Matrix) linalg.Matrix {
	return transposeEach(linalg.Mul(folded, m.R1), m.R2.Rows)
}

// unfold reads each of the stacked c₁×c₂ matrices column by column into a row.
func (m model) unfold(stack linalg.Matrix) linalg.Matrix {
	return linalg.Matrix{Rows: stack.Rows / m.R1.Cols, Cols: m.R1.Cols * m.R2.Cols, Data: transposeEach(stack, m.R1.Cols).Data}
}

func (m model) project(x linalg.Matrix) linalg.Matrix {
	return m.unfold(linalg.Mul(m.left(m.fold(x)), m.R2))
}

func (m model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return hashing.Encode(ctx, m, rows)
}

func (m model) Project(_ context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return hashing.Centre(x, m.Mean, m.project)
}

func (model) Distance() algos.Distance { return hashing.Hamming() }

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	rows, rng := hashing.Sample(set, params.Int("samples")), set.Rand("bp rotations")
	x, mean := hashing.UnitRows(set.X, rows)
	c1, c2 := factors(params.Int("bits"))
	d1, d2 := shape(x.Cols, c1, c2)
	r1, err := linalg.Polar(linalg.Gaussian[float32](d1, c1, rng))
	if err != nil {
		return nil, algos.Failed, err
	}
	m := model{Mean: mean, R1: r1}
	if m.R2, err = linalg.Polar(linalg.Gaussian[float32](d2, c2, rng)); err != nil {
		return nil, algos.Failed, err
	}
	folded := m.fold(x)
	for number := 0; ; number++ {
		left := m.left(folded)
		projected := linalg.Mul(left, m.R2)
		b := hashing.Signs(projected)
		it := hashing.Objective(number, params.Int("iterations"), algos.Term{Name: "agreement", Value: -linalg.Dot64(b.Data, projected.Data)})
		it.Snapshot = func() (algos.Matrix, []int) { return m.unfold(b), rows }
		if err := algos.Report(ctx, observer, it); err != nil {
			return nil, algos.Failed, err
		}
		if number == it.Total {
			return m, algos.IterationLimit, nil
		}
		if m.R2, err = linalg.Polar(linalg.MulTN(left, b)); err != nil {
			return nil, algos.Failed, err
		}
		if m.R1, err = linalg.Polar(linalg.MulTN(folded, transposeEach(linalg.MulNT(b, m.R2), c1))); err != nil {
			return nil, algos.Failed, err
		}
	}
}
