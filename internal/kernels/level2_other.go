//go:build !amd64 || purego

package kernels

// Without fused kernels, four rows are done one by one with Dot and Axpy.

func dotFour([]float64, int, []float64, *[4]float64) int { return 0 }

func axpyFour([]float64, int, *[4]float64, []float64) int { return 0 }

func dotAxpyFour([]float64, int, []float64, *[4]float64, *[4]float64, []float64) int { return 0 }

func rotate(x, y []float64, c, s float64) { rotateGo(x, y, c, s) }

func poleSums(poles, weights []float64, origin, offset float64) (value, slope float64) {
	return poleSumsGo(poles, weights, origin, offset)
}
