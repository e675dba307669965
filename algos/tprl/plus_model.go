package tprl

import (
	"context"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/span"
	"ranklab/internal/linalg"
)

// cohortSize is how many of its nearest anchors say how common a picture's look is.
const cohortSize = 30

func init() { algos.RegisterModel("tprl-plus.2", &plusModel{}) }

// plusModel gives a row two codes in each block, and joins them into one vector.
type plusModel struct {
	Columns int
	Cues    []cue
	Views   views
	Blocks  []block
	Joiner  joiner
}

type block struct {
	Kernel           kernel
	Null, Dictionary projection
}

// codes holds a matrix of unit rows for each block.
type codes []algos.Matrix

// joiner turns a row's codes into the vector [n, a, own], between two of which the
// distance is own + own′ − 2·n·n′ − 2·Σ a_l(M_l − B_l)a_l′ᵀ. That is the squared distance
// in the null spaces, each row's commonness and the dictionaries' polynomial, weighed.
type joiner struct {
	Weights []float64 // of the blocks
	// Cohort holds the anchors' n. A row's mean product with the nearest, times Commonness,
	// is added to each of its distances, twice as the product of two rows is taken off.
	Cohort     algos.Matrix
	Commonness float64
	Metrics    []algos.Distance // of the dictionaries, if they take part
	// Offset and Scale bring the polynomial to the null spaces' mean and spread. Mix is
	// then its share.
	Offset, Scale, Mix float64
}

func (j joiner) weighed(c codes) algos.Matrix {
	out := linalg.SideBySide(c...)
	linalg.EachRow(out, func(_ int, row []float32) {
		for l, block := range c {
			linalg.Scale(float32(math.Sqrt(j.Weights[l])), row[:block.Cols])
			row = row[block.Cols:]
		}
	})
	return out
}

func (j joiner) vectors(null, dictionary codes) algos.Matrix {
	n := j.weighed(null)
	own := algos.Matrix{Rows: n.Rows, Cols: 1, Data: linalg.SquaredNorms(n)}
	if j.Commonness > 0 {
		linalg.EachRow(linalg.MulNT(n, j.Cohort), func(i int, products []float32) {
			own.Data[i] += float32(2 * j.Commonness * meanOfLargest(products, min(cohortSize, 1+len(products)/8)))
		})
	}
	if j.Mix == 0 {
		return linalg.SideBySide(n, own)
	}
	share := j.Mix * j.Scale
	for i := range own.Data {
		own.Data[i] = float32((1-j.Mix)*float64(own.Data[i]) + j.Mix*j.Offset/2)
	}
	for l, a := range dictionary {
		linalg.EachRow(linalg.Mul(a, j.Metrics[l].M), func(i int, row []float32) {
			own.Data[i] += float32(share*j.Weights[l]) * linalg.Dot(row, a.Row(i))
		})
	}
	a := j.weighed(dictionary)
	linalg.Scale(float32(math.Sqrt(1-j.Mix)), n.Data)
	linalg.Scale(float32(math.Sqrt(share)), a.Data)
	return linalg.SideBySide(n, a, own)
}

func meanOfLargest(values []float32, k int) (sum float64) {
	largest := newShortlists(1, k)
	largest.reset()
	for _, v := range values {
		if -v < largest.limits[0] {
			largest.offer(0, nearest{distance: -v})
		}
	}
	for _, entry := range largest.entries {
		sum -= float64(entry.distance)
	}
	return sum / float64(k)
}

