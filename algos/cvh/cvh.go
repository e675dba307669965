// Package cvh is cross-view hashing. When an image is akin to its own text alone,
// that is canonical correlation analysis, and the bits are the signs of each
// view's canonical variates.
package cvh

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/paired"
	"ranklab/internal/linalg"
)

// Method declares cross-view hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "cvh", Title: "Cross-view hashing",
		Summary:  "Takes the signs of the image directions that correlate best with the tags.",
		Citation: "Kumar and Udupa, IJCAI 2011",
		Task:     algos.Hashing, Group: algos.GroupCrossModal, Origin: algos.Published, Revision: 2,
		Tune:  []algos.Tunable{{Param: "ridge", Min: 0.001, Max: 10}},
		Needs: algos.Needs{Tags: true}, EncodesText: true,
		Params: []algos.Param{
			algos.Bits(),
			hashing.Weight("ridge", "ε", 0.3, "Ridge on each view's Gram matrix, as a share of its mean eigenvalue."),
		},
		Check: func(shape algos.Shape, params algos.Params) error {
			return hashing.CheckBits(params.Int("bits"), hashing.Features(shape), hashing.CentredRows(shape.Rows),
				hashing.Limit{Bits: shape.Tags, Reason: fmt.Sprintf("%d columns of text", shape.Tags)})
		},
		Memory: func(shape algos.Shape, _ algos.Params) int64 { return paired.Memory(shape) },
		Train:  train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	bits, ridge := params.Int("bits"), params.Float("ridge")
	views, err := paired.Fit(ctx, set, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	if err := hashing.CheckBits(bits, hashing.Limit{Bits: views.Cross.Rows, Reason: "the rank of the centred features"},
		hashing.Limit{Bits: views.Cross.Cols, Reason: "the rank of the centred text"}); err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("canonical directions", 0, 0)
	w, err := algos.Stage(ctx, set.Rows, "cvh directions", fmt.Sprint(ridge), func() (paired.Canonical, error) {
		return views.Canonical(ridge*views.Image.MeanScatter(), ridge*views.Text.MeanScatter())
	})
	if err != nil {
		return nil, algos.Failed, err
	}
	return hashing.CrossModal{
		Function: hashing.Linear{Mean: views.Image.Mean, W: linalg.Columns(w.Image, 0, bits)},
		Text:     hashing.Linear{Mean: views.Text.Mean, W: linalg.Columns(w.Text, 0, bits)},
	}, algos.Solved, ctx.Err()
}
