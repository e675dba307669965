package pairs

import (
	"math/rand/v2"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Views holds pairs of images of one person: Probes[i] matches Gallery[i].
type Views struct {
	Probes, Gallery []int
	People          int // how many identities they show
	// TwoCameras says that the set has two cameras, with every probe from the first
	// and every gallery image from the second.
	TwoCameras bool
}

// Across draws up to most pairs per identity and limit in all, no two the same, so
// that an identity's images take turns. A pair goes from a lower camera to a higher
// one. If fewer than two identities are seen by two cameras, any two images of one
// identity make a pair, in either order.
func Across(labels, cameras []int, most, limit int, rng *rand.Rand) Views {
	var people [][]Pair
	if cameras != nil {
		people = matches(labels, most, rng, func(p Pair) bool { return cameras[p.I] < cameras[p.J] })
	}
	v := Views{TwoCameras: len(people) >= 2 && len(Groups(cameras)) == 2}
	if len(people) < 2 {
		people = matches(labels, most, rng, func(Pair) bool { return true })
	}
	v.People = min(len(people), limit)
	for turn := range most {
		for _, own := range people {
			if turn < len(own) && len(v.Probes) < limit {
				v.Probes, v.Gallery = append(v.Probes, own[turn].I), append(v.Gallery, own[turn].J)
			}
		}
	}
	return v
}

// matches lists up to most allowed pairs for each identity that has one, in random
// order. It sets the images in a ring, and pairs each with the next, then with the
// next but one, and so on.
func matches(labels []int, most int, rng *rand.Rand, allowed func(Pair) bool) (people [][]Pair) {
	for _, rows := range Groups(labels) {
		rng.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
		var own []Pair
		for step := 1; step < len(rows) && len(own) < most; step++ {
			for at, i := range rows {
				if p := (Pair{i, rows[(at+step)%len(rows)]}); allowed(p) && len(own) < most {
					own = append(own, p)
				}
			}
		}
		if own != nil {
			people = append(people, own)
		}
	}
	rng.Shuffle(len(people), func(a, b int) { people[a], people[b] = people[b], people[a] })
	return people
}

// Subset returns the listed rows of a training set, with their identities numbered
// afresh. The rows must be ascending. If they are all there, it is the set itself.
func Subset(set algos.Training, rows []int) algos.Training {
	if len(rows) == set.X.Rows {
		return set
	}
	part := algos.Training{Seed: set.Seed, Split: set.Split, Descriptors: set.Descriptors}
	part.X = linalg.Gather(set.X, rows)
	numbers := map[int]int{}
	for _, i := range rows {
		if _, seen := numbers[set.Labels[i]]; !seen {
			numbers[set.Labels[i]] = len(numbers)
		}
		part.Labels = append(part.Labels, numbers[set.Labels[i]])
		if set.Cameras != nil {
			part.Cameras = append(part.Cameras, set.Cameras[i])
		}
	}
	return part
}
