package dhpe

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// mostTags bounds the eigenproblem over the tags; the rarest are left out.
const mostTags = 1024

// embed returns E, a row per image, from which dhpe-plus takes its codes: the
// image's text along the directions that the kernel predicts best, blended with
// that prediction.
func (r *regression) embed(ctx context.Context, set algos.Training, p algos.Params, observer algos.Observer) (linalg.Matrix, error) {
	key := fmt.Sprint(r.key, " ", p.Int("rank"), p.Float("blend"))
	e, err := algos.SharedStage(ctx, set.Rows, "dhpe-plus embedding", key, func() (linalg.Matrix, error) {
		observer.Progress("embedding the tags", 0, 0)
		text := weightedText(set)
		directions, err := r.predictable(ctx, set.Rows, text, p.Int("rank"))
		if err != nil {
			return directions, err
		}
		e := linalg.SparseMul(text, directions)
		centre(e)
		toSphere(e)
		w, err := r.fit(ctx, set.Rows, e)
		if err != nil {
			return e, err
		}
		predicted, err := r.kernel.times(ctx, set.Rows, w, func(done, total int) { observer.Progress("embedding the tags", done, total) })
		linalg.Axpy(float32(p.Float("blend")), predicted.Data, e.Data)
		toSphere(e)
		return e, err
	})
	if err == nil && e.Cols < p.Int("rank") {
		observer.Resolved("rank", float64(e.Cols))
	}
	return e, err
}

// toSphere scales the rows to unit length, and centres them so that bits balance.
func toSphere(e linalg.Matrix) {
	linalg.NormalizeRows(e)
	centre(e)
}

// weightedText returns unit rows of the commonest tags, each weighted by
// ln(1 + N/its rows), so that a rare tag says more than a common one. Dense text is
// not weighted, and keeps its largest components.
func weightedText(set algos.Training) linalg.Sparse {
	byTag := linalg.TransposeSparse(set.Tags)
	order, sizes := make([]int, byTag.Rows), make([]float64, byTag.Rows)
	for j := range order {
		_, values := byTag.Row(j)
		if order[j], sizes[j] = j, linalg.SumSquares(values); !set.DenseText && len(values) > 0 {
			sizes[j] = float64(len(values))
			linalg.Scale(float32(math.Log1p(float64(set.X.Rows)/sizes[j])), values)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	return unitRows(linalg.TransposeSparse(linalg.GatherSparse(byTag, order[:min(len(order), mostTags)])))
}

// predictable returns the leading eigenvectors of TᵀΦ(ΦᵀΦ + ηI)⁻¹ΦᵀT, the part of the
// centred text's scatter that the regression explains, each scaled by the fourth
// root of its eigenvalue. It returns at least one, which may be zero.
func (r *regression) predictable(ctx context.Context, rows algos.Rows, text linalg.Sparse, rank int) (linalg.Matrix, error) {
	cross, err := r.textCross(ctx, rows, text)
	if err != nil {
		return cross, err
	}
	explained := r.factor.SolveLower(linalg.Convert[float64](linalg.Transpose(cross)))
	eigen, err := linalg.EigenTop(linalg.ColumnGram(explained), min(rank, text.Cols))
	if err != nil {
		return cross, err
	}
	scales := []float64{}
	for _, value := range eigen.Values {
		if value > 1e-6*max(1, eigen.Values[0]) {
			scales = append(scales, math.Pow(value, 0.25))
		}
	}
	if len(scales) == 0 {
		return linalg.New[float32](text.Cols, 1), nil
	}
	directions := linalg.Columns(eigen.Vectors, 0, len(scales))
	scaleColumns(directions, scales)
	return linalg.Convert[float32](directions), nil
}

// textCross returns TᵀΦ for the centred text, which itself stays sparse.
func (r *regression) textCross(ctx context.Context, rows algos.Rows, text linalg.Sparse) (linalg.Matrix, error) {
	centres := r.kernel.Centres.X.Rows
	cross, part := linalg.New[float32](text.Cols, centres), linalg.New[float32](text.Cols, centres)
	meanText, sums := linalg.New[float32](text.Cols, 1), linalg.New[float32](1, centres)
	for k, j := range text.Index {
		meanText.Data[j] += text.Value[k] / float32(text.Rows)
	}
	err := r.kernel.eachBlock(ctx, rows, func(from int, phi linalg.Matrix) {
		block := linalg.Sparse{Cols: text.Cols}
		for i := range phi.Rows {
			block.AppendRow(text.Row(from + i))
			linalg.Axpy(1, phi.Row(i), sums.Data)
		}
		linalg.SparseMulTo(part, linalg.TransposeSparse(block), phi)
		linalg.Axpy(1, part.Data, cross.Data)
	})
	linalg.Gemm(linalg.Plain, linalg.Plain, -1, meanText, sums, 1, cross)
	return cross, err
}
