package dhpe

import (
	"context"
	"fmt"
	"math/bits"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

// separateBits turns projections into their signs. A bit that is nearly constant, or
// nearly repeats an earlier one or its opposite, as happens when the tags have few
// directions, is first tilted towards a random visual direction until it does not.
func separateBits(ctx context.Context, set algos.Training, projections linalg.Matrix, observer algos.Observer) error {
	var (
		byBit  = linalg.Transpose(projections)
		taken  = bitSet{rows: byBit.Cols, margin: max(1, byBit.Cols/200), bits: [][]uint64{make([]uint64, (byBit.Cols+63)/64)}}
		visual linalg.Matrix
		tilted int
	)
	for j := 0; j < byBit.Rows && ctx.Err() == nil; j++ {
		bit := byBit.Slice(j, j+1)
		if taken.add(bit) {
			continue
		}
		if tilted++; tilted == 1 {
			visual = linalg.Mul(set.X, hashing.Hyperplanes(set, byBit.Rows))
			centre(visual)
			visual = linalg.Transpose(visual)
		}
		direction := visual.Row(j)
		linalg.Normalize(bit.Data)
		linalg.Axpy(-linalg.Dot(direction, bit.Data), bit.Data, direction) // or it might only confirm the bit
		linalg.Normalize(direction)
		for tilt := float32(1.0 / 16); tilt < 100; tilt *= 1.5 {
			if linalg.Axpy(tilt, direction, bit.Data); taken.add(bit) {
				break
			}
		}
	}
	if tilted > 0 {
		observer.Note(fmt.Sprintf("The tags give too few distinct bits, so %d of %d lean on the features as well.", tilted, byBit.Rows))
	}
	linalg.Sign(linalg.Transpose(byBit).Data, projections.Data)
	return ctx.Err()
}

// bitSet holds bits, each packed over the rows, that differ from each other and
// from each other's opposites on at least margin rows.
type bitSet struct {
	rows, margin int
	bits         [][]uint64
}

// add takes the signs of a 1×rows projection, unless they are too like a bit it has.
func (s *bitSet) add(projection linalg.Matrix) bool {
	words := algos.Pack(projection).Words
	for _, other := range s.bits {
		differing := 0
		for w, word := range words {
			differing += bits.OnesCount64(word ^ other[w])
		}
		if min(differing, s.rows-differing) < s.margin {
			return false
		}
	}
	s.bits = append(s.bits, words)
	return true
}
