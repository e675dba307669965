package kmeans

import (
	"context"
	"math"
	"slices"
	"sort"

	"ranklab/internal/linalg"
	"ranklab/internal/parallel"
)

// points is what seeding needs to know of the rows.
type points struct {
	norms   []float32 // squared lengths
	weights []float32 // how many rows each stands for
	// dots returns a row's inner products with all rows, in scratch if it needs room.
	dots func(row int, scratch []float32) []float32
}

func ones(n int) []float32 { return slices.Repeat([]float32{1}, n) }

// seed picks up to K distinct rows by greedy k-means++: of 2 + ln K rows drawn in
// proportion to their squared distance from the seeds so far, it keeps the one
// that lowers the sum of those distances most.
func (p points) seed(ctx context.Context, options Options) ([]int, error) {
	const parallelWork = 1 << 14 // distances that repay starting a goroutine
	var (
		n          = len(p.norms)
		trials     = 2 + int(math.Log(float64(options.K)))
		scratch    = linalg.New[float32](trials, n)
		candidates = make([]int, trials)
		dots       = make([][]float32, trials)
		losses     = make([]float64, trials)
		closest    = slices.Repeat([]float32{math.MaxFloat32}, n)
		cumulative = make([]float64, n)
		total      float64
	)
	for i, weight := range p.weights {
		total += float64(weight)
		cumulative[i] = total
	}
	draw := func() int {
		at := options.Rand.Float64() * total
		return sort.Search(n-1, func(i int) bool { return cumulative[i] > at })
	}
	try := func(from, to int) {
		for t := from; t < to; t++ {
			dots[t] = p.dots(candidates[t], scratch.Row(t))
			losses[t] = -p.gain(candidates[t], dots[t], closest)
		}
	}
	var seeds []int
	for drawn := 1; len(seeds) < options.K && total > 0; drawn = trials {
		for t := range drawn {
			candidates[t] = draw()
		}
		if err := parallel.Blocks(ctx, drawn, 1+parallelWork/n, try); err != nil {
			return nil, err
		}
		best := linalg.ArgMin(losses[:drawn])
		seeds = append(seeds, candidates[best])
		total = p.adopt(candidates[best], dots[best], closest, cumulative)
	}
	return seeds, nil
}

// gain returns how far the summed squared distances fall if row becomes a seed.
func (p points) gain(row int, dots, closest []float32) float64 {
	own, sum := p.norms[row], 0.0
	dots, closest = dots[:len(p.norms)], closest[:len(p.norms)]
	for i, norm := range p.norms {
		if squared := own + norm - 2*dots[i]; squared < closest[i] {
			sum += float64(p.weights[i]) * float64(closest[i]-squared)
		}
	}
	return sum
}

// adopt makes row a seed: it lowers closest, writes its weighted running sums to
// cumulative, and returns the last.
func (p points) adopt(row int, dots, closest []float32, cumulative []float64) float64 {
	const rounding = 1e-6 // a squared distance below this share of the lengths is a duplicate's
	own, total := p.norms[row], 0.0
	closest[row] = 0
	for i, norm := range p.norms {
		if squared := own + norm - 2*dots[i]; squared <= rounding*(own+norm) {
			closest[i] = 0
		} else if squared < closest[i] {
			closest[i] = squared
		}
		total += float64(p.weights[i]) * float64(closest[i])
		cumulative[i] = total
	}
	return total
}
