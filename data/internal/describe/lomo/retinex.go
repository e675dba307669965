package lomo

import (
	"math"

	"ranklab/data/internal/describe/raster"
	"ranklab/internal/linalg"
)

// spread is how many deviations either side of the mean span 0 to 255.
const spread = 2

var surroundSigmas = [...]float64{5, 20}

// retinex evens out lighting: each channel becomes the mean over the surrounds of
// ln(I + 1) − ln(Gaussian ∗ (I + 1)), stretched to 0..255. The kernels are about
// as wide as the picture, so each blur is two matrix products.
type retinex struct {
	down, across [len(surroundSigmas)]linalg.Matrix
}

// retinexScratch's matrices have a row per picture row and channel.
type retinexScratch struct {
	light, half linalg.Matrix
	surround    [len(surroundSigmas)]linalg.Matrix
	pixels      []uint8
}

func newRetinex(size raster.Size) (r retinex) {
	for k, sigma := range surroundSigmas {
		r.down[k] = blurMatrix(size.H, sigma)
		r.across[k] = linalg.Transpose(blurMatrix(size.W, sigma))
	}
	return r
}

func newRetinexScratch(size raster.Size) *retinexScratch {
	planes := func() linalg.Matrix { return linalg.New[float32](3*size.H, size.W) }
	return &retinexScratch{planes(), planes(), [...]linalg.Matrix{planes(), planes()}, make([]uint8, 4*size.Area())}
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

// apply returns the corrected pixels, or the given ones if they are uniform.
func (r retinex) apply(s *retinexScratch, pixels []uint8) []uint8 {
	height, width := s.light.Rows/3, s.light.Cols
	for row := range s.light.Rows {
		from, to := pixels[4*(row/3)*width+row%3:], s.light.Row(row)
		for x := range to {
			to[x] = float32(from[4*x]) + 1
		}
	}
	sideBySide := func(m linalg.Matrix) linalg.Matrix {
		return linalg.Matrix{Rows: height, Cols: 3 * width, Data: m.Data}
	}
	for k := range surroundSigmas {
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, s.light, r.across[k], 0, s.half)
		linalg.Gemm(linalg.Plain, linalg.Plain, 1, r.down[k], sideBySide(s.half), 0, sideBySide(s.surround[k]))
	}
	mean, deviation := reflectance(s.light.Data, s.surround[0].Data, s.surround[1].Data)
	if deviation < 1e-5 { // no more than float32 rounding
		return pixels
	}
	gain := float32(255 / (2 * spread * deviation))
	offset := 128 - gain*float32(mean) // 127.5, and a half for rounding
	for row := range s.light.Rows {
		to := s.pixels[4*(row/3)*width+row%3:]
		for x, v := range s.light.Row(row) {
			to[4*x] = uint8(min(max(int32(gain*v+offset), 0), 255))
		}
	}
	return s.pixels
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

const logBits = 10

var logTable = func() (table [1<<logBits + 1]float32) {
	for i := range table {
		table[i] = float32(math.Log1p(float64(i) / (1 << logBits)))
	}
	return table
}()

// fastLog interpolates ln x for a positive normal x, to float32's own accuracy.
func fastLog(x float32) float32 {
	const restBits = 23 - logBits
	bits := math.Float32bits(x)
	i := bits >> restBits & (1<<logBits - 1)
	rest := float32(int32(bits&(1<<restBits-1))) * (1.0 / (1 << restBits))
	return float32(int32(bits>>23)-127)*math.Ln2 + logTable[i] + rest*(logTable[i+1]-logTable[i])
}
