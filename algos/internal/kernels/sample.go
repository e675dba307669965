package kernels

import (
	"context"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

// Training is a kernel on a training set, or on a sample of it.
type Training struct {
	Kernel Kernel
	K      algos.Matrix // the caller's to modify
	Rows   []int        // the training row of each of K's
	Labels []int        // of K's rows; not always numbered without gaps
}

// Train fits the kernel that params describe on at most "samples" rows.
func Train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (Training, error) {
	chosen := Sample(set, params, observer)
	kernel, k, err := Fit(ctx, set.Rows, chosen, params, observer)
	return Training{kernel, k, chosen, linalg.Pick(set.Labels, chosen)}, err
}

// Sample returns at most "samples" training rows, ascending, and says so if it
// leaves any out.
func Sample(set algos.Training, params algos.Params, observer algos.Observer) []int {
	chosen := sample(set, params.Int("samples"))
	if len(chosen) < set.X.Rows {
		observer.Note(fmt.Sprintf("It uses %d of the %d training rows; raise samples to use more.", len(chosen), set.X.Rows))
	}
	return chosen
}

// sample returns at most limit rows, ascending. It first caps the images of each
// identity, spread over its cameras and never below two, and then drops whole
// identities, those with one image first.
func sample(set algos.Training, limit int) []int {
	rng, people := set.Rand("kernel sample"), pairs.Groups(set.Labels)
	rng.Shuffle(len(people), func(a, b int) { people[a], people[b] = people[b], people[a] })
	slices.SortStableFunc(people, func(a, b []int) int { return min(len(b), 2) - min(len(a), 2) })
	size := func(most int) (total int) {
		for _, rows := range people {
			total += min(len(rows), most)
		}
		return total
	}
	most := 2
	for size(most) < set.X.Rows && size(most+1) <= limit {
		most++
	}
	var chosen []int
	for _, rows := range people {
		rng.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
		if set.Cameras != nil {
			turn, seen := map[int]int{}, map[int]int{}
			for _, i := range rows {
				turn[i] = seen[set.Cameras[i]]
				seen[set.Cameras[i]]++
			}
			slices.SortStableFunc(rows, func(a, b int) int { return turn[a] - turn[b] })
		}
		if rows = rows[:min(len(rows), most)]; len(chosen)+len(rows) <= limit {
			chosen = append(chosen, rows...)
		}
	}
	slices.Sort(chosen)
	return chosen
}
