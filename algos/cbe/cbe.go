// Package cbe is circulant binary embedding in its optimised form: the
// projection is a circulant matrix R, learned one frequency at a time.
//
// Only the first L outputs of R become bits, so a product with those L rows takes
// the place of three Fourier transforms per sample and iteration. Rows are padded
// with zeros to a power of two.
package cbe

import (
	"context"
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// Method declares circulant binary embedding.
func Method() algos.Method {
	return algos.Method{
		Name: "cbe", Title: "Circulant binary embedding",
		Summary:  "Learns a circulant projection, frequency by frequency, after random sign flips.",
		Citation: "Yu, Kumar, Gong and Chang, ICML 2014",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 2,
		Tune: []algos.Tunable{{Param: "lambda", Min: 0.01, Max: 100}, {Param: "iterations", Min: 1, Max: 10}},
		Params: []algos.Param{
			algos.Bits(),
			hashing.Weight("lambda", "λ", 1, "How strongly the projection is held to be orthogonal."),
			algos.Iterations(1), hashing.Samples(5000),
		},
		Presets: []algos.Preset{{Name: "published", Help: "Ten iterations, which lower the objective further but make the bits of a short code alike.",
			Values: algos.Params{"iterations": 10}}},
		Objective: []algos.TermInfo{{Name: "quantisation", Formula: "‖B − XRᵀ‖²"}, {Name: "orthogonality", Formula: "λ‖RRᵀ − I‖²"}},
		Check:     hashing.CheckFeatures,
		Memory:    hashing.SampleMemory(3),
		Train:     train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	const tolerance = 0.1
	length, rows, rng := params.Int("bits"), hashing.Sample(set, params.Int("samples")), set.Rand("cbe")
	x, mean := hashing.UnitRows(set.X, rows)
	flips := hashing.Signs(linalg.Gaussian[float32](1, x.Cols, rng)).Data
	linalg.EachRow(x, func(_ int, row []float32) { linalg.MulElements(flips, row) })
	observer.Progress("spectrum", 0, 0)
	c, err := newCirculant(ctx, x, params.Float("lambda"))
	if err != nil {
		return nil, algos.Failed, err
	}
	c.rho = c.fft.Coefficients(nil, linalg.Gaussian[float64](1, c.size, rng).Data)
	quantiser, previous := hashing.NewQuantiser(x, length), math.Inf(1)
	for number := 0; ; number++ {
		w := c.projection(x.Cols, length)
		cross, err := quantiser.Update(ctx, w)
		if err != nil {
			return nil, algos.Failed, err
		}
		squares, penalty := c.sums()
		it := hashing.Objective(number, params.Int("iterations"),
			algos.Term{Name: "quantisation", Value: float64(x.Rows*length) - 2*linalg.Dot64(cross.Data, w.Data) + squares},
			algos.Term{Name: "orthogonality", Value: penalty})
		if err := algos.Report(ctx, observer, quantiser.Describe(it, rows)); err != nil {
			return nil, algos.Failed, err
		}
		if stop, done := hashing.Ended(it, previous-it.Objective <= tolerance); done {
			return hashing.Linear{Mean: mean, W: hashing.ScaleRows(w, func(k int) float64 { return float64(flips[k]) })}, stop, nil
		}
		previous = it.Objective
		c.fit(cross)
	}
}

// circulant is R, with R_jk = r_((j − k) mod size), held as the transform ρ of r.
// Since r is real, the frequencies up to size/2 give the rest.
type circulant struct {
	size   int
	fft    *fourier.FFT
	lambda float64
	power  []float64 // Σᵢ|x̂ᵢₖ|²/size
	rho    []complex128
}

func newCirculant(ctx context.Context, x linalg.Matrix, lambda float64) (*circulant, error) {
	const block = 256
	size := max(2, 1<<bits.Len(uint(x.Cols-1)))
	c := &circulant{size: size, fft: fourier.NewFFT(size), lambda: lambda, power: make([]float64, size/2+1)}
	parts := linalg.New[float64]((x.Rows+block-1)/block, len(c.power))
	err := parallel.Blocks(ctx, x.Rows, block, func(from, to int) {
		fft, padded, spectrum := fourier.NewFFT(size), make([]float64, size), make([]complex128, len(c.power))
		part := parts.Row(from / block)
		for i := from; i < to; i++ {
			for j, v := range x.Row(i) {
				padded[j] = float64(v)
			}
			for k, v := range fft.Coefficients(spectrum, padded) {
				part[k] += real(v)*real(v) + imag(v)*imag(v)
			}
		}
	})
	for i := range parts.Rows {
		linalg.Axpy(1/float64(size), parts.Row(i), c.power)
	}
	return c, err
}

// projection returns the top left width×length corner of Rᵀ.
func (c *circulant) projection(width, length int) linalg.Matrix {
	r, w := c.fft.Sequence(nil, c.rho), linalg.New[float32](width, length)
	linalg.Scale(1/float64(c.size), r)
	linalg.EachRow(w, func(k int, row []float32) {
		for j := range row {
			row[j] = float32(r[(j-k)&(c.size-1)])
		}
	})
	return w
}

// sums returns ‖XRᵀ‖² and λ‖RRᵀ − I‖².
func (c *circulant) sums() (squares, penalty float64) {
	for k, v := range c.rho {
		copies := 2.0
		if k == 0 || k == c.size/2 {
			copies = 1
		}
		gain := real(v)*real(v) + imag(v)*imag(v)
		squares += copies * c.power[k] * gain
		penalty += copies * c.lambda * (gain - 1) * (gain - 1)
	}
	return squares, penalty
}

// fit sets ρ to the exact minimiser for the codes B, given XᵀB. The sums along
// its diagonals are the correlation of X with B, whose transform gives the phases.
func (c *circulant) fit(cross linalg.Matrix) {
	correlation := make([]float64, c.size)
	for k := range cross.Rows {
		for j, v := range cross.Row(k) {
			correlation[(j-k)&(c.size-1)] += float64(v) / float64(c.size)
		}
	}
	for k, v := range c.fft.Coefficients(nil, correlation) {
		c.rho[k] = cmplx.Rect(largestRoot(c.power[k]/(2*c.lambda)-1, cmplx.Abs(v)/(2*c.lambda)), cmplx.Phase(v))
	}
}

// largestRoot solves t³ + pt = q for q ≥ 0. The cubic is convex for t ≥ 0, so
// Newton's method descends to the root from any point above it.
func largestRoot(p, q float64) float64 {
	t := math.Sqrt(max(0, -p)) + math.Cbrt(q)
	for t > 0 {
		next := (2*t*t*t + q) / (3*t*t + p)
		if next >= t {
			break
		}
		t = next
	}
	return t
}
