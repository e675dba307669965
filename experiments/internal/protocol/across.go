package protocol

import (
	"math/rand/v2"
	"slices"

	"ranklab/data"
)

// acrossClasses tests on classes that it does not train on. The function shares
// one tested class's images, given in random order, between probes and gallery.
type acrossClasses func(p Protocol, images []int) (probes, gallery []int)

func (a acrossClasses) test(p Protocol, own *data.Split, rng *rand.Rand) Split {
	if own == nil {
		people := shuffled(byClass(p.Data, p.withoutJunk(allRows(p.Data))), rng)
		return a.holdOut(p, people, 0, p.testIdentities(len(people)), rng)
	}
	tested := slices.Compact(slices.Sorted(slices.Values(slices.Concat(own.Query, own.Gallery, own.Test))))
	return a.divide(p, p.withoutJunk(own.Train), byClass(p.Data, p.withoutJunk(tested)), rng)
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
	return a.divide(p, slices.Concat(slices.Concat(people[:from]...), slices.Concat(people[to:]...)), people[from:to], rng)
}

func (a acrossClasses) divide(p Protocol, train []int, tested [][]int, rng *rand.Rand) Split {
	s := Split{Train: shuffled(train, rng)}
	for _, images := range tested {
		probes, gallery := a(p, shuffled(images, rng))
		s.Queries, s.Gallery = append(s.Queries, slices.Sorted(slices.Values(probes))...), append(s.Gallery, gallery...)
	}
	s.Gallery = shuffled(s.Gallery, rng)
	return s
}

// ownSplitsSeparateIdentities reports whether the data's splits test on people
// whom they do not train on.
func (p Protocol) ownSplitsSeparateIdentities() bool {
	for _, s := range p.Data.Splits {
		trained := map[int]bool{}
		for _, row := range p.withoutJunk(s.Train) {
			trained[p.Data.Labels[row]] = true
		}
		if slices.ContainsFunc(slices.Concat(s.Query, s.Test), func(row int) bool { return trained[p.Data.Labels[row]] }) {
			return false
		}
	}
	return true
}

// withoutJunk drops identity −1, which marks failed detections in camera data.
func (p Protocol) withoutJunk(rows []int) []int {
	if p.Data.Cameras == nil {
		return rows
	}
	junk := junkClass(p.Data)
	return filter(rows, func(row int) bool { return p.Data.Labels[row] != junk })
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
