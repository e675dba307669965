//go:build !amd64 || purego

package kernels

func harmonic(columns []int32, inverses, strip []float32, sums *[stripWidth]float32) {
	harmonicGo(columns, inverses, strip, sums)
}
