package dhpe

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

func init() {
	algos.RegisterModel("dhpe", model{})
	algos.RegisterModel("dhpe graph hash", graphHash{})
	algos.RegisterModel("dhpe kernel hash", kernelHash{})
}

// model is a hash function, with what training found out about its rows.
type model struct {
	hashing.Learned
	Groups      []algos.Exemplar
	Unexplained []float32 // per tag
}

// newModel takes the codes of the listed training rows, to which y belongs.
func newModel(ctx context.Context, set algos.Training, hash hashing.Function, found *exemplars, y *targets, rows []int, codes linalg.Matrix) (model, error) {
	text, err := textHash(ctx, set, rows, codes)
	if err != nil {
		return model{}, err
	}
	learned := hashing.Learned{Model: hashing.CrossModal{Function: hash, Text: text}, Rows: rows, Codes: algos.Pack(codes)}
	unexplained, err := y.unexplained(codes)
	return model{learned, found.groups, unexplained}, err
}

// Asymmetric returns the same under the asymmetric distance.
func (m model) Asymmetric() algos.Model {
	m.Learned = m.Learned.Asymmetric().(hashing.Learned)
	return m
}

func (m model) Exemplars() []algos.Exemplar { return m.Groups }

func (m model) TagResiduals() []float32 { return m.Unexplained }
