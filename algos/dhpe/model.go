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

// withText joins a hash function, the codes of the listed training rows, and the text encoder that fits them.
func withText(ctx context.Context, set algos.Training, hash hashing.Function, rows []int, codes linalg.Matrix) (hashing.Learned, error) {
	text, err := textHash(ctx, set, rows, codes)
	return hashing.Learned{Model: hashing.CrossModal{Function: hash, Text: text}, Rows: rows, Codes: algos.Pack(codes)}, err
}

// Asymmetric returns the same under the asymmetric distance.
func (m model) Asymmetric() algos.Model {
	m.Learned = m.Learned.Asymmetric().(hashing.Learned)
	return m
}

func (m model) Exemplars() []algos.Exemplar { return m.Groups }

func (m model) TagResiduals() []float32 { return m.Unexplained }
