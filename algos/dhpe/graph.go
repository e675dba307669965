package dhpe

import (
	"context"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

// nearest finds each row's s nearest views. It is the costliest step, so training
// and every model with the same views share it.
func (v views) nearest(ctx context.Context, rows algos.Rows, s int, observer algos.Observer) (linalg.Neighbours, error) {
	return algos.SharedStage(ctx, rows, "dhpe nearest views", fmt.Sprint(v.ID, " ", s), func() (linalg.Neighbours, error) {
		return linalg.Nearest(ctx, rows.X, v.X, s, linalg.NearestOptions{Mean: true,
			Progress: func(done, total int) { observer.Progress("linking images to exemplars", done, total) }})
	})
}

// exemplarMap returns v(x) for every row: exp(−‖x − pe‖²/σ) on its nearest views,
// scaled to sum to 1.
func exemplarMap(nearest linalg.Neighbours, exemplars int, sigma float64) linalg.Sparse {
	rows := len(nearest.Index) / nearest.K
	v := linalg.Sparse{Rows: rows, Cols: exemplars, Start: make([]int, rows+1),
		Index: nearest.Index, Value: make([]float32, len(nearest.Index))}
	for i := range rows {
		v.Start[i+1] = (i + 1) * nearest.K
		_, squared := nearest.Of(i)
		_, weights := v.Row(i)
		for k, d := range squared {
			weights[k] = float32(math.Exp(float64(squared[0]-d) / sigma)) // the shift cancels, and averts underflow
		}
		linalg.Scale(float32(1/sum(weights)), weights)
	}
	return v
}

// graph is the exemplar graph S = VΛ⁻¹Vᵀ on the training rows, held as its factors.
type graph struct {
	key     string // of the stage, for the stages that build on it
	rows    []int  // the training rows, group by group
	group   []int  // the exemplar of each
	links   int    // s
	sigma   float64
	v       linalg.Sparse
	average linalg.Sparse // Λ⁻¹Vᵀ
}

func buildGraph(ctx context.Context, set algos.Training, found *exemplars, p algos.Params, observer algos.Observer) (*graph, error) {
	links := hashing.Capped(p, "s", len(found.groups), observer)
	key := fmt.Sprint(found.key, " ", p.Int("M"), links)
	return algos.SharedStage(ctx, set.Rows, "dhpe graph", key, func() (*graph, error) {
		nearest, err := found.views.nearest(ctx, set.Rows, links, observer)
		if err != nil {
			return nil, err
		}
		g := &graph{key: key, links: links, sigma: max(sum(nearest.Mean)/float64(set.X.Rows), 1e-30)}
		for e, exemplar := range found.groups {
			for _, row := range exemplar.Members[:min(p.Int("M"), len(exemplar.Members))] {
				g.rows, g.group = append(g.rows, row), append(g.group, e)
			}
		}
		g.v = linalg.GatherSparse(exemplarMap(nearest, len(found.groups), g.sigma), g.rows)
		g.average = linalg.TransposeSparse(g.v)
		for e := range g.average.Rows {
			_, weights := g.average.Row(e)
			linalg.Scale(float32(1/max(sum(weights), 1e-30)), weights)
		}
		return g, nil
	})
}

// smooth sets dst = SZ. Scratch has a row per exemplar.
func (g *graph) smooth(dst, z, scratch linalg.Matrix) {
	linalg.SparseMulTo(scratch, g.average, z)
	linalg.SparseMulTo(dst, g.v, scratch)
}

// start returns the first Z: random codes, averaged over the graph a few times.
func (g *graph) start(ctx context.Context, set algos.Training, bits, steps int, balance bool, observer algos.Observer) (linalg.Matrix, error) {
	return algos.SharedStage(ctx, set.Rows, "dhpe start", fmt.Sprint(g.key, " ", bits, steps, balance), func() (linalg.Matrix, error) {
		rng := set.Rand("dhpe start")
		c := linalg.Gaussian[float32](len(g.rows), bits, rng)
		z, scratch := linalg.New[float32](c.Rows, bits), linalg.New[float32](g.v.Cols, bits)
		projector := projector{balance: balance, rng: rng}
		for step := 0; ; step++ {
			observer.Progress("smoothing the start", step, steps)
			if err := ctx.Err(); err != nil {
				return z, err
			}
			if err := projector.project(z, c); err != nil || step == steps {
				return z, err
			}
			g.smooth(c, z, scratch)
		}
	})
}
