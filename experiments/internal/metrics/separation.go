package metrics

import "math"

// Separation tells how far a ranking is from a random one. It is a sum over
// queries, so that folds and splits add up.
type Separation struct {
	Queries int
	Matched int // queries that have a match
	Telling int // of those, the ones that have a non-match too
	Tied    int // of those, the ones at one distance from the whole gallery

	Share                float64 // of the gallery
	Order, OrderVariance float64
	// Firsts counts the matches at rank 1 beyond those that chance would give.
	Firsts, FirstsVariance float64
}

// separationOf measures one query. The share of pairs in order is Mann and
// Whitney's U/(r·m) for r matches and m non-matches. Under a random order its
// mean is ½ and its variance (r + m + 1)/(12·r·m).
func separationOf(o outcome, tied bool) Separation {
	s := Separation{Queries: 1}
	r, m := float64(len(o.ranks)), float64(o.size-len(o.ranks))
	if r == 0 {
		return s
	}
	share := r / (r + m)
	if s.Matched, s.Share = 1, share; m == 0 {
		return s
	}
	ahead := 0 // the non-matches before each match, added up
	for i, rank := range o.ranks {
		ahead += int(rank) - 1 - i
	}
	s.Telling, s.Order, s.OrderVariance = 1, 1-float64(ahead)/(r*m), (r+m+1)/(12*r*m)
	s.Firsts, s.FirstsVariance = -share, share*(1-share)
	if o.ranks[0] == 1 {
		s.Firsts++
	}
	if tied {
		s.Tied = 1
	}
	return s
}

// Plus returns the separation over the queries of both.
func (s Separation) Plus(t Separation) Separation {
	return Separation{s.Queries + t.Queries, s.Matched + t.Matched, s.Telling + t.Telling, s.Tied + t.Tied,
		s.Share + t.Share, s.Order + t.Order, s.OrderVariance + t.OrderVariance,
		s.Firsts + t.Firsts, s.FirstsVariance + t.FirstsVariance}
}

// MatchShare returns the mean share of the gallery that matches a query.
func (s Separation) MatchShare() float64 { return s.Share / float64(max(1, s.Matched)) }

// InOrder returns how often a match comes before a non-match, and the standard
// error of that share for a random ranking.
func (s Separation) InOrder() (share, noise float64) {
	return s.Order / float64(s.Telling), math.Sqrt(s.OrderVariance) / float64(s.Telling)
}

// FirstsBeyondChance returns by how many standard errors rank-1 beats a random ranking's.
func (s Separation) FirstsBeyondChance() float64 { return s.Firsts / math.Sqrt(s.FirstsVariance) }
