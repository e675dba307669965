// Package imh is inter-media hashing: the codes F are smooth on the neighbour
// graphs of both images and text, and linear in either. Its cost is cubic in the
// rows, so it learns from a sample.
package imh

import (
	"context"
	"fmt"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/paired"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// Method declares inter-media hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "imh", Title: "Inter-media hashing",
		Summary:  "Finds codes that are smooth on the image and tag graphs and that either view predicts linearly.",
		Citation: "Song, Yang, Yang, Huang and Shen, SIGMOD 2013",
		Task:     algos.Hashing, Group: algos.GroupCrossModal, Origin: algos.Published, Revision: 1,
		Quadratic: "samples past 2,000 rows",
		Tune:      []algos.Tunable{{Param: "beta", Min: 0.01, Max: 100}, {Param: "lambda", Min: 0.01, Max: 100}, {Param: "neighbours", Min: 2, Max: 30}},
		Needs:     algos.Needs{Tags: true}, EncodesText: true,
		Params: []algos.Param{
			algos.Bits(),
			hashing.Weight("beta", "β", 1, "Ridge on the linear map from each view to the codes."),
			hashing.OptionalWeight("lambda", "λ", 1, "Weight of smoothness on the two neighbour graphs."),
			{Name: "neighbours", Type: algos.Int, Min: 1, Max: 200, Log: true, Default: 5, Help: "How many neighbours each row is linked to, in each view."},
			hashing.Samples(2000),
		},
		Check: func(shape algos.Shape, params algos.Params) error {
			n := min(shape.Rows, params.Int("samples"))
			return hashing.CheckBits(params.Int("bits"), hashing.Limit{Bits: n - 1, Reason: fmt.Sprintf("%d sampled rows − 1", n)})
		},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			shape.Rows = min(shape.Rows, params.Int("samples"))
			n := int64(shape.Rows)
			return paired.Memory(shape) + 40*n*n + 8*n*int64(shape.Cols)
		},
		Train: train,
	}
}

// sample holds the rows that are learned from, in both views.
type sample struct {
	rows        []int
	image, text view
}

type view struct {
	x    linalg.Matrix
	span pca.Basis
}

func newSample(ctx context.Context, set algos.Training, n int) (s sample, err error) {
	s.rows = hashing.Sample(set, n)
	images := set.Rows // the whole set shares its span with other methods
	if n < set.X.Rows {
		images = algos.Rows{X: linalg.Gather(set.X, s.rows)}
	}
	s.image.x, s.text.x = images.X, linalg.GatherSparse(set.Tags, s.rows).Dense()
	if s.image.span, err = pca.Span(ctx, images); err != nil {
		return s, err
	}
	s.text.span, err = paired.TextSpan(ctx, s.text.x)
	return s, err
}

type settings struct {
	beta, lambda float64
	neighbours   int
}

// addCost adds I − X(XᵀX + βI)⁻¹Xᵀ + λΔ to c, where Δ is the Laplacian of the
// view's neighbour graph.
func (v view) addCost(ctx context.Context, c linalg.Matrix64, s settings) error {
	scores, err := v.span.Project(ctx, v.x)
	if err != nil {
		return err
	}
	shrunk := hashing.ScaleRows(linalg.Transpose(scores), func(j int) float64 { return 1 / math.Sqrt(v.span.Scatter[j]+s.beta) })
	linalg.Axpy(-1, linalg.Convert[float64](linalg.ColumnGram(shrunk)).Data, c.Data)
	linalg.AddDiagonal(c, 1)
	near, err := linalg.Nearest(ctx, v.x, v.x, s.neighbours+1, linalg.NearestOptions{})
	if err != nil {
		return err
	}
	for i := range c.Rows {
		nearest, _ := near.Of(i)
		// Among duplicates, a row need not be first in its own list, or in it.
		for _, j := range slices.DeleteFunc(nearest, func(j int32) bool { return int(j) == i })[:s.neighbours] {
			own, other := c.Row(i), c.Row(int(j))
			own[i], other[j] = own[i]+s.lambda/2, other[j]+s.lambda/2
			own[j], other[i] = own[j]-s.lambda/2, other[i]-s.lambda/2
		}
	}
	return nil
}

// cost returns the C of the objective tr(FᵀCF), with both linear maps solved for.
func (s sample) cost(ctx context.Context, with settings) (linalg.Matrix64, error) {
	c := linalg.New[float64](len(s.rows), len(s.rows))
	if err := s.image.addCost(ctx, c, with); err != nil {
		return c, err
	}
	return c, s.text.addCost(ctx, c, with)
}

// smoothest returns the k eigenvectors of C with the least eigenvalues. The
// constant vector would be a dead bit, so its eigenvalue is raised past the rest.
func (s sample) smoothest(ctx context.Context, with settings, k int) (linalg.Matrix, error) {
	c, err := s.cost(ctx, with)
	if err != nil {
		return linalg.Matrix{}, err
	}
	lift := linalg.Trace(c) / float64(c.Rows)
	for i, v := range c.Data {
		c.Data[i] = -v - lift
	}
	eigen, err := linalg.EigenTop(c, k)
	return linalg.Convert[float32](eigen.Vectors), err
}

// medians returns the median of each column.
func medians(m linalg.Matrix) []float32 {
	values := make([]float32, m.Cols)
	linalg.EachRow(linalg.Transpose(m), func(j int, column []float32) {
		slices.Sort(column)
		values[j] = (column[(m.Rows-1)/2] + column[m.Rows/2]) / 2
	})
	return values
}

// hash returns the view's ridge regression to F, cut at its medians.
func (v view) hash(ctx context.Context, f linalg.Matrix, beta float64) (hashing.Linear, error) {
	w, err := v.span.Regress(ctx, v.x, f, beta)
	if err != nil {
		return hashing.Linear{}, err
	}
	predicted, err := pca.Centred{X: v.x, Mean: v.span.Mean}.Mul(ctx, w)
	return hashing.Linear{Mean: v.span.Mean, W: w, Threshold: medians(predicted)}, err
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	bits, n := params.Int("bits"), min(params.Int("samples"), set.X.Rows)
	with := settings{params.Float("beta"), params.Float("lambda"), hashing.Capped(params, "neighbours", n-1, observer)}
	observer.Progress("principal directions", 0, 0)
	s, err := algos.Stage(ctx, set.Rows, "imh sample", fmt.Sprint(n), func() (sample, error) { return newSample(ctx, set, n) })
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("eigenvectors", 0, 0)
	batch := pca.Batch(n, n, bits)
	f, err := algos.Stage(ctx, set.Rows, "imh eigenvectors", fmt.Sprint(n, with, batch), func() (linalg.Matrix, error) { return s.smoothest(ctx, with, batch) })
	if err != nil {
		return nil, algos.Failed, err
	}
	f = linalg.Columns(f, 0, bits)
	var hash hashing.CrossModal
	if hash.Function, err = s.image.hash(ctx, f, with.beta); err != nil {
		return nil, algos.Failed, err
	}
	hash.Text, err = s.text.hash(ctx, f, with.beta)
	return hashing.Learned{Model: hash, Rows: s.rows, Codes: algos.Pack(hashing.Subtract(f, medians(f)))}, algos.Solved, err
}
