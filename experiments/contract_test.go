package experiments

import (
	"context"
	"testing"

	"ranklab/algos"
	"ranklab/internal/linalg"
)

// columns keeps the first columns of a row, as many as a stage says.
type columns struct {
	Keep int
	Kind algos.DistanceKind
}

func (c columns) Distance() algos.Distance { return algos.Distance{Kind: c.Kind} }

func (c columns) Encode(ctx context.Context, rows algos.Rows) (algos.Encoding, error) {
	return algos.Stage(ctx, rows, "columns", "", func() (algos.Encoding, error) {
		return algos.Encoding{Vectors: linalg.Columns(rows.X, 0, c.Keep)}, nil
	})
}

func keepColumns(name string, revision int, model columns, params ...algos.Param) algos.Method {
	return algos.Method{Name: name, Task: algos.AnyTask, Revision: revision, Params: params,
		Train: func(context.Context, algos.Training, algos.Params, algos.Observer) (algos.Model, algos.Stop, error) {
			return model, algos.Solved, nil
		}}
}

func init() {
	algos.RegisterModel("test.columns", columns{})
	algos.Register(keepColumns("two-columns", 1, columns{Keep: 2}), keepColumns("draft", 0, columns{Keep: 30}))
}

func TestMethodsDoNotGetEachOthersStages(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: landmarks(t), Method: "two-columns", Splits: 1}
	run(t, r, spec)
	spec.Method = "draft"
	if after, alone := run(t, r, spec).Metrics["map"].Mean, run(t, newRunner(t), spec).Metrics["map"].Mean; after != alone || alone == 0 {
		t.Errorf("it scores %g after another method, and %g alone", after, alone)
	}
}

func TestAMethodWithoutARevisionIsNeverReused(t *testing.T) {
	r, spec := newRunner(t), Spec{Data: landmarks(t), Splits: 1}
	for method, want := range map[string]bool{"two-columns": true, "draft": false} {
		spec.Method = method
		if run(t, r, spec); run(t, r, spec).Reused != want {
			t.Errorf("%s: reused should be %v", method, want)
		}
	}
}

func TestAnAddedParameterIdentifiesARunOnlyOffItsDefault(t *testing.T) {
	declared := []algos.Param{{Name: "old", Type: algos.Int, Max: 9, Default: 1}, {Name: "new", Type: algos.Int, Max: 9, Default: 1, Added: true}}
	name := func(declared []algos.Param, given algos.Params) string {
		return digest(identifying(declared, must(algos.Complete(declared, given))))
	}
	if released := name(declared[:1], nil); name(declared, nil) != released || name(declared, algos.Params{"new": 2}) == released {
		t.Error("the added parameter should count at 2, and not at 1")
	}
}
