// Package paired holds images and their text in each view's principal
// coordinates, which is all that a linear cross-modal method needs of them.
package paired

import (
	"context"
	"errors"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/pca"
	"ranklab/internal/linalg"
)

// ErrSameText reports text that tells no rows apart.
var ErrSameText = errors.New("every training row has the same tags")

// Views holds the spans of the centred images X and text T.
type Views struct {
	Image, Text pca.Basis
	Cross       linalg.Matrix64 // XᵀT in those coordinates
}

// TextSpan returns every principal direction of the text.
func TextSpan(ctx context.Context, text linalg.Matrix) (pca.Basis, error) {
	span, err := pca.Span(ctx, algos.Rows{X: text})
	if errors.Is(err, pca.ErrNoSpread) {
		err = ErrSameText
	}
	return span, err
}

// Fit returns the views of a training set, as a stage.
func Fit(ctx context.Context, set algos.Training, observer algos.Observer) (Views, error) {
	observer.Progress("principal directions", 0, 0)
	return algos.SharedStage(ctx, set.Rows, "paired views", "", func() (Views, error) { return Of(ctx, set.Rows, set.Tags.Dense()) })
}

// Of returns the views of images and any text.
func Of(ctx context.Context, images algos.Rows, text linalg.Matrix) (v Views, err error) {
	if v.Image, err = pca.Span(ctx, images); err != nil {
		return v, err
	}
	if v.Text, err = TextSpan(ctx, text); err != nil {
		return v, err
	}
	if text, err = v.Text.Project(ctx, text); err != nil {
		return v, err
	}
	cross, err := pca.Centred{X: images.X, Mean: v.Image.Mean}.TransposeMul(ctx, text)
	v.Cross = linalg.Convert[float64](linalg.MulTN(v.Image.Directions, cross))
	return v, err
}

// Canonical holds pairs of directions, one in each view, the most correlated first.
type Canonical struct {
	Image, Text  linalg.Matrix // a column per pair
	Correlations []float64
}

// Canonical returns the canonical directions, given a ridge on XᵀX and one on TᵀT.
func (v Views) Canonical(imageRidge, textRidge float64) (Canonical, error) {
	// whiten multiplies m, in a view's coordinates, by (XᵀX + εI)^(−1/2), in place.
	whiten := func(view pca.Basis, epsilon float64, m linalg.Matrix64) linalg.Matrix64 {
		return hashing.ScaleRows(m, func(j int) float64 { return 1 / math.Sqrt(view.Scatter[j]+epsilon) })
	}
	svd, err := linalg.NewSVD(whiten(v.Image, imageRidge, linalg.Transpose(whiten(v.Text, textRidge, linalg.Transpose(v.Cross)))))
	if err != nil {
		return Canonical{}, err
	}
	return Canonical{Lift(v.Image, whiten(v.Image, imageRidge, svd.U)), Lift(v.Text, whiten(v.Text, textRidge, svd.V)), svd.Values}, nil
}

// Memory estimates the bytes that Fit needs.
func Memory(shape algos.Shape) int64 {
	return pca.SpanMemory(shape) + pca.SpanMemory(algos.Shape{Rows: shape.Rows, Cols: shape.Tags}) + 8*int64(shape.Rows+shape.Cols)*int64(shape.Tags)
}

// Lift returns the weights on a view's own columns, given those on its coordinates.
func Lift(view pca.Basis, weights linalg.Matrix64) linalg.Matrix {
	return linalg.Mul(view.Directions, linalg.Convert[float32](weights))
}
