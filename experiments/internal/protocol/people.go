package protocol

import (
	"math/rand/v2"
	"slices"

	"ranklab/data"
)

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
	case !p.Options.IsAuto("test_identities") && p.Name != Market:
		return min(n, p.Options.Int("test_identities"))
	case p.Data.TestIdentities > 0 && p.Data.TestIdentities < n:
		return p.Data.TestIdentities
	}
	return n - n/2
}

func (p Protocol) peopleTest(own *data.Split, rng *rand.Rand) Split {
	switch {
	case own == nil:
		people := shuffled(byClass(p.Data, p.withoutJunk(allRows(p.Data))), rng)
		return p.holdOut(people, 0, p.testIdentities(len(people)), rng)
	case p.Name == Market:
		return Split{shuffled(p.withoutJunk(own.Train), rng), own.Query, shuffled(own.Gallery, rng)}
	}
	tested := slices.Compact(slices.Sorted(slices.Values(slices.Concat(own.Query, own.Gallery, own.Test))))
	return p.probeAndGallery(p.withoutJunk(own.Train), byClass(p.Data, p.withoutJunk(tested)), rng)
}

// peopleValidation holds out the same share of the training identities as the
// test side has of all, but at most half.
func (p Protocol) peopleValidation(train []int, rng *rand.Rand) Split {
	people := shuffled(byClass(p.Data, train), rng)
	all := max(len(p.Data.ClassNames), len(people), 1)
	held := min(len(people)-len(people)/2, max(2, len(people)*(all-len(people))/all))
	return p.holdOut(people, 0, held, rng)
}

func (p Protocol) peopleFolds(train []int, rng *rand.Rand) []Split {
	people := shuffled(byClass(p.Data, train), rng)
	folds := make([]Split, Folds)
	for f := range folds {
		folds[f] = p.holdOut(people, f*len(people)/Folds, (f+1)*len(people)/Folds, rng)
	}
	return folds
}

// holdOut tests on people[from:to] and trains on the others.
func (p Protocol) holdOut(people [][]int, from, to int, rng *rand.Rand) Split {
	return p.probeAndGallery(slices.Concat(slices.Concat(people[:from]...), slices.Concat(people[to:]...)), people[from:to], rng)
}

func (p Protocol) probeAndGallery(train []int, tested [][]int, rng *rand.Rand) Split {
	s := Split{Train: shuffled(train, rng)}
	for _, images := range tested {
		probes, gallery := p.divide(shuffled(images, rng))
		s.Queries, s.Gallery = append(s.Queries, slices.Sorted(slices.Values(probes))...), append(s.Gallery, gallery...)
	}
	s.Gallery = shuffled(s.Gallery, rng)
	return s
}

// divide shares one person's images, given in random order, between the probes
// and the gallery. Someone who cannot be matched joins the gallery as a distractor.
func (p Protocol) divide(images []int) (probes, gallery []int) {
	if !p.usesCameras() {
		if p.Name == SingleShot || len(images) == 1 {
			return images[1:], images[:1]
		}
		return images[:1], images[1:]
	}
	cameras := p.Data.Cameras
	if p.Name == Market { // validation: a probe per camera, as the fixed queries have
		seen := map[int]bool{}
		for _, row := range images {
			if !seen[cameras[row]] {
				probes, seen[cameras[row]] = append(probes, row), true
			}
		}
		return probes, images
	}
	first := slices.Min(Pick(cameras, images))
	probes = filter(images, func(row int) bool { return cameras[row] == first })
	gallery = filter(images, func(row int) bool { return cameras[row] != first })
	if len(gallery) == 0 {
		probes, gallery = nil, probes
	}
	if p.Name == SingleShot {
		gallery = gallery[:1]
	}
	return probes, gallery
}
