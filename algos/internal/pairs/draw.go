package pairs

import (
	"math/rand/v2"
	"sort"

	"ranklab/internal/linalg"
)

// Pair is two rows.
type Pair struct{ I, J int }

// Gap sets dst to row I of x minus row J.
func (p Pair) Gap(dst []float32, x linalg.Matrix) {
	copy(dst, x.Row(p.I))
	linalg.Axpy(-1, x.Row(p.J), dst)
}

// Spread adds weight·gap to row I of dst and takes it from row J. With the gap of
// x, that adds weight·(e_I − e_J)(e_I − e_J)ᵀ·x.
func (p Pair) Spread(dst linalg.Matrix, weight float32, gap []float32) {
	linalg.Axpy(weight, gap, dst.Row(p.I))
	linalg.Axpy(-weight, gap, dst.Row(p.J))
}

// Source draws pairs of rows. It needs two identities, and one with two rows.
type Source struct {
	groups [][]int
	rows   []int // ordered by identity
	// For each identity: where its rows start in rows, and the number of matching
	// and of non-matching ordered pairs that begin in it or in an earlier one.
	start, same, different []int
}

// NewSource prepares to draw pairs.
func NewSource(labels []int) Source {
	s := Source{groups: Groups(labels)}
	same, different := 0, 0
	for _, rows := range s.groups {
		same, different = same+len(rows)*(len(rows)-1), different+len(rows)*(len(labels)-len(rows))
		s.start, s.same, s.different = append(s.start, len(s.rows)), append(s.same, same), append(s.different, different)
		s.rows = append(s.rows, rows...)
	}
	return s
}

func weighted(cumulative []int, rng *rand.Rand) int {
	return sort.SearchInts(cumulative, 1+rng.IntN(cumulative[len(cumulative)-1]))
}

// Same draws uniformly from the pairs of one identity.
func (s Source) Same(rng *rand.Rand) Pair {
	rows := s.groups[weighted(s.same, rng)]
	i := rng.IntN(len(rows))
	return Pair{rows[i], rows[(i+1+rng.IntN(len(rows)-1))%len(rows)]}
}

// Different draws uniformly from the pairs of two identities.
func (s Source) Different(rng *rand.Rand) Pair {
	g := weighted(s.different, rng)
	rows := s.groups[g]
	other := s.start[g] + len(rows) + rng.IntN(len(s.rows)-len(rows))
	return Pair{rows[rng.IntN(len(rows))], s.rows[other%len(s.rows)]}
}

// AllSame lists the unordered pairs of one identity, or draws limit of them if
// there are more.
func (s Source) AllSame(limit int, rng *rand.Rand) []Pair {
	var list []Pair
	if Count(s.groups) > limit {
		for range limit {
			list = append(list, s.Same(rng))
		}
		return list
	}
	for _, rows := range s.groups {
		for at, i := range rows {
			for _, j := range rows[:at] {
				list = append(list, Pair{i, j})
			}
		}
	}
	return list
}
