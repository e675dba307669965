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

// CosineDistances turns each dot product into max(0, 1 − dot·inverse·inverses[j]).
func CosineDistances(inverse float32, inverses, dots []float32) {
	inverses = inverses[:len(dots):len(inverses)]
	for j := cosineDistances(inverse, inverses, dots); j < len(dots); j++ {
		dots[j] = max(0, 1-dots[j]*inverse*inverses[j])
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

// TableLanes is the number of queries that TableSums serves at once.
const TableLanes = 16

// WordTables holds, for each byte of a word and each of its values, a number per query.
type WordTables [8][256][TableLanes]float32

// TableSums adds to row i of sums, which has TableLanes columns, the entries of the
// eight bytes of codes[i·stride]. It may skip the columns from used on. Every set gives the same bits.
func TableSums(codes []uint64, stride int, tables *WordTables, used int, sums []float32) {
	rows := len(sums) / TableLanes
	if need(codes, rows, 1, stride); rows == 0 || tableSums(codes, stride, tables, sums) {
		return
	}
	for i := range rows {
		c, row := codes[i*stride], (*[TableLanes]float32)(sums[i*TableLanes:])
		t0, t1, t2, t3 := &tables[0][byte(c)], &tables[1][byte(c>>8)], &tables[2][byte(c>>16)], &tables[3][byte(c>>24)]
		t4, t5, t6, t7 := &tables[4][byte(c>>32)], &tables[5][byte(c>>40)], &tables[6][byte(c>>48)], &tables[7][c>>56]
		for q := range row[:used] {
			row[q] += (t0[q] + t1[q] + (t2[q] + t3[q])) + (t4[q] + t5[q] + (t6[q] + t7[q]))
		}
	}
}

// Decay turns each x_j, which is twice a dot product, into the Gaussian kernel
// exp(scale·min(0, x_j − own − norms_j)), for a scale of 0 or more. The exponential
// is taken in double precision, so the sets differ in hardly one value of 10⁸.
func Decay(scale float64, own float32, norms, x []float32) {
	norms = norms[:len(x):len(norms)]
	for j := decay(scale, own, norms, x); j < len(x); j++ {
		x[j] = float32(math.Exp(scale * float64(min(0, x[j]-own-norms[j]))))
	}
}
