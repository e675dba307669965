//go:build !purego

package kernels

import simd "ranklab/internal/kernels"

func harmonic(columns []int32, inverses, strip []float32, sums *[stripWidth]float32) {
	switch simd.Active() {
	case simd.AVX512:
		harmonicAVX512(len(columns), &columns[0], &inverses[0], &strip[0], &sums[0])
	case simd.AVX2:
		harmonicAVX2(len(columns), &columns[0], &inverses[0], &strip[0], &sums[0])
	default:
		harmonicGo(columns, inverses, strip, sums)
	}
}
