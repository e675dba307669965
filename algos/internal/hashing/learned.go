package hashing

import (
	"context"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

func init() {
	algos.RegisterModel("hash with learned codes", Learned{})
	algos.RegisterModel("cross-modal hash", CrossModal{})
}

// CrossModal is a hash function for images and one for text, whose bits mean the same.
type CrossModal struct {
	Function
	Text Function
}

// EncodeText implements algos.TextEncoder.
func (m CrossModal) EncodeText(ctx context.Context, text algos.Sparse) (algos.Encoding, error) {
	return m.encodeText(ctx, text, false)
}

func (m CrossModal) encodeText(ctx context.Context, text algos.Sparse, keepValues bool) (algos.Encoding, error) {
	rows := linalg.Counting(0, text.Rows)
	return encode(ctx, m.Text, text.Rows, func(from, to int) linalg.Matrix { return linalg.GatherSparse(text, rows[from:to]).Dense() }, keepValues)
}

// Learned is a model with the codes that training gave to some rows. It offers
// whatever that model does.
type Learned struct {
	algos.Model
	Rows  []int
	Codes algos.Codes
}

// LearnedCodes implements algos.CodeLearner.
func (m Learned) LearnedCodes() ([]int, algos.Codes) { return m.Rows, m.Codes }

// EncodeText implements algos.TextEncoder.
func (m Learned) EncodeText(ctx context.Context, text algos.Sparse) (algos.Encoding, error) {
	return algos.EncodeText(ctx, m.Model, text)
}

// EncodeQueries implements algos.QueryEncoder.
func (m Learned) EncodeQueries(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return algos.EncodeQueries(ctx, m.Model, rows)
}

// Compare implements algos.Comparer.
func (m Learned) Compare(ctx context.Context, queries, gallery algos.Encoding) (algos.Scorer, error) {
	return algos.Compare(ctx, m.Model, queries, gallery)
}

// Asymmetric returns the same under the asymmetric distance.
func (m Learned) Asymmetric() algos.Model {
	m.Model = asymmetric{m.Model.(Function)}
	return m
}
