// Package sp hashes with sparse projections: a dense orthonormal W̄ is fitted to
// the codes as in ITQ, while being drawn towards its own largest entries, W.
package sp

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("sp", model{}) }

// Method declares sparse projections.
func Method() algos.Method {
	return algos.Method{
		Name: "sp", Title: "Sparse projections",
		Summary:  "Learns a nearly orthogonal projection in which most entries are zero.",
		Citation: "Xia, He, Kohli and Sun, CVPR 2015",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Tune: []algos.Tunable{{Param: "beta", Min: 0.01, Max: 100}, {Param: "density", Min: 0.01, Max: 1}},
		Params: []algos.Param{
			algos.Bits(),
			hashing.OptionalWeight("beta", "β", 1, "How strongly the dense projection is drawn towards the sparse one."),
			{Name: "density", Type: algos.Float, Min: 0.001, Max: 1, Log: true, Default: 0.1, Help: "Share of the projection's entries that are not zero."},
			algos.Iterations(50),
		},
		Objective: []algos.TermInfo{{Name: "quantisation", Formula: "‖XW̄ − B‖²"}, {Name: "sparsity", Formula: "β‖XW̄ − XW‖²"}},
		Check: func(shape algos.Shape, params algos.Params) error {
			if params.Int("bits") >= shape.Cols {
				return nil
			}
			return hashing.CheckPrincipal(shape, params)
		},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return pca.Memory(shape, params.Int("bits")) + 16*int64(shape.Cols)*int64(params.Int("bits"))
		},
		Train: train,
	}
}

type model struct {
	Mean []float32
	WT   linalg.Sparse // a row per bit
}

func (m model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return hashing.Encode(ctx, m, rows)
}

func (m model) Project(_ context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	return hashing.Centre(x, m.Mean, func(x linalg.Matrix) linalg.Matrix {
		return linalg.Transpose(linalg.SparseMul(m.WT, linalg.Transpose(x)))
	})
}

func (model) Distance() algos.Distance { return hashing.Hamming() }

// largest returns the n entries of m with the largest magnitude. The bits of a
// magnitude order as it does, so a histogram of their top half finds the cut.
func largest(m linalg.Matrix, n int) linalg.Sparse {
	magnitude := func(v float32) uint32 { return math.Float32bits(v) &^ (1 << 31) }
	counts := make([]int, 1<<15)
	for _, v := range m.Data {
		counts[magnitude(v)>>16]++
	}
	bin, wanted := len(counts)-1, n
	for ; counts[bin] < wanted; bin-- {
		wanted -= counts[bin]
	}
	border := make([]uint32, 0, counts[bin])
	for _, v := range m.Data {
		if magnitude(v)>>16 == uint32(bin) {
			border = append(border, magnitude(v))
		}
	}
	slices.Sort(border)
	border = border[len(border)-wanted:]
	cut := border[0]
	ties, _ := slices.BinarySearch(border, cut+1)
	s := linalg.Sparse{Rows: m.Rows, Cols: m.Cols, Start: make([]int, m.Rows+1), Index: make([]int32, 0, n), Value: make([]float32, 0, n)}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if size := magnitude(v); size < cut || size == cut && ties == 0 {
				continue
			} else if size == cut {
				ties--
			}
			s.Index, s.Value = append(s.Index, int32(j)), append(s.Value, v)
		}
		s.Start[i+1] = len(s.Index)
	}
	return s
}

// squaresOf returns the function that gives ‖XW‖² for the centred rows X, by the
// cheaper of X itself and XᵀX.
func squaresOf(ctx context.Context, rows algos.Rows, mean []float32) (func(wT linalg.Sparse) float64, error) {
	if data := (pca.Centred{X: rows.X, Mean: mean}); data.Wide() {
		xT := linalg.Transpose(data.Block(0, rows.X.Rows))
		return func(wT linalg.Sparse) float64 { return linalg.SumSquares(linalg.SparseMul(wT, xT).Data) }, nil
	}
	exact, err := pca.Gram(ctx, rows)
	gram := linalg.Convert[float32](exact)
	return func(wT linalg.Sparse) float64 { return linalg.Dot64(linalg.SparseMul(wT, gram).Data, wT.Dense().Data) }, err
}

// train keeps W̄ = PR for the principal directions P. With V = XP, the product
// VᵀX is diag(scatter)·Pᵀ, so only the codes need a pass over the rows.
func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	bits, beta := params.Int("bits"), params.Float("beta")
	observer.Progress("principal directions", 0, 0)
	basis, v, err := pca.Scores(ctx, set.Rows, bits)
	if err != nil {
		return nil, algos.Failed, err
	}
	squares, err := squaresOf(ctx, set.Rows, basis.Mean)
	if err != nil {
		return nil, algos.Failed, err
	}
	pull := func(pw linalg.Matrix) linalg.Matrix {
		return hashing.ScaleRows(pw, func(j int) float64 { return basis.Scatter[j] })
	}
	start := hashing.Hyperplanes(set, bits)
	projected, err := pca.Centred{X: set.X, Mean: basis.Mean}.Mul(ctx, start)
	if err != nil {
		return nil, algos.Failed, err
	}
	vb, vxw := linalg.MulTN(v, hashing.Signs(projected)), pull(linalg.MulTN(basis.Directions, start))
	quantiser, vv := hashing.NewQuantiser(v, bits), linalg.SumSquares(v.Data)
	kept := int(math.Ceil(params.Float("density") * float64(bits*set.X.Cols)))
	for number := 1; ; number++ {
		linalg.Axpy(float32(beta), vxw.Data, vb.Data)
		r, err := linalg.Polar(vb)
		if err != nil {
			return nil, algos.Failed, err
		}
		wT := largest(linalg.MulNT(linalg.Transpose(r), basis.Directions), kept)
		if vb, err = quantiser.Update(ctx, r); err != nil {
			return nil, algos.Failed, err
		}
		vxw = pull(linalg.Transpose(linalg.SparseMul(wT, basis.Directions)))
		it := hashing.Objective(number, params.Int("iterations"),
			algos.Term{Name: "quantisation", Value: float64(v.Rows*bits) + vv - 2*linalg.Dot64(r.Data, vb.Data)},
			algos.Term{Name: "sparsity", Value: beta * max(0, vv-2*linalg.Dot64(r.Data, vxw.Data)+squares(wT))})
		if err := algos.Report(ctx, observer, quantiser.Describe(it, nil)); err != nil {
			return nil, algos.Failed, err
		}
		if number == it.Total {
			return model{basis.Mean, wT}, algos.IterationLimit, nil
		}
	}
}
