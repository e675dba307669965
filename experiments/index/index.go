// Package index puts a trained model to use. An Index holds a run's descriptor
// settings, scaling and model together with an encoded collection, and answers
// queries without the run store or the training data.
//
// A stored model can be read only if its method is linked in: import
// ranklab/algos/all for the built-in ones.
package index

import (
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/suggest"
)

// Info says what an index was made from and what it takes as a query.
type Info struct {
	Run        string `json:"run"`
	Split      int    `json:"split"`
	Method     string `json:"method"`
	Collection string `json:"collection"` // the name of what was encoded
	Items      int    `json:"items"`

	Distance algos.DistanceKind `json:"distance"`
	// Length is the number of bits in a code, or of values in a vector.
	Length int `json:"length"`
	// Features is the number of values in a raw feature row.
	Features int `json:"features"`
	// Descriptors turn a picture into such a row. There are none if the run was
	// given ready-made features.
	Descriptors []data.Descriptor `json:"descriptors,omitempty"`
	// Cameras names the run's cameras, if the model treats them differently.
	Cameras []string `json:"cameras,omitempty"`
	// Notes holds what a user of the index should know.
	Notes []string `json:"notes,omitempty"`
}

// Index is a model and an encoded collection. It is immutable and safe for
// concurrent use.
type Index struct {
	info          Info
	pipeline      *experiments.Pipeline
	items         algos.Encoding
	names, labels column
	inputs        []string // the files that Build read
}

// Info describes the index. Treat its slices as read-only.
func (ix *Index) Info() Info { return ix.info }

// camera returns the model's number for a camera's name.
func (info Info) camera(name string) (int, error) {
	if number := slices.Index(info.Cameras, name); number >= 0 {
		return number, nil
	}
	return 0, suggest.Unknown("camera", name, info.Cameras)
}

// oneCamera returns the cameras of rows that all come from the named one. It is
// nil if the model has no use for them, or the name is empty.
func (info Info) oneCamera(name string, rows int) ([]int, error) {
	if name == "" || len(info.Cameras) == 0 {
		return nil, nil
	}
	number, err := info.camera(name)
	return slices.Repeat([]int{number}, rows), err
}

// column holds a text per item in two flat slices, so that reading a million
// takes two allocations.
type column struct {
	ends []int32
	text []byte
}

const longestColumn = 1<<31 - 1

func newColumn(items int, text func(item int) string) (column, error) {
	c := column{ends: make([]int32, items)}
	for i := range items {
		if c.text = append(c.text, text(i)...); len(c.text) > longestColumn {
			return c, fmt.Errorf("the names or labels of the first %d items pass the limit of 2 GB", i+1)
		}
		c.ends[i] = int32(len(c.text))
	}
	return c, nil
}

func (c column) at(item int) string {
	if item == 0 {
		return string(c.text[:c.ends[0]])
	}
	return string(c.text[c.ends[item-1]:c.ends[item]])
}

// holds reports whether the column has a text for exactly so many items.
func (c column) holds(items int) bool {
	return len(c.ends) == items && c.ends[0] >= 0 && slices.IsSorted(c.ends) && int(c.ends[items-1]) == len(c.text)
}
