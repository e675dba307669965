// Package ksh is supervised hashing with kernels: the inner products of the codes
// B = sgn(KA) imitate L·S, where S is +1 for rows that share a label and −1 for the
// others. Bits are learned one at a time, each on what the earlier ones leave.
package ksh

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/gaussian"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/lanczos"
	"ranklab/internal/linalg"
)

// Method declares supervised hashing with kernels.
func Method() algos.Method {
	return algos.Method{
		Name: "ksh", Title: "Supervised hashing with kernels",
		Summary:  "Learns kernel bits one by one so that codes agree where rows share a label, and differ elsewhere.",
		Citation: "Liu, Wang, Ji, Jiang and Chang, CVPR 2012",
		Task:     algos.Hashing, Group: algos.GroupSupervised, Origin: algos.Published, Revision: 1,
		Needs: algos.Needs{Labels: true},
		Params: []algos.Param{
			algos.Bits(), gaussian.Bases(300), gaussian.Width(2), hashing.Samples(2000),
			{Name: "steps", Type: algos.Int, Min: 0, Max: 10000, Log: true, Default: 500, Help: "The most gradient steps for each bit."},
		},
		Tune:      []algos.Tunable{{Param: "width", Min: 0.2, Max: 8}, {Param: "bases", Min: 100, Max: 1000}},
		Objective: []algos.TermInfo{{Name: "residual", Formula: "‖L·S − BBᵀ‖²/(nL)²"}},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			rows, m := int64(shape.Rows), int64(min(params.Int("bases"), shape.Rows))
			n := min(rows, int64(params.Int("samples")))
			return 4*rows*m + 32*m*(n+m) + 4*m*int64(shape.Cols) + 8*int64(params.Int("bits"))*(n+m)
		},
		Train: train,
	}
}

// labelled returns at most n random rows that have a label.
func labelled(set algos.Training, y linalg.Sparse, n int) []int {
	rows := slices.DeleteFunc(set.Rand("sample").Perm(y.Rows), func(i int) bool { return y.Start[i] == y.Start[i+1] })
	return rows[:min(n, len(rows))]
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	observer.Progress("kernel features", 0, 0)
	kernel, all, err := gaussian.Fit(ctx, set, hashing.Capped(params, "bases", set.X.Rows, observer), params.Float("width"))
	if err != nil {
		return nil, algos.Failed, err
	}
	kernel.Offset = linalg.ColumnMeans(all)
	y, bits, rng := set.Classes(), params.Int("bits"), set.Rand("ksh")
	rows := labelled(set, y, params.Int("samples"))
	k := linalg.Convert[float64](hashing.Subtract(linalg.Gather(all, rows), kernel.Offset))
	factor, white, err := gaussian.Whiten(k)
	if err != nil {
		return nil, algos.Failed, err
	}
	e, n := newResidual(linalg.GatherSparse(y, rows), bits), float64(len(rows))
	reduced, weights, left := e.between(white), linalg.New[float64](bits, k.Cols), 1.0
	for bit := range bits {
		_, top, err := lanczos.Top(reduced, rng)
		if err != nil {
			return nil, algos.Failed, err
		}
		start := factor.SolveUpper(linalg.Matrix64{Rows: k.Cols, Cols: 1, Data: top}).Data
		if length := linalg.SumSquares(times(k, start)); length > 0 {
			linalg.Scale(math.Sqrt(n/length), start)
		}
		a, b, explained := e.better(k, start, e.descend(ctx, k, start, params.Int("steps")))
		copy(weights.Row(bit), a)
		e.remove(b)
		v := linalg.Matrix64{Rows: 1, Cols: k.Cols, Data: transposeTimes(white, b)}
		linalg.Gemm(linalg.Transposed, linalg.Plain, -1, v, v, 1, reduced)
		left += (n*n - 2*explained) / (n * n * float64(bits*bits)) // ‖E − bbᵀ‖² = ‖E‖² − 2bᵀEb + n²
		it := hashing.Objective(bit+1, bits, algos.Term{Name: "residual", Value: left})
		it.Snapshot = func() (algos.Matrix, []int) { return linalg.Convert[float32](linalg.Transpose(e.bits)), rows }
		if err := algos.Report(ctx, observer, it); err != nil {
			return nil, algos.Failed, err
		}
	}
	return gaussian.Hash{Kernel: kernel, W: linalg.Convert[float32](linalg.Transpose(weights))}, algos.IterationLimit, nil
}
