// Package models holds the kinds of model that the re-id methods share.
package models

import (
	"bytes"
	"context"
	"encoding/gob"

	"ranklab/algos"
	"ranklab/algos/internal/span"
)

func init() { algos.RegisterModel("reid.linear.1", &Linear{}) }

// Linear encodes rows by a linear map.
type Linear struct {
	Map    span.Map
	Metric algos.Distance
}

// storedLinear is Linear without the methods that gob would call again.
type storedLinear Linear

// Encode implements algos.Model.
func (m *Linear) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	vectors, err := m.Map.Apply(ctx, rows)
	return algos.Encoding{Vectors: vectors}, err
}

// Distance implements algos.Model.
func (m *Linear) Distance() algos.Distance { return m.Metric }

// GobEncode stores the map folded, so that a saved model holds no training rows.
func (m *Linear) GobEncode() ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(storedLinear{m.Map.Folded(), m.Metric})
	return out.Bytes(), err
}

// GobDecode reads what GobEncode wrote.
func (m *Linear) GobDecode(stored []byte) error {
	return gob.NewDecoder(bytes.NewReader(stored)).Decode((*storedLinear)(m))
}
