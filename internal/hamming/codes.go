// Package hamming holds packed binary codes and searches them.
package hamming

import (
	"ranklab/internal/kernels"
	"ranklab/internal/linalg"
)

// Codes holds a binary code per row. A row takes ⌈Bits/64⌉ words, bit j being
// bit j%64 of word j/64; spare bits are zero.
type Codes struct {
	Rows, Bits int
	Words      []uint64
}

// New returns codes that are all zero.
func New(rows, bits int) Codes { return Codes{rows, bits, make([]uint64, rows*((bits+63)/64))} }

// Pack returns the codes whose bits are [m_ij > 0].
func Pack(m linalg.Matrix) Codes {
	codes := New(m.Rows, m.Cols)
	linalg.EachRow(m, func(i int, row []float32) { kernels.SignBits(row, codes.Row(i)) })
	return codes
}

// width is the number of words in a row.
func (c Codes) width() int { return (c.Bits + 63) / 64 }

// Row returns the words of row i, sharing their storage.
func (c Codes) Row(i int) []uint64 {
	width := c.width()
	return c.Words[i*width : (i+1)*width]
}

// Bit reports bit j of row i.
func (c Codes) Bit(i, j int) bool { return c.Row(i)[j/64]>>(j%64)&1 == 1 }

// Signs returns the codes as a matrix of ±1.
func (c Codes) Signs() linalg.Matrix {
	m := linalg.New[float32](c.Rows, c.Bits)
	linalg.EachRow(m, func(i int, row []float32) {
		words := c.Row(i)
		for j := range row {
			row[j] = float32(words[j/64]>>(j%64)&1)*2 - 1
		}
	})
	return m
}

// Distances sets dst[i] to the Hamming distance from query to row i.
func Distances(query []uint64, codes Codes, dst []uint16) {
	kernels.Hamming(query[:codes.width()], codes.Words, dst[:codes.Rows])
}

// Block fills dst, a row per query starting at from, with the distances to all
// codes. It reads the codes from memory once for all those queries.
func Block(queries Codes, from int, codes Codes, dst []uint16) {
	width, step := codes.width(), codes.cachedRows()
	for top := 0; top < codes.Rows; top += step {
		for q := range len(dst) / codes.Rows {
			kernels.Hamming(queries.Row(from+q), codes.Words[top*width:], dst[q*codes.Rows+top:][:min(step, codes.Rows-top)])
		}
	}
}

// cachedRows returns how many codes fit in blockWords, as whole vectors.
func (c Codes) cachedRows() int { return max(32, blockWords/max(c.width(), 1)&^31) }
