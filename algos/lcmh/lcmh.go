// Package lcmh is linear cross-modal hashing: images and text are each described
// by their nearest k-means centres, and projected so that the two agree. It is a
// reconstruction, not checked against the authors' code.
package lcmh

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/algos/internal/kmeans"
	"ranklab/internal/linalg"
)

// Method declares linear cross-modal hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "lcmh", Title: "Linear cross-modal hashing",
		Summary:  "Projects the anchor weights of images so that they agree with those of their tags.",
		Citation: "Zhu, Huang, Shen and Zhao, ACM Multimedia 2013",
		Task:     algos.Hashing, Group: algos.GroupCrossModal, Origin: algos.Reconstruction, Revision: 1,
		Tune:  []algos.Tunable{{Param: "anchors", Min: 100, Max: 2000}, {Param: "nearest", Min: 2, Max: 20}},
		Needs: algos.Needs{Tags: true}, EncodesText: true,
		Params: append([]algos.Param{
			algos.Bits(),
			{Name: "solver", Type: algos.Choice, Choices: []string{"covariance", "difference"}, Default: "covariance",
				Help: "Whether to maximise the views' covariance or minimise their difference, which favours directions that hardly vary."},
		}, anchors.Params(3, 5)...),
		Check: anchors.Check,
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			return 4*anchors.Memory(shape, params) + 4*int64(shape.Rows)*int64(shape.Tags)
		},
		Train: train,
	}
}

func textGraph(ctx context.Context, set algos.Training, s anchors.Settings, observer algos.Observer) (anchors.Graph, error) {
	return algos.Stage(ctx, set.Rows, "text anchor graph", fmt.Sprint(s), func() (anchors.Graph, error) {
		clusters, err := kmeans.Sparse(ctx, set.Tags, kmeans.Options{K: s.Anchors, Iterations: s.Passes, Rand: set.Rand("text k-means"),
			Progress: func(done, total int) { observer.Progress("k-means on tags", done, total) }})
		if err != nil {
			return anchors.Graph{}, err
		}
		return anchors.NewGraph(ctx, set.Tags.Dense(), clusters.Centres, s.Nearest)
	})
}

// byCovariance returns the left singular vectors of the centred Z_xᵀZ_t, above the right ones.
func byCovariance(image, text anchors.Graph) (linalg.Matrix64, error) {
	cross := anchors.Cross(image.Z, text.Z)
	for j, degree := range image.Degree {
		linalg.Axpy(-degree/float64(image.Z.Rows), text.Degree, cross.Row(j))
	}
	svd, err := linalg.NewSVD(cross)
	return linalg.Stack(svd.U, svd.V), err
}

// byDifference returns the eigenvectors of JᵀJ, with
// J = [Z_x, −Z_t], from the least eigenvalue that is not zero upwards.
func byDifference(image, text anchors.Graph) (linalg.Matrix64, error) {
	joined := linalg.Sparse{Cols: image.Z.Cols + text.Z.Cols}
	var columns []int32
	var values []float32
	for i := range image.Z.Rows {
		own, weights := image.Z.Row(i)
		columns, values = append(columns[:0], own...), append(values[:0], weights...)
		own, weights = text.Z.Row(i)
		for k, j := range own {
			columns, values = append(columns, int32(image.Z.Cols)+j), append(values, -weights[k])
		}
		joined.AppendRow(columns, values)
	}
	eigen, err := linalg.EigenSym(anchors.Cross(joined, joined))
	if err != nil {
		return linalg.Matrix64{}, err
	}
	var ascending []int
	for k := len(eigen.Values) - 1; k >= 0; k-- {
		if eigen.Values[k] > 1e-9*eigen.Values[0] {
			ascending = append(ascending, k)
		}
	}
	return linalg.Transpose(linalg.Gather(linalg.Transpose(eigen.Vectors), ascending)), nil
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	bits, settings, solver := params.Int("bits"), anchors.Read(params, set.X.Rows, observer), params.Choice("solver")
	image, err := anchors.Fit(ctx, set, settings, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	text, err := textGraph(ctx, set, settings, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	if err := hashing.CheckBits(bits, anchors.Limit(image.Z.Cols),
		hashing.Limit{Bits: text.Z.Cols - 1, Reason: fmt.Sprintf("%d distinct clusters of text − 1", text.Z.Cols)}); err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("projection", 0, 0)
	all, err := algos.Stage(ctx, set.Rows, "lcmh projection", fmt.Sprint(settings, solver), func() (linalg.Matrix64, error) {
		if solver == "difference" {
			return byDifference(image, text)
		}
		return byCovariance(image, text)
	})
	if err != nil {
		return nil, algos.Failed, err
	}
	if err := hashing.CheckBits(bits, hashing.Limit{Bits: all.Cols, Reason: "the rank of the anchor weights"}); err != nil {
		return nil, algos.Failed, err
	}
	w := linalg.Convert[float32](linalg.Columns(all, 0, bits))
	hash := func(g anchors.Graph, w linalg.Matrix) anchors.Hash {
		return anchors.Hash{Map: g.Map, W: w, Threshold: g.MeanOf(w)}
	}
	return hashing.CrossModal{Function: hash(image, w.Slice(0, image.Z.Cols)), Text: hash(text, w.Slice(image.Z.Cols, w.Rows))}, algos.Solved, ctx.Err()
}
