package dhpe

import (
	"math"
	"math/rand/v2"

	"ranklab/internal/linalg"
)

// projector computes Π(C) = √N·PQᵀ for the thin SVD PΣQᵀ of C, which is the Z
// nearest to C with ZᵀZ = N·I. With balance, C is centred first, so that Zᵀ1 = 0.
type projector struct {
	balance bool
	rng     *rand.Rand      // completes P if C lacks rank
	wide    linalg.Matrix64 // C in float64, once that has been needed
	wideZ   linalg.Matrix64
}

// The smallest eigenvalue of CᵀC, relative to C's scale, that each precision resolves.
const (
	float32Floor = 2e-4
	float64Floor = 1e-11
)

// project sets z = Π(c), as C·(CᵀC/N)^(−1/2). It overwrites c.
func (p *projector) project(z, c linalg.Matrix) error {
	removed := 0.0 // what centring takes from ‖C‖²; it leaves rounding errors on that scale
	if p.balance {
		removed = centre(c)
	}
	if p.wide.Rows == 0 {
		eigen, err := linalg.EigenSym(linalg.Convert[float64](linalg.ColumnGram(c)))
		if err != nil {
			return err
		}
		if eigen.Values[c.Cols-1] > float32Floor*(eigen.Values[0]+removed) {
			whitening := linalg.MulNT(whiten(eigen, c.Cols, c.Rows), eigen.Vectors)
			linalg.Gemm(linalg.Plain, linalg.Plain, 1, c, linalg.Convert[float32](whitening), 0, z)
			return nil
		}
		p.wide, p.wideZ = linalg.New[float64](c.Rows, c.Cols), linalg.New[float64](c.Rows, c.Cols)
	}
	convertInto(p.wide, c)
	if err := p.projectWide(removed); err != nil {
		return err
	}
	convertInto(z, p.wideZ)
	return nil
}

// projectWide handles a C that is ill-conditioned or lacks rank.
func (p *projector) projectWide(removed float64) error {
	c := p.wide
	if p.balance {
		centre(c)
	}
	eigen, err := linalg.EigenSym(linalg.ColumnGram(c))
	if err != nil {
		return err
	}
	rank := 0
	for rank < c.Cols && eigen.Values[rank] > float64Floor*(eigen.Values[0]+removed) {
		rank++
	}
	whitening := linalg.MulNT(whiten(eigen, rank, c.Rows), eigen.Vectors)
	linalg.Gemm(linalg.Plain, linalg.Plain, 1, c, whitening, 0, p.wideZ)
	if rank == c.Cols {
		return nil
	}
	return p.complete(linalg.Columns(eigen.Vectors, rank, c.Cols))
}

// complete gives Z the directions of Q that C lacks, from random columns of P that
// are orthogonal to those it has, and to 1.
func (p *projector) complete(missing linalg.Matrix64) error {
	z := p.wideZ
	extra := linalg.Gaussian[float64](z.Rows, missing.Cols, p.rng)
	for range 2 { // the second round removes what rounding left in the first
		if p.balance {
			centre(extra)
		}
		linalg.Gemm(linalg.Plain, linalg.Plain, -1/float64(z.Rows), z, linalg.MulTN(z, extra), 1, extra)
		eigen, err := linalg.EigenSym(linalg.ColumnGram(extra))
		if err != nil {
			return err
		}
		extra = linalg.Mul(extra, whiten(eigen, extra.Cols, z.Rows))
	}
	linalg.Gemm(linalg.Plain, linalg.Transposed, 1, extra, missing, 1, z)
	return nil
}

// whiten returns Q·diag(√(n/λ)) for the first rank eigenpairs, and zeros for the rest.
func whiten(eigen linalg.Eigen, rank, n int) linalg.Matrix64 {
	scales, scaled := make([]float64, len(eigen.Values)), eigen.Vectors.Clone()
	for k, value := range eigen.Values[:rank] {
		scales[k] = math.Sqrt(float64(n) / value)
	}
	scaleColumns(scaled, scales)
	return scaled
}

func scaleColumns[T linalg.Float](m linalg.Dense[T], scales []T) {
	linalg.EachRow(m, func(_ int, row []T) { linalg.MulElements(scales, row) })
}

// centre subtracts the mean row, and returns how much ‖m‖² fell.
func centre[T linalg.Float](m linalg.Dense[T]) float64 {
	mean := linalg.ColumnMeans(m)
	linalg.EachRow(m, func(_ int, row []T) { linalg.Axpy(-1, mean, row) })
	return float64(m.Rows) * linalg.SumSquares(mean)
}

func convertInto[To, From linalg.Float](dst linalg.Dense[To], src linalg.Dense[From]) {
	linalg.EachRow(dst, func(i int, row []To) {
		for j, v := range src.Row(i) {
			row[j] = To(v)
		}
	})
}
