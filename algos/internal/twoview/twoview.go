// Package twoview holds what the methods share that give probes and gallery images
// a centred kernel each, and map both into one space.
package twoview

import (
	"context"
	"errors"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/kernels"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

// The name is that of the first method to store this model.
func init() { algos.RegisterModel("kcca.1", &Model{}) }

// Model encodes a row by the view of its camera, and compares by cosine.
type Model struct {
	Views [2]View
	// ByRole gives queries the first view and the gallery the second, whatever their
	// cameras. It is for sets that do not have exactly two.
	ByRole bool
}

// View encodes rows as k(x)·A − Offset, which is k̄(x)·A.
type View struct {
	Camera int
	Map    models.Kernel
	Offset []float32
}

// Solver returns each view's map A from the two centred kernels, which it may modify.
type Solver func(centred [2]linalg.Matrix64) ([2]linalg.Matrix64, error)

// Draw returns a pair of images per identity.
func Draw(set algos.Training, params algos.Params) (pairs.Views, error) {
	matched := pairs.Across(set.Labels, set.Cameras, 1, params.Int("samples")/2, set.Rand("cross-camera pairs"))
	if matched.People < 2 {
		return matched, errors.New("it takes two or more training identities with two images each")
	}
	return matched, nil
}

// Train fits a kernel on each side of the pairs, and takes their maps from solve.
// The columns of a map must sum to zero, as any mix of a centred kernel's do.
func Train(ctx context.Context, set algos.Training, matched pairs.Views, params algos.Params, observer algos.Observer, solve Solver) (algos.Model, algos.Stop, error) {
	var (
		centred [2]linalg.Matrix64
		means   [2]algos.Matrix
	)
	m := &Model{ByRole: !matched.TwoCameras}
	for v, rows := range [2][]int{matched.Probes, matched.Gallery} {
		kernel, k, err := kernels.Fit(ctx, set.Rows, rows, params, observer)
		if err != nil {
			return nil, algos.Failed, err
		}
		m.Views[v].Map.Kernel, centred[v] = kernel, kernels.Centre(k)
		means[v] = algos.Matrix{Rows: 1, Cols: k.Cols, Data: linalg.ColumnMeans(k)}
		if matched.TwoCameras {
			m.Views[v].Camera = set.Cameras[rows[0]]
		}
	}
	observer.Progress("shared space", 0, 0)
	maps, err := solve(centred)
	if err != nil {
		return nil, algos.Failed, err
	}
	for v := range m.Views {
		view := &m.Views[v]
		view.Map.A = linalg.Convert[float32](maps[v])
		view.Offset = linalg.Mul(means[v], view.Map.A).Data
	}
	return m, algos.Solved, nil
}

// EncodeQueries implements algos.QueryEncoder.
func (m *Model) EncodeQueries(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if m.ByRole {
		return m.Views[0].Encode(ctx, rows)
	}
	return m.Encode(ctx, rows)
}

// Encode implements algos.Model. It takes rows without cameras for probes, which
// come from the first camera.
func (m *Model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	switch {
	case m.ByRole:
		return m.Views[1].Encode(ctx, rows)
	case len(rows.Cameras) == 0:
		return m.Views[0].Encode(ctx, rows)
	}
	out := algos.NewMatrix(rows.X.Rows, len(m.Views[0].Offset))
	for _, members := range pairs.Groups(rows.Cameras) {
		camera, view := rows.Cameras[members[0]], m.Views[0]
		if camera != view.Camera {
			view = m.Views[1]
		}
		if camera != view.Camera {
			return algos.Encoding{}, fmt.Errorf("the model knows two cameras, and row %d is from a third", members[0])
		}
		if len(members) == rows.X.Rows {
			return view.Encode(ctx, rows)
		}
		part, err := view.Encode(ctx, algos.Rows{X: linalg.Gather(rows.X, members)})
		if err != nil {
			return algos.Encoding{}, err
		}
		for at, i := range members {
			copy(out.Row(i), part.Vectors.Row(at))
		}
	}
	return algos.Encoding{Vectors: out}, nil
}

// Encode maps rows through this view.
func (v View) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	e, err := v.Map.Encode(ctx, rows)
	return algos.Encoding{Vectors: linalg.Centred(e.Vectors, v.Offset)}, err
}

// Distance implements algos.Model.
func (*Model) Distance() algos.Distance { return algos.Distance{Kind: algos.Cosine} }
