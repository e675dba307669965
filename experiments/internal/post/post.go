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
var Entries = []Entry{whiten, dba, aqe, alphaQE, diffusion, Rerank}

// Entry declares a step. It sets one of the four functions, which say what part
// of a search it changes. They run in this order, and a run has at most one of each.
type Entry struct {
	Name, Summary, Citation string
	Params                  []algos.Param
	// AllQueries says that it looks at all the queries at once, so that it cannot
	// serve a search for one.
	AllQueries bool
	// AnyDistance says that it works on a model's own encodings and distance. Other
	// steps need vectors, which they get at unit length and compare by dot product.
	AnyDistance bool

	fit     func(training algos.Matrix, p algos.Params) (Projection, error)
	gallery func(ctx context.Context, rows algos.Matrix, p algos.Params) (algos.Matrix, error)
	queries func(ctx context.Context, s Search, p algos.Params) (algos.Matrix, error)
	rank    func(ctx context.Context, s Search, p algos.Params) (algos.Scorer, error)
}

func (e Entry) place() int {
	return slices.Index([]bool{e.fit != nil, e.gallery != nil, e.queries != nil, e.rank != nil}, true)
}

// None stands for no steps.
const None = "none"

// Parse returns the steps named in a text such as "whiten+aqe".
func Parse(text string) (steps []Entry, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("+, ", r) }) {
		at := slices.Index(Names(Entries), name)
		switch {
		case name == None:
			continue
		case at < 0:
			return nil, suggest.Unknown("step", name, Names(Entries))
		case len(steps) == 0:
		case steps[len(steps)-1].place() == Entries[at].place():
			return nil, usage.Errorf("the steps %s and %s do the same job: choose one", steps[len(steps)-1].Name, name)
		case steps[len(steps)-1].place() > Entries[at].place():
			return nil, usage.Errorf("the step %s comes before %s: write %[1]s+%[2]s", name, steps[len(steps)-1].Name)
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

// Join writes steps as Parse reads them.
func Join(steps []Entry) string { return strings.Join(Names(steps), "+") }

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
