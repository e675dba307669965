package kernels

import (
	"math"
	"math/bits"
)

// Each function here lets the assembly do as many entries as suit it, and
// finishes in Go.

// SquaredDistances turns each dot product into max(0, norm + norms[j] − 2·dot).
func SquaredDistances[T Float](norm T, norms, dots []T) {
	norms = norms[:len(dots):len(norms)]
	for j := squaredDistances(norm, norms, dots); j < len(dots); j++ {
		dots[j] = max(0, norm+norms[j]-2*dots[j])
	}
}

// SumRoots returns Σ √x.
func SumRoots(x []float32) float32 {
	sum, done := sumRoots(x)
	for _, v := range x[done:] {
		sum += float32(math.Sqrt(float64(v)))
	}
	return sum
}

// FirstBelow returns the index of the first entry below limit, or len(x).
func FirstBelow(x []float32, limit float32) int {
	i := skipFloats(x, limit)
	for i < len(x) && !(x[i] < limit) {
		i++
	}
	return i
}

// FirstAtMost returns the index of the first entry up to most, or len(x).
func FirstAtMost(x []uint16, most uint16) int {
	i := skipCounts(x, most)
	for i < len(x) && x[i] > most {
		i++
	}
	return i
}

// SignBits sets bit j%64 of word j/64 to [x_j > 0], in words that were zero.
func SignBits(x []float32, words []uint64) {
	need(words, 1, (len(x)+63)/64, 0)
	for j := signBits(x, words); j < len(x); j++ {
		var bit uint64
		if x[j] > 0 {
			bit = 1
		}
		words[j/64] |= bit << (j % 64)
	}
}

// Hamming sets dst[i] to the distance from query to the ith code of its length.
func Hamming(query, codes []uint64, dst []uint16) {
	width := len(query)
	need(codes, len(dst), width, width)
	done := hammingVectors(query, codes, dst)
	codes, dst = codes[done*width:], dst[done:]
	if width == 1 {
		for i, word := range codes[:len(dst)] {
			dst[i] = uint16(bits.OnesCount64(word ^ query[0]))
		}
		return
	}
	for i := range dst {
		distance := 0
		for w, word := range codes[i*width:][:width] {
			distance += bits.OnesCount64(word ^ query[w])
		}
		dst[i] = uint16(distance)
	}
}

// StripWidth is the number of columns of the strip that Harmonic reads.
const StripWidth = 64

// Harmonic sets sums_j = Σ_m 1/(inverses_m + strip[rows_m][j]), which is the core
// of the χ² kernel. The rows ascend. Every set gives the same bits.
func Harmonic(rows []int32, inverses, strip []float32, sums *[StripWidth]float32) {
	need(inverses, 1, len(rows), 0)
	need(strip, int(rows[len(rows)-1])+1, StripWidth, StripWidth)
	if harmonic(rows, inverses, strip, sums) {
		return
	}
	clear(sums[:])
	for m, k := range rows {
		for j, theirs := range (*[StripWidth]float32)(strip[k*StripWidth:]) {
			sums[j] += 1 / (inverses[m] + theirs)
		}
	}
}
