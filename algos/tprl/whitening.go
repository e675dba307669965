package tprl

import (
	"context"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/pairs"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

const (
	// mostColumns bounds the width of the rows once each camera has its own block.
	mostColumns = 8192
	// offsetPrior shrinks a camera's mean as if it had this many more rows at zero.
	offsetPrior = 4
	anyCamera   = -1
)

// view sends a row z of one camera to z·W − Offset.
type view struct {
	Camera int
	W      algos.Matrix
	Offset []float32
}

// views has a view per training camera, after one for rows from any other.
type views []view

func (vs views) apply(z algos.Matrix, cameras []int) algos.Matrix {
	if cameras == nil {
		cameras = slices.Repeat([]int{anyCamera}, z.Rows)
	}
	out := algos.NewMatrix(z.Rows, vs[0].W.Cols)
	for _, rows := range pairs.Groups(cameras) {
		v := vs[max(0, slices.IndexFunc(vs, func(v view) bool { return v.Camera == cameras[rows[0]] }))]
		if v.Camera == anyCamera && len(vs) > 1 {
			v.W = vs[1:].mean()
		}
		linalg.EachRow(linalg.Mul(linalg.Gather(z, rows), v.W), func(i int, row []float32) {
			linalg.Axpy(-1, v.Offset, row)
			copy(out.Row(rows[i]), row)
		})
	}
	return out
}

// mean returns the average map, which serves rows of no known camera. The one that
// release 1.0 stored for them can have the wrong shape.
func (vs views) mean() algos.Matrix {
	w := algos.NewMatrix(vs[0].W.Rows, vs[0].W.Cols)
	for _, v := range vs {
		linalg.Axpy(1/float32(len(vs)), v.W.Data, w.Data)
	}
	return w
}

func times(row []float32, w algos.Matrix) []float32 {
	return linalg.Mul(algos.Matrix{Rows: 1, Cols: len(row), Data: row}, w).Data
}

// then returns the views followed by a product with w.
func (vs views) then(w algos.Matrix) views {
	out := make(views, len(vs))
	for i, v := range vs {
		out[i] = view{v.Camera, linalg.Mul(v.W, w), times(v.Offset, w)}
	}
	return out
}

// whitened holds training rows along their principal axes after whitening, with a
// mean squared length of 1, and the maps that put any row there.
type whitened struct {
	x     algos.Matrix
	views views
}

func (w whitened) solver(ctx context.Context, labels []int, k int, s settings) *solver {
	return newSolver(ctx, w.x, linalg.SumSquares(w.x.Data), labels, min(k, w.x.Cols), s)
}

// widened is a training set whose cameras have directions of their own. A row z of
// camera c, less that camera's mean, becomes [√ρ·z, 0, …, √(1 − ρ)·z, …, 0] with the
// second copy in block c. Dot products across cameras are ρ times what they were,
// and a linear map can treat each camera a little differently.
type widened struct {
	set     algos.Training
	sharing float64 // ρ
	cameras [][]int // the rows of each, or nil if there are not two
	means   [][]float32
	span    span.Span
}

func widen(ctx context.Context, set algos.Training, sharing float64) (widened, error) {
	w, wide := widened{set: set, sharing: sharing}, set.X
	if cameras := pairs.Groups(set.Cameras); len(cameras) > 1 {
		w.cameras = cameras
		wide, w.means = cameraBlocks(set.X, cameras, sharing)
	}
	var err error
	w.span, err = span.Of(ctx, algos.Training{Rows: algos.Rows{X: wide}, Seed: set.Seed, Split: set.Split}, false, algos.Discard)
	return w, err
}

// whiten divides by the within-identity covariance, plus ridge times its mean eigenvalue.
func (w widened) whiten(ctx context.Context, ridge float64) (whitened, error) {
	axes, err := whiteAxes(w.span.Coordinates, w.set.Labels, ridge)
	if err != nil {
		return whitened{}, err
	}
	m, r := w.span.Map.Then(axes).Folded(), w.set.X.Cols
	centre, common, own := times(m.Mean, m.W), float32(math.Sqrt(w.sharing)), float32(math.Sqrt(1-w.sharing))
	out := whitened{x: linalg.Mul(w.span.Coordinates, axes), views: views{{anyCamera, m.W, centre}}}
	average := algos.NewMatrix(r, axes.Cols)
	for c, rows := range w.cameras {
		v := view{Camera: w.set.Cameras[rows[0]], W: m.W}
		if w.sharing < 1 {
			v.W = m.W.Slice(0, r).Clone()
			linalg.Axpby(own, m.W.Slice((c+1)*r, (c+2)*r).Data, common, v.W.Data)
		}
		v.Offset = times(w.means[c], v.W)
		linalg.Axpy(1, centre, v.Offset)
		linalg.Axpy(1/float32(len(w.cameras)), v.W.Data, average.Data)
		out.views, out.views[0].W = append(out.views, v), average
	}
	return out, nil
}

// cameraBlocks returns the rows with their cameras' blocks, and each camera's mean.
func cameraBlocks(z algos.Matrix, cameras [][]int, sharing float64) (algos.Matrix, [][]float32) {
	r, blocks := z.Cols, 1
	if sharing < 1 {
		blocks += len(cameras)
	}
	wide, means := algos.NewMatrix(z.Rows, blocks*r), make([][]float32, len(cameras))
	for c, rows := range cameras {
		own := linalg.Gather(z, rows)
		means[c] = linalg.ColumnMeans(own)
		linalg.Scale(float32(len(rows))/float32(len(rows)+offsetPrior), means[c])
		linalg.EachRow(own, func(i int, row []float32) {
			linalg.Axpy(-1, means[c], row)
			linalg.Axpy(float32(math.Sqrt(sharing)), row, wide.Row(rows[i]))
			if blocks > 1 {
				linalg.Axpy(float32(math.Sqrt(1-sharing)), row, wide.Row(rows[i])[(c+1)*r:])
			}
		})
	}
	return wide, means
}

// whiteAxes solves S_total·v = θ·(S_within + ridge)·v, which whitens and finds the
// principal axes of the result at once.
func whiteAxes(x algos.Matrix, labels []int, ridge float64) (algos.Matrix, error) {
	x64 := linalg.Convert[float64](x)
	total, within := linalg.ColumnGram(x64), linalg.ColumnGram(pairs.Deviations(x64, pairs.Groups(labels)))
	linalg.AddDiagonal(within, ridge*max(linalg.Trace(within), 1e-6*linalg.Trace(total))/float64(x.Cols))
	eigen, err := linalg.EigenGeneral(total, within, x.Cols)
	if err != nil {
		return algos.Matrix{}, err
	}
	energy := 0.0
	for _, value := range eigen.Values {
		energy += value
	}
	linalg.Scale(math.Sqrt(float64(x.Rows)/energy), eigen.Vectors.Data)
	return linalg.Convert[float32](eigen.Vectors), nil
}
