// Package agh is anchor graph hashing: the bits are the signs of the smoothest
// eigenvectors of an anchor graph.
package agh

import (
	"context"
	"errors"
	"fmt"
	"math"

	"ranklab/algos"
	"ranklab/algos/internal/anchors"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("agh two layers", twoLayers{}) }

// Method declares anchor graph hashing.
func Method() algos.Method {
	return algos.Method{
		Name: "agh", Title: "Anchor graph hashing",
		Summary:  "Takes the signs of the smoothest eigenvectors of a graph built through k-means anchors.",
		Citation: "Liu, Wang, Kumar and Chang, ICML 2011",
		Task:     algos.Hashing, Group: algos.GroupHashing, Origin: algos.Published, Revision: 1,
		Tune: []algos.Tunable{{Param: "anchors", Min: 100, Max: 2000}, {Param: "nearest", Min: 2, Max: 20}},
		Params: append([]algos.Param{
			algos.Bits(),
			{Name: "layers", Type: algos.Int, Min: 1, Max: 2, Default: 1,
				Help: "Bits taken from each eigenvector; with two, only the smoother half of the eigenvectors is used."},
		}, anchors.Params(2, 5)...),
		Check: check, Memory: anchors.Memory, Train: train,
	}
}

func check(shape algos.Shape, params algos.Params) error {
	if params.Int("bits")%params.Int("layers") != 0 {
		return errors.New("two layers need an even number of bits")
	}
	return checkLayers(params, anchors.Limit(anchors.Read(params, shape.Rows, algos.Discard).Anchors))
}

// checkLayers holds the code length to a limit on the eigenvectors.
func checkLayers(params algos.Params, limit hashing.Limit) error {
	if params.Int("layers") == 2 {
		limit = hashing.Limit{Bits: 2 * limit.Bits, Reason: "two layers on " + limit.Reason}
	}
	return hashing.CheckBits(params.Int("bits"), limit)
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	settings := anchors.Read(params, set.X.Rows, observer)
	graph, err := anchors.Fit(ctx, set, settings, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	observer.Progress("eigenvectors", 0, 0)
	all, err := algos.Stage(ctx, set.Rows, "agh eigenvectors", fmt.Sprint(settings), func() (linalg.Matrix, error) { return embedding(graph) })
	if err != nil {
		return nil, algos.Failed, err
	}
	if err := checkLayers(params, hashing.Limit{Bits: all.Cols, Reason: fmt.Sprintf("%d usable eigenvectors of the anchor graph", all.Cols)}); err != nil {
		return nil, algos.Failed, err
	}
	hash := anchors.Hash{Map: graph.Map, W: linalg.Columns(all, 0, params.Int("bits")/params.Int("layers"))}
	if params.Int("layers") == 1 {
		return hash, algos.Solved, ctx.Err()
	}
	return addLayer(graph, hash), algos.Solved, ctx.Err()
}

// embedding returns the W whose Y = ZW holds the eigenvectors of the graph,
// smoothest first, with YᵀY = N·I. Eigenvalues near 1 belong to the constant
// vector and to disconnected parts, and are left out.
func embedding(graph anchors.Graph) (linalg.Matrix, error) {
	eigen, err := linalg.EigenSym(graph.Reduced())
	if err != nil {
		return linalg.Matrix{}, err
	}
	first := 0
	var scales []float64
	for _, value := range eigen.Values {
		if value >= 1-1e-3 {
			first++
		} else if value > 1e-8 {
			scales = append(scales, math.Sqrt(float64(graph.Z.Rows)/value))
		}
	}
	w := linalg.Columns(eigen.Vectors, first, first+len(scales))
	linalg.EachRow(w, func(_ int, row []float64) { linalg.MulElements(scales, row) })
	return linalg.Convert[float32](hashing.ScaleRows(w, graph.InverseRoot)), nil
}

// twoLayers gives each projection y a second bit: [y > Above] if y > 0, and
// [y < Below] if not.
type twoLayers struct {
	First        anchors.Hash
	Above, Below []float32
}

// addLayer finds the thresholds that keep each second bit balanced and cut the
// graph least.
func addLayer(graph anchors.Graph, first anchors.Hash) twoLayers {
	y := linalg.SparseMul(graph.Z, first.W)
	positive, size := linalg.New[float32](y.Rows, y.Cols), y.Clone()
	for i, v := range y.Data {
		if v > 0 {
			positive.Data[i] = 1
		} else {
			size.Data[i] = -v
		}
	}
	spread := linalg.Transpose(graph.Smooth(positive))
	positive, size = linalg.Transpose(positive), linalg.Transpose(size)
	model, n := twoLayers{First: first}, float64(y.Rows)
	for k := range y.Cols {
		p := positive.Row(k)
		count, mass := linalg.SumSquares(p), linalg.Dot64(p, size.Row(k))
		beta := (mass - linalg.Dot64(spread.Row(k), size.Row(k))) / max(count-linalg.Dot64(spread.Row(k), p), 1e-9)
		model.Above = append(model.Above, float32((2*mass+(n-count)*beta)/n))
		model.Below = append(model.Below, float32((count*beta-2*mass)/n))
	}
	return model
}

func (m twoLayers) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return hashing.Encode(ctx, m, rows)
}

func (m twoLayers) Project(ctx context.Context, x linalg.Matrix) (linalg.Matrix, error) {
	y, err := m.First.Project(ctx, x)
	both := linalg.New[float32](y.Rows, 2*y.Cols)
	linalg.EachRow(both, func(i int, row []float32) {
		for k, v := range y.Row(i) {
			row[k], row[y.Cols+k] = v, m.Below[k]-v
			if v > 0 {
				row[y.Cols+k] = v - m.Above[k]
			}
		}
	})
	return both, err
}

func (twoLayers) Distance() algos.Distance { return hashing.Hamming() }
