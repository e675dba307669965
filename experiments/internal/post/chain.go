package post

import (
	"context"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// Chain is a run's steps, with their settings and what they learned. It is stored
// with models, so its fields keep their names.
type Chain struct {
	Steps      string       // as Parse takes them
	Values     algos.Params // complete, under their full names
	Projection Projection   // set by Fit
}

// Projection maps a row x to (x − Mean)·Axes. An empty one leaves it as it is.
type Projection struct {
	Mean []float32
	Axes algos.Matrix
}

// Search is a comparison that is about to be made.
type Search struct {
	Model            algos.Model
	Queries, Gallery algos.Encoding
	// Own gives each query's own place in the gallery, or −1. It may be nil.
	Own []int

	distance algos.Distance
}

// Entries returns the steps.
func (c Chain) Entries() []Entry {
	steps, _ := Parse(c.Steps) // the plan has checked them
	return steps
}

func (c Chain) params(e Entry) algos.Params {
	params := algos.Params{}
	for _, p := range e.Params {
		params[p.Name] = c.Values[e.Name+"."+p.Name]
	}
	return params
}

// OnVectors names the first step that needs vectors, or returns "".
func (c Chain) OnVectors() string {
	for _, e := range c.Entries() {
		if !e.AnyDistance {
			return e.Name
		}
	}
	return ""
}

// SeesGallery reports whether Compare's distance to one item depends on the others.
func (c Chain) SeesGallery() bool {
	return slices.ContainsFunc(c.Entries(), func(e Entry) bool { return e.queries != nil || e.rank != nil })
}

// ForOneQuery returns the chain without the steps that need all queries at once.
func (c Chain) ForOneQuery() Chain {
	steps := slices.DeleteFunc(c.Entries(), func(e Entry) bool { return e.AllQueries })
	c.Steps = Join(steps)
	return c
}

// Distance returns what compares a model's encodings after Encode.
func (c Chain) Distance(model algos.Model) algos.Distance {
	if c.OnVectors() != "" {
		return algos.Distance{Kind: algos.Cosine}
	}
	return model.Distance()
}

// Fit checks that the steps suit a model, and lets them learn from its encoding of
// the training rows, which is asked for only if a step needs it.
func (c Chain) Fit(model algos.Model, training func() (algos.Encoding, error)) (Chain, error) {
	kind := model.Distance().Kind
	if step := c.OnVectors(); step != "" && !slices.Contains([]algos.DistanceKind{algos.Euclidean, algos.Cosine, ""}, kind) {
		return c, fmt.Errorf("the step %s needs vectors that are compared by Euclidean or cosine distance, and this model's distance is %s", step, kind)
	}
	for _, e := range c.Entries() {
		if e.fit == nil {
			continue
		}
		rows, err := training()
		if err == nil {
			c.Projection, err = e.fit(c.Encode(rows).Vectors, c.params(e))
		}
		if err != nil {
			return c, fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return c, nil
}

// Encode does what the steps do to each row alone, be it a query or a gallery item.
func (c Chain) Encode(e algos.Encoding) algos.Encoding {
	if c.OnVectors() == "" {
		return e
	}
	rows := e.Vectors.Clone()
	linalg.NormalizeRows(rows)
	if p := c.Projection; p.Axes.Rows > 0 {
		rows = linalg.Mul(linalg.Centred(rows, p.Mean), p.Axes)
		linalg.NormalizeRows(rows)
	}
	return algos.Encoding{Vectors: rows}
}

// Gallery does what the steps do to a whole gallery, after Encode.
func (c Chain) Gallery(ctx context.Context, gallery algos.Encoding) (_ algos.Encoding, err error) {
	for _, e := range c.Entries() {
		if e.gallery != nil {
			gallery.Vectors, err = e.gallery(ctx, gallery.Vectors, c.params(e))
		}
	}
	return gallery, err
}

// Compare prepares the distances of a search, after Encode and Gallery.
func (c Chain) Compare(ctx context.Context, s Search) (_ algos.Scorer, err error) {
	s.distance = c.Distance(s.Model)
	for _, e := range c.Entries() {
		if e.rank != nil {
			return e.rank(ctx, s, c.params(e))
		}
		if e.queries == nil {
			continue
		}
		if s.Queries.Vectors, err = e.queries(ctx, s, c.params(e)); err != nil {
			return nil, err
		}
	}
	if c.OnVectors() != "" {
		return s.distance.Scorer(s.Queries, s.Gallery), nil
	}
	return algos.Compare(ctx, s.Model, s.Queries, s.Gallery)
}
