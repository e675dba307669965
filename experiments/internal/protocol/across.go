package protocol

import (
	"math/rand/v2"
	"slices"

	"ranklab/data"
	"ranklab/internal/linalg"
)

// acrossClasses tests on classes that it does not train on. The function shares
// one tested class's images, given in random order, between probes and gallery.
type acrossClasses func(p Protocol, images []int) (probes, gallery []int)

func (a acrossClasses) test(p Protocol, own *data.Split, rng *rand.Rand) Split {
	d := p.Data
	if own == nil {
		people := shuffled(byClass(d, Classed(d, linalg.Counting(0, d.Len()))), rng)
		tested := p.testIdentities(len(people))
		return a.divide(p, slices.Concat(people[tested:]...), people[:tested], p.distractors(linalg.Counting(0, d.Len())), rng)
	}
	tested := slices.Concat(own.Query, own.Test)
	if searchesOtherRows(*own) {
		tested = append(tested, own.Gallery...)
	}
	tested = slices.Compact(slices.Sorted(slices.Values(tested)))
	return a.divide(p, Classed(d, own.Train), byClass(d, Classed(d, tested)), p.distractors(tested), rng)
}

// validation holds out the same share of the training identities as the test
// side has of all, but at most half.
func (a acrossClasses) validation(p Protocol, train []int, rng *rand.Rand) Split {
	people := shuffled(byClass(p.Data, train), rng)
	all := max(len(p.Data.ClassNames), len(people), 1)
	held := min(len(people)-len(people)/2, max(2, len(people)*(all-len(people))/all))
	return a.holdOut(p, people, 0, held, rng)
}

func (a acrossClasses) folds(p Protocol, train []int, rng *rand.Rand) []Split {
	people := shuffled(byClass(p.Data, train), rng)
	folds := make([]Split, Folds)
	for f := range folds {
		folds[f] = a.holdOut(p, people, f*len(people)/Folds, (f+1)*len(people)/Folds, rng)
	}
	return folds
}

// holdOut tests on people[from:to] and trains on the others.
func (a acrossClasses) holdOut(p Protocol, people [][]int, from, to int, rng *rand.Rand) Split {
	return a.divide(p, slices.Concat(slices.Concat(people[:from]...), slices.Concat(people[to:]...)), people[from:to], nil, rng)
}

func (a acrossClasses) divide(p Protocol, train []int, tested [][]int, distractors []int, rng *rand.Rand) Split {
	s := Split{Train: shuffled(train, rng)}
	for _, images := range tested {
		probes, gallery := a(p, shuffled(images, rng))
		s.Queries, s.Gallery = append(s.Queries, slices.Sorted(slices.Values(probes))...), append(s.Gallery, gallery...)
	}
	s.Gallery = shuffled(append(s.Gallery, distractors...), rng)
	return s
}

// separatesClasses reports whether the data's splits test on classes that they do
// not train on.
func separatesClasses(d *data.Dataset) bool {
	for _, s := range d.Splits {
		trained := map[int]bool{}
		for _, row := range Classed(d, s.Train) {
			trained[d.Labels[row]] = true
		}
		if slices.ContainsFunc(slices.Concat(s.Query, s.Test), func(row int) bool { return trained[d.Labels[row]] }) {
			return false
		}
	}
	return true
}

// testIdentities returns how many of n identities are tested on.
func (p Protocol) testIdentities(n int) int {
	switch {
	case p.Options.Int("test_identities") > 0:
		return min(n, p.Options.Int("test_identities"))
	case p.Data.TestIdentities > 0 && p.Data.TestIdentities < n:
		return p.Data.TestIdentities
	}
	return n - n/2
}
