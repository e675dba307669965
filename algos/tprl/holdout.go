package tprl

import (
	"context"
	"errors"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

const (
	fewestHeldOut   = 10   // identities; fewer would choose by noise
	mostHeldOut     = 2000 // rows, since all their distances are held
	patience        = 4    // iterations without a better score before the trial ends
	blindIterations = 3    // when too few can be held out; long runs overfit
)

// The ridges that held-out identities choose among, and the one used without them.
var ridges, usualRidge = []float64{0.05, 0.3, 2}, 0.1

// trial is a training set cut in two by identity, and whitened by the first part.
// The zero trial has no held-out rows.
type trial struct {
	ridge           float64
	white           whitened
	labels          []int
	heldOut         algos.Matrix
	people, cameras []int // of the held-out rows
}

// newTrial holds out a share of the identities, and whitens the rest with the
// ridge, of those given, under which the held-out ones rank best before training.
func newTrial(ctx context.Context, set algos.Training, sharing float64, ridges []float64, share float64) (trial, error) {
	kept, held := holdOut(set, share)
	if held == nil {
		return trial{}, nil
	}
	training, rest := subset(set, kept), subset(set, held)
	wide, err := widen(ctx, training, sharing)
	if errors.Is(err, pca.ErrNoSpread) { // only the held-out rows differ
		return trial{}, nil
	}
	if err != nil {
		return trial{}, err
	}
	best, bestScore := trial{}, -1.0
	for _, ridge := range ridges {
		white, err := wide.whiten(ctx, ridge)
		if err != nil {
			return trial{}, err
		}
		t := trial{ridge, white, training.Labels, white.views.apply(rest.X, rest.Cameras), rest.Labels, rest.Cameras}
		start := settings{variant: variant{roleM: fixed, roleB: fixed}, startB: plusStartB}
		if score := t.score(newMetric(white.x.Cols, start).distance(start), t.heldOut); score > bestScore {
			best, bestScore = t, score
		}
	}
	return best, nil
}

func (t trial) score(d algos.Distance, codes algos.Matrix) float64 {
	e := algos.Encoding{Vectors: codes}
	return reciprocalRank(d.Between(e, e), t.people, t.cameras)
}

// iterations trains without the held-out identities, and returns the number of
// iterations, from 1 to the limit, after which they rank best.
func (t trial) iterations(ctx context.Context, k int, s settings, observer algos.Observer) (int, error) {
	if t.people == nil {
		return s.iterations, nil
	}
	solver, best, bestScore := t.white.solver(ctx, t.labels, k, s), 1, -1.0
	for number := 1; number <= min(s.iterations, best+patience) && ctx.Err() == nil; number++ {
		observer.Progress("held-out identities", number-1, s.iterations)
		solver.iterate(ctx)
		coder, err := solver.coder()
		if err != nil {
			return 0, err
		}
		if score := t.score(solver.now.metric.distance(s), linalg.Mul(t.heldOut, coder)); score > bestScore {
			best, bestScore = number, score
		}
	}
	observer.Resolved("iterations", float64(best))
	return best, ctx.Err()
}

// holdOut parts the rows by identity. It holds none out if too few identities
// have a pair.
func holdOut(set algos.Training, share float64) (kept, held []int) {
	people := pairs.Groups(set.Labels)
	set.Rand("held-out identities").Shuffle(len(people), func(a, b int) { people[a], people[b] = people[b], people[a] })
	paired := slices.DeleteFunc(slices.Clone(people), func(rows []int) bool { return len(rows) < 2 })
	wanted := min(int(share*float64(len(paired))), mostHeldOut/2)
	if wanted < fewestHeldOut {
		return nil, nil
	}
	each := mostHeldOut / wanted
	for _, rows := range people {
		if len(rows) < 2 || wanted == 0 {
			kept = append(kept, rows...)
			continue
		}
		wanted--
		for i := range min(len(rows), each) { // evenly spaced, as files are often sorted by camera
			held = append(held, rows[i*len(rows)/min(len(rows), each)])
		}
	}
	return kept, held
}

func subset(set algos.Training, rows []int) algos.Training {
	out := algos.Training{Rows: algos.Rows{X: linalg.Gather(set.X, rows)}, Seed: set.Seed, Split: set.Split}
	for _, i := range rows {
		if out.Labels = append(out.Labels, set.Labels[i]); set.Cameras != nil {
			out.Cameras = append(out.Cameras, set.Cameras[i])
		}
	}
	return out
}

// reciprocalRank sums 1/(the rank of the first match) over rows, each searching
// the other cameras, or all other rows if its match is in none of them.
func reciprocalRank(distances algos.Matrix, people, cameras []int) float64 {
	sum := 0.0
	for _, mates := range pairs.Groups(people) {
		across := cameras != nil && slices.ContainsFunc(mates, func(j int) bool { return cameras[j] != cameras[mates[0]] })
		for _, i := range mates {
			searched := func(j int) bool { return j != i && (!across || cameras[j] != cameras[i]) }
			match, rank := float32(math.Inf(1)), 1
			for _, j := range mates {
				if searched(j) {
					match = min(match, distances.At(i, j))
				}
			}
			for j, distance := range distances.Row(i) {
				if distance <= match && people[j] != people[i] && searched(j) {
					rank++
				}
			}
			sum += 1 / float64(rank)
		}
	}
	return sum
}
