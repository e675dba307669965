package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/internal/hamming"
	"ranklab/internal/memory"
)

// Rows of up to wholeBytes are scaled and encoded at once, which lets a model keep its
// stages on them. More than that go in blocks of about blockBytes.
var wholeBytes, blockBytes, leastBlockRows = 256 << 20, 16 << 20, 1024 // tests lower them

// blockRows returns how many of so many rows are scaled and encoded at a time.
func blockRows(rows, cols int) int {
	if 4*rows*cols <= wholeBytes {
		return rows
	}
	return min(rows, max(leastBlockRows, blockBytes/(4*cols)))
}

// encodeInBlocks returns the encoding of the listed rows. It takes them size at a time, and
// in rising order, so that a mapped file is read once from start to end.
func encodeInBlocks(rows []int, size int, observer algos.Observer, encode func(rows []int) (algos.Encoding, error)) (all algos.Encoding, err error) {
	type entry struct{ row, place int }
	entries := make([]entry, len(rows))
	for place, row := range rows {
		entries[place] = entry{row, place}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.row, b.row) })
	for done := 0; done < len(rows); done += size {
		observer.Progress("encoding", done, len(rows))
		block := entries[done:min(done+size, len(rows))]
		listed := make([]int, len(block))
		for i, e := range block {
			listed[i] = e.row
		}
		part, err := encode(listed)
		if err != nil {
			return algos.Encoding{}, err
		}
		if done == 0 && part.Codes.Rows > 0 {
			all.Codes = hamming.New(len(rows), part.Codes.Bits)
		}
		if done == 0 && part.Vectors.Rows > 0 {
			// Only now is their length known, at which the check before the run had to guess.
			if bytes := 4 * int64(len(rows)) * int64(part.Vectors.Cols); !memory.Fits(bytes) {
				return algos.Encoding{}, fmt.Errorf("%d vectors of %d values need %s of memory, which is not left: use fewer rows or dimensions",
					len(rows), part.Vectors.Cols, memory.Format(bytes))
			}
			all.Vectors = algos.NewMatrix(len(rows), part.Vectors.Cols)
		}
		if part.Codes.Bits != all.Codes.Bits || part.Vectors.Cols != all.Vectors.Cols {
			return algos.Encoding{}, errors.New("the model's codes or vectors differ in length from one block of rows to the next")
		}
		for i, e := range block {
			copy(all.Codes.Row(e.place), part.Codes.Row(i))
			copy(all.Vectors.Row(e.place), part.Vectors.Row(i))
		}
	}
	return all, nil
}
