//go:build !amd64 || purego

package kernels

func squaredDistances[T Float](T, []T, []T) int { return 0 }

func cosineDistances(float32, []float32, []float32) int { return 0 }

func sumRoots([]float32) (sum float32, done int) { return 0, 0 }

func skipFloats([]float32, float32) int { return 0 }

func signBits([]float32, []uint64) int { return 0 }

func harmonic([]int32, []float32, []float32, *[StripWidth]float32) (done bool) { return false }

func tableSums([]uint64, int, *WordTables, []float32) (done bool) { return false }

func decay(float64, float32, []float32, []float32) int { return 0 }
