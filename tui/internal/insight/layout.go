package insight

import (
	"context"
	"math"
	"slices"

	"ranklab/internal/seeded"
)

// layOut places each frame's points by t-SNE on their neighbours. A linear
// projection would show nothing, since uncorrelated bits have no principal axes.
// The last frame is laid out first, and each earlier one starts from the one after
// it, so that a point moves only as its neighbours change.
func layOut(ctx context.Context, frames []Frame) error {
	const early, settle, follow, exaggeration = 100, 200, 30, 6
	last, rng := frames[len(frames)-1], seeded.Rand(0, 0, "map")
	points := make([][2]float64, len(last.nearest))
	for i := range points {
		points[i] = [2]float64{rng.NormFloat64() / 100, rng.NormFloat64() / 100}
	}
	relax(ctx, points, last.nearest, exaggeration, early)
	relax(ctx, points, last.nearest, 1, settle)
	for i := range slices.Backward(frames) {
		if i == len(frames)-1 || !slices.EqualFunc(frames[i].nearest, frames[i+1].nearest, slices.Equal) {
			relax(ctx, points, frames[i].nearest, 1, follow)
		}
		frames[i].Points = slices.Clone(points)
	}
	fitUnitSquare(frames)
	return ctx.Err()
}

// relax takes gradient steps, with momentum, on the divergence between the
// neighbours' weights, which fall as 1/rank, and q_ij ∝ 1/(1 + ‖y_i − y_j‖²).
func relax(ctx context.Context, points [][2]float64, nearest [][]int, exaggeration float64, steps int) {
	const momentum, gravity = 0.7, 0.002 // gravity keeps clusters from drifting apart without end
	n := len(points)
	velocity, push, pull := make([][2]float64, n), make([][2]float64, n), make([][2]float64, n)
	between := func(i, j int) (dx, dy, q float64) {
		dx, dy = points[i][0]-points[j][0], points[i][1]-points[j][1]
		return dx, dy, 1 / (1 + dx*dx + dy*dy)
	}
	exchange := func(forces [][2]float64, i, j int, x, y float64) {
		forces[i][0], forces[i][1], forces[j][0], forces[j][1] = forces[i][0]+x, forces[i][1]+y, forces[j][0]-x, forces[j][1]-y
	}
	var weights float64
	for rank := range nearest[0] {
		weights += 2 / float64(rank+1)
	}
	for ; steps > 0 && n > 1 && ctx.Err() == nil; steps-- {
		clear(push)
		clear(pull)
		total := 0.0
		for i := range n {
			for j := range i {
				dx, dy, q := between(i, j)
				total += 2 * q
				exchange(push, i, j, q*q*dx, q*q*dy)
			}
			for rank, j := range nearest[i] {
				dx, dy, q := between(i, j)
				q *= exaggeration / (weights * float64(rank+1))
				exchange(pull, i, j, q*dx, q*dy)
			}
		}
		for i := range n {
			for axis := range 2 {
				force := push[i][axis]*float64(n)/total - pull[i][axis] - gravity*points[i][axis]
				velocity[i][axis] = momentum*velocity[i][axis] + force/exaggeration
				points[i][axis] += velocity[i][axis]
			}
		}
	}
}

func fitUnitSquare(frames []Frame) {
	for axis := range 2 {
		low, high := math.Inf(1), math.Inf(-1)
		for _, frame := range frames {
			for _, point := range frame.Points {
				low, high = min(low, point[axis]), max(high, point[axis])
			}
		}
		for _, frame := range frames {
			for i := range frame.Points {
				frame.Points[i][axis] = (frame.Points[i][axis] - low) / max(high-low, 1e-12)
			}
		}
	}
}
