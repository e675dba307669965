package tprl

import (
	"math/rand/v2"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

// offsetPrior shrinks a camera's mean as if it had this many more rows at the mean of all.
const offsetPrior = 4

// scatter describes training rows in the space that a block's anchors span under its kernel.
type scatter struct {
	basis         projection // into that space
	within, total linalg.Matrix64
	freedom       int // rows less identities
}

// newScatter takes the kernel values of all training rows, and the places of the anchors
// among them.
func newScatter(values algos.Matrix, anchors, labels, cameras []int, v views) (scatter, error) {
	const jitter = 1e-3
	m, among := len(anchors), linalg.Convert[float64](linalg.Gather(values, anchors))
	linalg.AddDiagonal(among, jitter*max(linalg.Trace(among)/float64(m), 1e-6))
	factor, err := linalg.NewCholesky(among)
	if err != nil {
		return scatter{}, err
	}
	w := linalg.Transpose(linalg.Convert[float32](factor.SolveLower(linalg.Identity[float64](m))))
	x := linalg.Mul(values, w)
	offsets := removeOffsets(x, cameras, v)
	identities := pairs.Groups(labels)
	s := scatter{basis: projection{w, offsets}, total: linalg.Convert[float64](linalg.ColumnGram(x)), freedom: max(1, x.Rows-len(identities))}
	s.within = linalg.Convert[float64](linalg.ColumnGram(pairs.Deviations(x, identities)))
	return s, nil
}

// removeOffsets subtracts from each row the mean of its camera, and returns those means.
func removeOffsets(x algos.Matrix, cameras []int, v views) algos.Matrix {
	all, offsets := linalg.ColumnMeans(x), algos.NewMatrix(len(v.Known)+1, x.Cols)
	counts := make([]float32, offsets.Rows)
	for i := range x.Rows {
		if place := v.place(cameras, i); place < len(v.Known) {
			linalg.Axpy(1, x.Row(i), offsets.Row(place))
			counts[place]++
		}
	}
	for place, n := range counts {
		linalg.Axpby(offsetPrior/(n+offsetPrior), all, 1/(n+offsetPrior), offsets.Row(place))
	}
	linalg.EachRow(x, func(i int, row []float32) { linalg.Axpy(-1, offsets.Row(v.place(cameras, i)), row) })
	return offsets
}

// whitening asks for the leading directions after whitening within identities.
type whitening struct {
	// ridge is a multiple of a row's mean squared distance from its identity, so it
	// counts for less as the rows grow many.
	ridge      float64
	directions int
}

// whiten returns the projection on the leading solutions of S_total·v = θ·(S_within +
// ridge)·v. Only their span matters, and a few rounds of subspace iteration find it.
// No column depends on a later one, so the first k serve as the leading k.
func (s scatter) whiten(w whitening, rng *rand.Rand) (projection, error) {
	const rounds = 3
	m, ridged := s.total.Rows, s.within.Clone()
	spread := max(linalg.Trace(s.within), 1e-6*linalg.Trace(s.total), 1e-12)
	linalg.AddDiagonal(ridged, spread*max(w.ridge/float64(s.freedom), 1e-6))
	factor, err := linalg.NewCholesky(ridged)
	if err != nil {
		return projection{}, err
	}
	axes := factor.SolveUpper(linalg.Gaussian[float64](m, min(w.directions, m-1), rng))
	for range rounds {
		whitened := factor.SolveLower(linalg.Mul(s.total, axes))
		gram := linalg.ColumnGram(whitened)
		linalg.AddDiagonal(gram, max(1e-13*linalg.Trace(gram), 1e-100)) // columns past the rank come out near zero
		lengths, err := linalg.NewCholesky(gram)
		if err != nil {
			return projection{}, err
		}
		axes = factor.SolveUpper(linalg.Transpose(lengths.SolveLower(linalg.Transpose(whitened))))
	}
	return s.basis.then(linalg.Convert[float32](axes)), nil
}
