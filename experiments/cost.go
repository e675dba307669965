package experiments

import (
	"sync/atomic"
	"time"

	"ranklab/algos"
)

// searchClock adds up the time that a fold spends on its queries: encoding them, and
// finding their distances to the gallery. It is safe for concurrent use.
type searchClock struct{ spent atomic.Int64 }

// since adds the time from start until now.
func (c *searchClock) since(start time.Time) { c.spent.Add(int64(time.Since(start))) }

// timed returns a scorer whose calls are added, those that overlap each in full.
func (c *searchClock) timed(scorer algos.Scorer) algos.Scorer {
	return func(from int, dst algos.Matrix) {
		defer c.since(time.Now())
		scorer(from, dst)
	}
}

// timedCounts is timed for Hamming distances.
func (c *searchClock) timedCounts(counts func(int, []uint16)) func(int, []uint16) {
	return func(from int, distances []uint16) {
		defer c.since(time.Now())
		counts(from, distances)
	}
}

// querySeconds returns the mean time that one query of a scored fold took.
func (f *fold) querySeconds() float64 {
	return time.Duration(f.searching.spent.Load()).Seconds() / float64(max(len(f.rows.Queries), 1))
}

// codeBytes returns the size of one encoded gallery item.
func (f *fold) codeBytes() int { return (f.gallery.Codes.Bits+7)/8 + 4*f.gallery.Vectors.Cols }
