package scsp

import (
	"context"
	"errors"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/pca"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
	"ranklab/internal/regions"
)

// reduction takes a region's columns to whitened principal coordinates.
type reduction struct {
	Region regions.Region
	Map    span.Map
	ID     string // a digest of the training rows' coordinates, for the keys of stages
}

type reduced struct {
	Reduction reduction
	whitened  algos.Matrix // the training rows' coordinates
}

// reduceAll whitens each region of a sample of the rows. A region in which the
// rows do not differ is left out.
func reduceAll(ctx context.Context, rows algos.Rows, sample algos.Training, all []regions.Region, params algos.Params, observer algos.Observer) (kept []reduced, err error) {
	components := params.Int("components")
	for l, region := range all {
		observer.Progress("principal directions", l, len(all))
		key := fmt.Sprint(region, components, params.Int("samples"))
		r, err := algos.Stage(ctx, rows, "whitened region", key, func() (reduced, error) { return reduce(ctx, sample, region, components) })
		if errors.Is(err, pca.ErrNoSpread) {
			continue
		}
		if err != nil {
			return nil, err
		}
		kept = append(kept, r)
	}
	if kept == nil {
		return nil, pca.ErrNoSpread
	}
	return kept, nil
}

func reduce(ctx context.Context, set algos.Training, region regions.Region, components int) (reduced, error) {
	set.Rows = algos.Rows{X: region.Of(set.X)}
	s, err := span.Of(ctx, set, false, algos.Discard)
	if err != nil {
		return reduced{}, err
	}
	s = s.Leading(min(components, s.Coordinates.Cols))
	factors := linalg.SquaredNorms(linalg.Transpose(s.Coordinates))
	for j, scatter := range factors {
		factors[j] = float32(math.Sqrt(float64(set.X.Rows) / float64(scatter)))
	}
	for _, m := range []algos.Matrix{s.Coordinates, s.Map.W} {
		linalg.EachRow(m, func(_ int, row []float32) { linalg.MulElements(factors, row) })
	}
	return reduced{reduction{region, s.Map.Folded(), span.Digest(s.Map.Mean, s.Coordinates.Data)}, s.Coordinates}, nil
}

func (r reduction) apply(ctx context.Context, rows algos.Rows) (algos.Matrix, error) {
	return algos.Stage(ctx, rows, "whitened coordinates", fmt.Sprint(r.ID, r.Region), func() (algos.Matrix, error) {
		const height = 256 // rows gathered at a time
		out := algos.NewMatrix(rows.X.Rows, r.Map.W.Cols)
		for from := 0; from < out.Rows; from += height {
			part, err := r.Map.Apply(ctx, algos.Rows{X: r.Region.Of(rows.X.Slice(from, min(from+height, out.Rows)))})
			if err != nil {
				return out, err
			}
			copy(out.Slice(from, out.Rows).Data, part.Data)
		}
		return out, nil
	})
}

// split returns u and v: the first three quarters of the whitened coordinates and
// all of them, each scaled to unit length.
func split[T linalg.Float](whitened linalg.Dense[T]) (u, v linalg.Dense[T]) {
	u, v = linalg.Columns(whitened, 0, whitened.Cols-whitened.Cols/4), whitened.Clone()
	linalg.NormalizeRows(u)
	linalg.NormalizeRows(v)
	return u, v
}
