//go:build !purego

package kernels

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func squaredDistances[T Float](norm T, norms, dots []T) int {
	switch {
	case active < AVX2:
		return 0
	case single(norm):
		squaredDistancesAVX2F32(len(dots), float32(norm), f32(norms), f32(dots))
	default:
		squaredDistancesAVX2F64(len(dots), float64(norm), f64(norms), f64(dots))
	}
	return len(dots)
}

func cosineDistances(inverse float32, inverses, dots []float32) int {
	if active < AVX2 {
		return 0
	}
	cosineDistancesAVX2F32(len(dots), inverse, f32(inverses), f32(dots))
	return len(dots)
}

func sumRoots(x []float32) (sum float32, done int) {
	if active < AVX2 {
		return 0, 0
	}
	return sumRootsAVX2F32(len(x), f32(x)), len(x) &^ 7
}

func skipFloats(x []float32, limit float32) int {
	if active < AVX2 {
		return 0
	}
	return skipAVX2F32(len(x), f32(x), limit)
}

func skipCounts(x []uint16, most uint16) int {
	if active < AVX2 {
		return 0
	}
	return skipAVX2U16(len(x), unsafe.SliceData(x), most)
}

func signBits(x []float32, words []uint64) int {
	if active < AVX2 {
		return 0
	}
	signBitsAVX2F32(len(x), f32(x), unsafe.SliceData(words))
	return len(x) &^ 7
}

func hammingVectors(query, codes []uint64, dst []uint16) int {
	switch {
	case active < AVX2:
		return 0
	case active == AVX512 && cpu.X86.HasAVX512VPOPCNTDQ:
		hammingVPOPCNT(len(dst), len(query), unsafe.SliceData(query), unsafe.SliceData(codes), unsafe.SliceData(dst))
		return len(dst) &^ 7
	case active == AVX512:
		hammingAVX512(len(dst), len(query), unsafe.SliceData(query), unsafe.SliceData(codes), unsafe.SliceData(dst))
		return len(dst) &^ 7
	default:
		hammingAVX2(len(dst), len(query), unsafe.SliceData(query), unsafe.SliceData(codes), unsafe.SliceData(dst))
		return len(dst) &^ 3
	}
}

func harmonic(rows []int32, inverses, strip []float32, sums *[StripWidth]float32) (done bool) {
	switch active {
	case AVX512:
		harmonicAVX512F32(len(rows), &rows[0], f32(inverses), f32(strip), &sums[0])
	case AVX2:
		harmonicAVX2F32(len(rows), &rows[0], f32(inverses), f32(strip), &sums[0])
	}
	return active >= AVX2
}

func tableSums(codes []uint64, stride int, tables *WordTables, sums []float32) (done bool) {
	switch active {
	case AVX512:
		tableSumsAVX512F32(len(sums)/TableLanes, &codes[0], stride, &tables[0][0][0], f32(sums))
	case AVX2:
		tableSumsAVX2F32(len(sums)/TableLanes, &codes[0], stride, &tables[0][0][0], f32(sums))
	}
	return active >= AVX2
}

func decay(scale float64, own float32, norms, x []float32) int {
	switch active {
	case AVX512:
		decayAVX512(len(x), scale, own, f32(norms), f32(x))
		return len(x) &^ 7
	case AVX2:
		decayAVX2(len(x), scale, own, f32(norms), f32(x))
		return len(x) &^ 3
	}
	return 0
}
