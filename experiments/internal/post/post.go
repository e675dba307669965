// Package post holds the steps that come between a model's encodings and their
// ranking. Each is one of Entries, and none sees a label.
package post

import (
	"context"
	"slices"
	"strings"

	"ranklab/algos"
	"ranklab/internal/suggest"
	"ranklab/internal/usage"
)

// Entries declares the steps.
var Entries = []Entry{Rerank}

// Entry declares a step.
type Entry struct {
	Name, Summary, Citation string
	Params                  []algos.Param
	// AllQueries says that it looks at all the queries at once, so that it cannot
	// serve a search for one.
	AllQueries bool

	// rank gives the final distances.
	rank func(ctx context.Context, s Search, params algos.Params) (algos.Scorer, error)
}

// Search is a comparison that is about to be made.
type Search struct {
	Model            algos.Model
	Queries, Gallery algos.Encoding
}

// Parse returns the steps named in a text such as "whiten+aqe".
func Parse(text string) (steps []Entry, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("+, ", r) }) {
		at := slices.Index(Names(Entries), name)
		if at < 0 {
			return nil, suggest.Unknown("step", name, Names(Entries))
		}
		if slices.Contains(Names(steps), name) {
			return nil, usage.Errorf("the step %s is given twice", name)
		}
		steps = append(steps, Entries[at])
	}
	return steps, nil
}

// Names returns the names of steps.
func Names(steps []Entry) (names []string) {
	for _, e := range steps {
		names = append(names, e.Name)
	}
	return names
}

// Params declares the parameters of steps under their full names, such as aqe.k.
func Params(steps ...Entry) (declared []algos.Param) {
	for _, e := range steps {
		declared = append(declared, e.renamed(".")...)
	}
	return declared
}

func (e Entry) renamed(separator string) []algos.Param {
	declared := slices.Clone(e.Params)
	for i, p := range declared {
		declared[i].Name = e.Name + separator + p.Name
	}
	return declared
}

// Chain is a run's steps with their settings.
type Chain struct {
	Steps  string       // as Parse takes them
	Values algos.Params // complete, under their full names
}

func (c Chain) entries() []Entry {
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

// Compare prepares the distances of a search, after the steps.
func (c Chain) Compare(ctx context.Context, s Search) (algos.Scorer, error) {
	for _, e := range c.entries() {
		if e.rank != nil {
			return e.rank(ctx, s, c.params(e))
		}
	}
	return algos.Compare(ctx, s.Model, s.Queries, s.Gallery)
}
