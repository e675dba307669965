// Package xcrc implements kernel cross-view collaborative representation. A probe
// and a gallery image are each written as a mix of the training people, seen from
// their own side, and the two mixes are drawn together and compared.
package xcrc

import (
	"context"
	"errors"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/crossview"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

// Method declares xcrc.
func Method() algos.Method {
	return algos.Method{
		Name: "xcrc", Title: "Kernel cross-view collaborative representation",
		Summary:  "Writes a probe and a gallery image as mixes of the training people, in XQDA's subspace, and compares the mixes.",
		Citation: "Prates and Schwartz, arXiv 1611.06969, 2016",
		Task:     algos.ReID, Group: algos.GroupReID, Origin: algos.Published, Revision: 1,
		Quadratic: kernels.Quadratic,
		Params: []algos.Param{
			{Name: "lambda", Symbol: "λ", Type: algos.Float, Min: 1e-5, Max: 100, Log: true, Default: 0.01, Paper: 0.01, Help: "Shrinks the mixes."},
			{Name: "sigma", Symbol: "σ", Type: algos.Float, Min: 0.01, Max: 100, Log: true, Default: 0.8, Paper: 0.8,
				Help: "Width of the Gaussian kernel on unit vectors."},
			crossview.RidgeParam(0.1), kernels.Samples(),
		},
		Tune: []algos.Tunable{{Param: "lambda", Min: 1e-3, Max: 1}, {Param: "sigma", Min: 0.3, Max: 3}, {Param: "ridge", Min: 0.01, Max: 10}},
		Memory: func(shape algos.Shape, params algos.Params) int64 {
			n := int64(min(shape.Classes, params.Int("samples")/2))
			return crossview.Memory(shape, params) + 96*n*n
		},
		Train: train,
	}
}

func train(ctx context.Context, set algos.Training, params algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
	matched := pairs.Across(set.Labels, set.Cameras, 1, params.Int("samples")/2, set.Rand("cross-camera pairs"))
	if matched.People < 2 {
		return nil, algos.Failed, errors.New("xcrc needs two or more training identities with two images each")
	}
	base, z, err := crossview.Base(ctx, set, params, observer)
	if err != nil {
		return nil, algos.Failed, err
	}
	origin, err := base.Map.Apply(ctx, algos.Rows{X: minima(set.X)})
	if err != nil {
		return nil, algos.Failed, err
	}
	m := &model{Base: base, Origin: origin.Data, Sigma: params.Float("sigma"), SecondCamera: -1}
	if matched.TwoCameras {
		m.SecondCamera = set.Cameras[matched.Gallery[0]]
	}
	z = m.directions(z)
	for s, rows := range [2][]int{matched.Probes, matched.Gallery} {
		m.Sides[s].Anchors = meanViews(z, set, rows, matched.TwoCameras)
	}
	observer.Progress("coupling", 0, 0)
	return m, algos.Solved, m.couple(params.Float("lambda"))
}

// meanViews returns, for each listed row, the mean direction of its identity's images:
// of those from the row's own camera, or of all. Taking each image as an anchor would
// make the codes follow how images of one person differ.
func meanViews(z algos.Matrix, set algos.Training, rows []int, byCamera bool) algos.Matrix {
	means := algos.NewMatrix(len(rows), z.Cols)
	linalg.EachRow(means, func(at int, mean []float32) {
		for i, label := range set.Labels {
			if label == set.Labels[rows[at]] && (!byCamera || set.Cameras[i] == set.Cameras[rows[at]]) {
				linalg.Axpy(1, z.Row(i), mean)
			}
		}
		linalg.Normalize(mean)
	})
	return means
}

// minima returns each column's least value, as one row.
func minima(x algos.Matrix) algos.Matrix {
	least := slices.Clone(x.Row(0))
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			least[j] = min(least[j], v)
		}
	}
	return algos.Matrix{Rows: 1, Cols: x.Cols, Data: least}
}

// couple solves a·R_a − b = k_a(x) and b·R_b − a = k_b(y), with R = K + (1 + λ)I, for
// what each side's kernel values add to the codes a and b. By elimination, k_a(x)
// adds u = k_a(x)·(R_a − R_b⁻¹)⁻¹ to a, and u·R_b⁻¹ to b.
func (m *model) couple(lambda float64) (err error) {
	var k, inverse [2]linalg.Matrix64
	identity := linalg.Identity[float64](m.Sides[0].Anchors.Rows)
	for s, side := range m.Sides {
		k[s] = linalg.Convert[float64](m.kernel(side.Anchors, side.Anchors))
		if inverse[s], err = linalg.SolveRidge(k[s], 1+lambda, identity); err != nil {
			return err
		}
	}
	for s := range m.Sides {
		linalg.Axpy(-1, inverse[1-s].Data, k[s].Data)
		var codes [2]linalg.Matrix64
		if codes[s], err = linalg.SolveRidge(k[s], 1+lambda, identity); err != nil {
			return errors.New("the codes have no stable solution: raise lambda")
		}
		codes[1-s] = linalg.Mul(codes[s], inverse[1-s])
		m.Sides[s].Codes = linalg.Convert[float32](linalg.SideBySide(codes[:]...))
	}
	return nil
}

func (m *model) kernel(z, anchors algos.Matrix) algos.Matrix {
	k := linalg.SquaredDistances(z, anchors)
	linalg.EachRow(k, func(_ int, row []float32) {
		for j, squared := range row {
			row[j] = float32(math.Exp(-min(float64(squared)/(2*m.Sigma*m.Sigma), 30))) // the bound keeps products clear of subnormals
		}
	})
	return k
}
