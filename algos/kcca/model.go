package kcca

import (
	"context"
	"fmt"

	"ranklab/algos"
	"ranklab/algos/internal/models"
	"ranklab/algos/internal/pairs"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("kcca.1", &model{}) }

type model struct{ Views [2]view }

// view encodes one camera's rows as k(x)·A − Offset, which is k̄(x)·A.
type view struct {
	Camera int
	Map    models.Kernel
	Offset []float32
}

// Encode takes rows without cameras for probes, which come from the first camera.
func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if rows.Cameras == nil {
		return m.Views[0].encode(ctx, rows)
	}
	out := algos.NewMatrix(rows.X.Rows, len(m.Views[0].Offset))
	for _, members := range pairs.Groups(rows.Cameras) {
		camera, view := rows.Cameras[members[0]], m.Views[0]
		if camera != view.Camera {
			view = m.Views[1]
		}
		if camera != view.Camera {
			return algos.Encoding{}, fmt.Errorf("kcca knows two cameras, and row %d is from a third", members[0])
		}
		if len(members) == rows.X.Rows {
			return view.encode(ctx, rows)
		}
		part, err := view.encode(ctx, algos.Rows{X: linalg.Gather(rows.X, members)})
		if err != nil {
			return algos.Encoding{}, err
		}
		for at, i := range members {
			copy(out.Row(i), part.Vectors.Row(at))
		}
	}
	return algos.Encoding{Vectors: out}, nil
}

func (v view) encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	e, err := v.Map.Encode(ctx, rows)
	return algos.Encoding{Vectors: linalg.Centred(e.Vectors, v.Offset)}, err
}

func (*model) Distance() algos.Distance { return algos.Distance{Kind: algos.Cosine} }