// scorer leaves the gallery as it is, and maps the queries a block at a time.
func (j joiner) scorer(queries, gallery algos.Matrix) algos.Scorer {
	var crosses []algos.Matrix
	for l := 0; l < len(j.Metrics) && j.Mix > 0; l++ {
		crosses = append(crosses, j.Metrics[l].M.Clone())
		linalg.Axpy(-1, j.Metrics[l].B.Data, crosses[l].Data)
	}
	return func(from int, dst algos.Matrix) {
		mapped := queries.Slice(from, from+dst.Rows).Clone()
		last := mapped.Cols - 1
		for l, end := len(crosses)-1, last; l >= 0; l-- {
			start := end - crosses[l].Rows
			linalg.EachRow(linalg.Mul(linalg.Columns(mapped, start, end), crosses[l]), func(i int, row []float32) { copy(mapped.Row(i)[start:], row) })
			end = start
		}
		for i := range mapped.Rows {
			mapped.Set(i, last, -0.5) // which adds the gallery's own
		}
		linalg.Gemm(linalg.Plain, linalg.Transposed, -2, mapped, gallery, 0, dst)
		linalg.EachRow(dst, func(i int, row []float32) {
			own := queries.At(from+i, last)
			for k := range row {
				row[k] += own
			}
		})
	}
}

// among returns the distances among rows with these codes.
func (j joiner) among(null, dictionary codes) algos.Matrix {
	v := j.vectors(null, dictionary)
	distances := algos.NewMatrix(v.Rows, v.Rows)
	j.scorer(v, v)(0, distances)
	return distances
}

// calibrated returns the joiner with the dictionaries' metrics, and with the Offset and
// Scale that make both distances alike between training rows of different people.
func (j joiner) calibrated(metrics []algos.Distance, null, dictionary codes, p people) joiner {
	moments := func(j joiner) (mean, deviation float64) {
		var n, sum, squares float64
		distances := j.among(null, dictionary)
		for i := range distances.Rows {
			for k, distance := range distances.Row(i)[:i] {
				if p.apart(i, k) {
					n, sum, squares = n+1, sum+float64(distance), squares+float64(distance)*float64(distance)
				}
			}
		}
		return sum / n, math.Sqrt(max(squares/n-sum*sum/n/n, 1e-8))
	}
	nullMean, nullDeviation := moments(joiner{Weights: j.Weights})
	ourMean, ourDeviation := moments(joiner{Weights: j.Weights, Metrics: metrics, Scale: 1, Mix: 1})
	j.Metrics, j.Scale = metrics, nullDeviation/ourDeviation
	j.Offset = nullMean - j.Scale*ourMean
	return j
}

func (m *plusModel) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if err := span.CheckWidth(rows.X, m.Columns); err != nil {
		return algos.Encoding{}, err
	}
	if rows.X.Rows <= blockRows {
		vectors, err := m.vectors(ctx, rows)
		return algos.Encoding{Vectors: vectors}, err
	}
	var out algos.Matrix
	for from := 0; from < rows.X.Rows; from += blockRows {
		to := min(from+blockRows, rows.X.Rows)
		some := algos.Rows{X: rows.X.Slice(from, to)}
		if rows.Cameras != nil {
			some.Cameras = rows.Cameras[from:to]
		}
		vectors, err := m.vectors(ctx, some)
		if err != nil {
			return algos.Encoding{}, err
		}
		if from == 0 {
			out = algos.NewMatrix(rows.X.Rows, vectors.Cols)
		}
		copy(out.Slice(from, to).Data, vectors.Data)
	}
	return algos.Encoding{Vectors: out}, nil
}

func (m *plusModel) vectors(ctx context.Context, rows algos.Rows) (algos.Matrix, error) {
	var null, dictionary codes
	fromRows := func(ctx context.Context, c cell) (algos.Matrix, error) { return c.distances(ctx, rows) }
	err := eachBlock(ctx, m.Cues, fromRows, func(l int, distances algos.Matrix) error {
		b := m.Blocks[l]
		values := b.Kernel.values(distances, m.Views, rows.Cameras)
		if null = append(null, b.Null.apply(values, m.Views, rows.Cameras)); m.Joiner.Mix > 0 {
			dictionary = append(dictionary, b.Dictionary.apply(values, m.Views, rows.Cameras))
		}
		return nil
	})
	if err != nil {
		return algos.Matrix{}, err
	}
	return m.Joiner.vectors(null, dictionary), nil
}

func (*plusModel) Distance() algos.Distance { return algos.Distance{Kind: algos.Own} }

func (m *plusModel) Compare(_ context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	return m.Joiner.scorer(queries.Vectors, gallery.Vectors), nil
}
