// Package paired holds images and their text in each view's principal
// coordinates, which is all that a linear cross-modal method needs of them.
package paired

import (
	"context"
	"errors"

	"ranklab/algos"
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
	return algos.SharedStage(ctx, set.Rows, "paired views", "", func() (v Views, err error) {
		if v.Image, err = pca.Span(ctx, set.Rows); err != nil {
			return v, err
		}
		text := set.Tags.Dense()
		if v.Text, err = TextSpan(ctx, text); err != nil {
			return v, err
		}
		if text, err = v.Text.Project(ctx, text); err != nil {
			return v, err
		}
		cross, err := pca.Centred{X: set.X, Mean: v.Image.Mean}.TransposeMul(ctx, text)
		v.Cross = linalg.Convert[float64](linalg.MulTN(v.Image.Directions, cross))
		return v, err
	})
}

// Memory estimates the bytes that Fit needs.
func Memory(shape algos.Shape) int64 {
	return pca.SpanMemory(shape) + pca.SpanMemory(algos.Shape{Rows: shape.Rows, Cols: shape.Tags}) + 8*int64(shape.Rows+shape.Cols)*int64(shape.Tags)
}

// Lift returns the weights on a view's own columns, given those on its coordinates.
func Lift(view pca.Basis, weights linalg.Matrix64) linalg.Matrix {
	return linalg.Mul(view.Directions, linalg.Convert[float32](weights))
}
