package dhpe

import (
	"context"

	"ranklab/algos"
	"ranklab/algos/internal/hashing"
	"ranklab/internal/linalg"
)

func init() { algos.RegisterModel("dhpe", &model{}) }

// learned is what training found out about the training rows.
type learned struct {
	Groups      []algos.Exemplar
	Unexplained []float32 // per tag
	Rows        []int
	Codes       algos.Codes
}

func newLearned(found *exemplars, y *targets, rows []int, codes linalg.Matrix) (learned, error) {
	unexplained, err := y.unexplained(codes)
	return learned{found.groups, unexplained, rows, algos.Pack(codes)}, err
}

// model is the hash function H(x) = [v(x)W > 0].
type model struct {
	Learned learned
	Views   views
	Links   int
	Sigma   float64
	W       linalg.Matrix
}

func (m *model) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	if err := hashing.CheckRows(rows.X, m.Views.X.Cols); err != nil {
		return algos.Encoding{}, err
	}
	nearest, err := m.Views.nearest(ctx, rows, m.Links, algos.Discard)
	if err != nil {
		return algos.Encoding{}, err
	}
	return algos.Encoding{Codes: algos.Pack(linalg.SparseMul(exemplarMap(nearest, m.W.Rows, m.Sigma), m.W))}, ctx.Err()
}

func (m *model) Distance() algos.Distance { return hashing.Hamming() }

func (m *model) LearnedCodes() ([]int, algos.Codes) { return m.Learned.Rows, m.Learned.Codes }

func (m *model) Exemplars() []algos.Exemplar { return m.Learned.Groups }

func (m *model) TagResiduals() []float32 { return m.Learned.Unexplained }
