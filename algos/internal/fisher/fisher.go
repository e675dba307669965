// Package fisher holds local and marginal Fisher analysis, for features and for
// rows of a kernel alike.
package fisher

import (
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

// Params declares the neighbourhood and the regulariser, with the latter's default.
func Params(beta float64) []algos.Param {
	return []algos.Param{
		shrinkage(beta),
		{Name: "neighbours", Type: algos.Int, Min: 1, Max: 100, Default: 6, Paper: 6,
			Help: "Which nearest neighbour sets the local scale of each image."},
	}
}

func shrinkage(beta float64) algos.Param {
	return algos.Param{Name: "beta", Symbol: "β", Type: algos.Float, Min: 1e-6, Max: 1, Log: true, Default: beta, Paper: beta,
		Help: "Shrinks the within-identity scatter towards a multiple of the identity matrix."}
}

// Problem is a set of labelled rows with a notion of nearness.
type Problem struct {
	X      algos.Matrix
	Labels []int
	// Squared returns the squared distance of two rows, and Reach holds each row's
	// to its k-th nearest neighbour.
	Squared func(i, j int) float64
	Reach   []float64
}

// affinity returns exp(−‖x_i − x_j‖²/(σ_iσ_j)), or zero if either σ is.
func (p Problem) affinity(i, j int) float64 {
	if scale := math.Sqrt(p.Reach[i] * p.Reach[j]); scale > 0 {
		return math.Exp(-p.Squared(i, j) / scale)
	}
	return 0
}

// scatters returns XᵀLap(W)X for the within and the between weights. The latter
// are 1/N except within an identity, so S_b is the total scatter with a correction,
// and no N×N matrix is needed.
func (p Problem) scatters() (within, between linalg.Matrix64) {
	x := linalg.Convert[float64](p.X)
	x = linalg.Centred(x, linalg.ColumnMeans(x))
	lapWithin, lapBetween, n := linalg.New[float64](x.Rows, x.Cols), x.Clone(), float64(x.Rows)
	link := func(dst linalg.Matrix64, i, j int, weight float64) {
		linalg.Axpy(weight, x.Row(i), dst.Row(i))
		linalg.Axpy(-weight, x.Row(j), dst.Row(i))
	}
	for _, rows := range pairs.Groups(p.Labels) {
		size := float64(len(rows))
		for _, i := range rows {
			for _, j := range rows {
				if i != j {
					a := p.affinity(i, j)
					link(lapWithin, i, j, a/size)
					link(lapBetween, i, j, a*(1/n-1/size)-1/n)
				}
			}
		}
	}
	return linalg.MulTN(x, lapWithin), linalg.MulTN(x, lapBetween)
}

// shrink sets S_w = (1 − β)S_w + β·(tr S_w/dim)·I. The between scatter lends its
// scale if the images of each identity coincide.
func shrink(within, between linalg.Matrix64, beta float64) {
	mean := max(linalg.Trace(within), 1e-6*math.Abs(linalg.Trace(between)), 1e-100) / float64(within.Rows)
	linalg.Scale(1-beta, within.Data)
	linalg.AddDiagonal(within, beta*mean)
}

// Solve returns the r leading solutions of S_b·v = θ·S_w·v, with VᵀS_wV = I.
func (p Problem) Solve(beta float64, r int) (algos.Matrix, error) {
	within, between := p.scatters()
	return leading(within, between, beta, r)
}

func leading(within, between linalg.Matrix64, beta float64, r int) (algos.Matrix, error) {
	shrink(within, between, beta)
	eigen, err := linalg.EigenGeneral(between, within, r)
	return linalg.Convert[float32](eigen.Vectors), err
}
