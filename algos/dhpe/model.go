package dhpe

import (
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
func newModel(hash algos.Model, found *exemplars, y *targets, rows []int, codes linalg.Matrix) (model, error) {
	unexplained, err := y.unexplained(codes)
	return model{hashing.Learned{Model: hash, Rows: rows, Codes: algos.Pack(codes)}, found.groups, unexplained}, err
}

func (m model) Exemplars() []algos.Exemplar { return m.Groups }

func (m model) TagResiduals() []float32 { return m.Unexplained }
