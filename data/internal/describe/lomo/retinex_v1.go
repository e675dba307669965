package lomo

import (
	"math"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
)

// spread is how many deviations either side of the mean span 0 to 255.
const spread = 2

// retinexV1 is the Retinex of revision 1, whose values must never change: each
// channel becomes the mean over the surrounds of ln(I + 1) − ln(Gaussian ∗ (I + 1)),
// stretched to 0..255. The kernels are about as wide as the picture, so each blur
// is two matrix products.
type retinexV1 struct {
	down, across [len(surroundSigmas)]linalg.Matrix
	// These have a row per picture row and channel.
	light, half linalg.Matrix
	surround    [len(surroundSigmas)]linalg.Matrix
	pixels      []uint8
}

func newRetinexV1(size raster.Size) corrector {
	planes := func() linalg.Matrix { return linalg.New[float32](3*size.H, size.W) }
	r := &retinexV1{light: planes(), half: planes(), pixels: make([]uint8, 4*size.Area())}
	for k, sigma := range surroundSigmas {
		r.down[k], r.across[k], r.surround[k] = blurMatrix(size.H, sigma), linalg.Transpose(blurMatrix(size.W, sigma)), planes()
	}
	return r
}

// blurMatrix returns the n×n form of a Gaussian of radius 3σ with replicated borders.
func blurMatrix(n int, sigma float64) linalg.Matrix {
	radius := int(math.Ceil(3 * sigma))
	kernel, total := make([]float64, 2*radius+1), 0.0
	for k := range kernel {
		kernel[k] = math.Exp(-float64((k-radius)*(k-radius)) / (2 * sigma * sigma))
		total += kernel[k]
	}
	m := linalg.New[float64](n, n)
	for i := range n {
		for k, weight := range kernel {
			m.Row(i)[min(max(i+k-radius, 0), n-1)] += weight / total
		}
	}
	return linalg.Convert[float32](m)
}

func (r *retinexV1) correct(pixels []uint8) []uint8 {
	height, width := r.light.Rows/3, r.light.Cols
	for row := range r.light.Rows {
		from, to := pixels[4*(row/3)*width+row%3:], r.light.Row(row)
		for x := range to {
			to[x] = float32(from[4*x]) + 1
		}
	}
	sideBySide := func(m linalg.Matrix) linalg.Matrix {
		return linalg.Matrix{Rows: height, Cols: 3 * width, Data: m.Data}
	}
	for k := range surroundSigmas {
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, r.light, r.across[k], 0, r.half)
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, r.down[k], sideBySide(r.half), 0, sideBySide(r.surround[k]))
	}
	mean, deviation := reflectance(r.light.Data, r.surround[0].Data, r.surround[1].Data)
	if deviation < 1e-5 { // no more than float32 rounding
		return pixels
	}
	gain := float32(255 / (2 * spread * deviation))
	offset := 128 - gain*float32(mean) // 127.5, and a half for rounding
	for row := range r.light.Rows {
		to := r.pixels[4*(row/3)*width+row%3:]
		for x, v := range r.light.Row(row) {
			to[4*x] = uint8(min(max(int32(gain*v+offset), 0), 255))
		}
	}
	return r.pixels
}

// reflectance replaces light by ½·ln(light²/(near·far)), and returns the mean and
// deviation of that.
func reflectance(light, near, far []float32) (mean, deviation float64) {
	var sum, squares float64
	for i, v := range light {
		v = fastLog(v*v/(near[i]*far[i])) / 2
		light[i] = v
		sum += float64(v)
		squares += float64(v) * float64(v)
	}
	n := float64(len(light))
	return sum / n, math.Sqrt(max(0, squares/n-sum*sum/(n*n)))
}
