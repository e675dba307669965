package tprl

import (
	"context"
	"slices"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("tprl-plus.1", &releasedModel{}) }

// releasedModel is what tprl-plus stored in release 1.0, and is now only read. It takes
// rows into a span, and codes them there by their camera's map.
type releasedModel struct {
	Span  *models.Linear
	Views []view // one for rows of any other camera, and then one per training camera
}

// view sends a row z of one camera to z·W − Offset.
type view struct {
	Camera int
	W      algos.Matrix
	Offset []float32
}

func (m *releasedModel) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	e, err := m.Span.Encode(ctx, rows)
	if err != nil {
		return e, err
	}
	cameras := rows.Cameras
	if cameras == nil {
		cameras = slices.Repeat([]int{-1}, rows.X.Rows)
	}
	out := algos.NewMatrix(rows.X.Rows, m.Views[0].W.Cols)
	for _, group := range pairs.Groups(cameras) {
		v := m.viewOf(cameras[group[0]])
		linalg.EachRow(linalg.Mul(linalg.Gather(e.Vectors, group), v.W), func(i int, row []float32) {
			linalg.Axpy(-1, v.Offset, row)
			copy(out.Row(group[i]), row)
		})
	}
	return algos.Encoding{Vectors: out}, nil
}

// viewOf gives an unknown camera the mean of the others' maps, since the map that was
// stored for it can have the wrong shape.
func (m *releasedModel) viewOf(camera int) view {
	other, known := m.Views[0], m.Views[1:]
	if at := slices.IndexFunc(known, func(v view) bool { return v.Camera == camera }); at >= 0 {
		return known[at]
	}
	if len(known) > 0 {
		other.W = algos.NewMatrix(known[0].W.Rows, known[0].W.Cols)
	}
	for _, v := range known {
		linalg.Axpy(1/float32(len(known)), v.W.Data, other.W.Data)
	}
	return other
}

func (m *releasedModel) Distance() algos.Distance { return m.Span.Metric }
