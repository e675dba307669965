package all

import (
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/algos/internal/toy"
)

func TestDeclarationsAreComplete(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) {
		if m.Name != strings.ToLower(m.Name) || slices.Contains([]string{m.Title, m.Summary, m.Group, string(m.Task), string(m.Origin)}, "") || m.Revision < 1 {
			t.Error("it needs a lower-case name, a title, summary, group, task, origin and revision")
		}
		if m.Citation == "" && m.Task != algos.AnyTask && m.Origin != algos.Original {
			t.Error("it has no citation")
		}
		for _, alias := range m.Aliases {
			if found, _ := algos.Lookup(alias); found.Name != m.Name {
				t.Errorf("the alias %s leads to %q", alias, found.Name)
			}
		}
		if _, err := algos.Lookup(m.VariantOf); m.VariantOf != "" && err != nil {
			t.Error(err)
		}
		if _, err := algos.FindParam(m.Params, "bits"); (err == nil) != (m.Task == algos.Hashing) {
			t.Error("hashing methods, and no others, have bits")
		}
		for _, p := range m.Params {
			checkParam(t, m, p)
		}
		for _, preset := range m.Presets {
			if _, err := algos.Complete(m.Params, preset.Values); err != nil || preset.Name == "" || preset.Help == "" {
				t.Errorf("the preset %q needs a name, help and valid values (%v)", preset.Name, err)
			}
		}
	})
}

func checkParam(t *testing.T, m algos.Method, p algos.Param) {
	if !strings.HasSuffix(p.Help, ".") {
		t.Errorf("the help of %s is not a sentence", p.Name)
	}
	numeric := p.Type == algos.Int || p.Type == algos.Float
	if numeric && (p.Min >= p.Max || p.Log && p.Min < 0) || p.Type == algos.Choice && len(p.Choices) < 2 {
		t.Errorf("%s takes %s", p.Name, p.Range())
	}
	if _, err := p.Parse(p.Paper); p.Paper != nil && err != nil {
		t.Errorf("the paper's value: %v", err)
	}
	for _, name := range []string{p.Name, p.Label()} {
		if found, _ := algos.FindParam(m.Params, name); found.Help != p.Help {
			t.Errorf("%s leads to %s, not to %s", name, found.Name, p.Name)
		}
	}
}

// snapshots checks each snapshot while it is valid.
type snapshots struct {
	toy.Trace
	t *testing.T
}

func (o *snapshots) Iteration(it algos.Iteration) {
	o.Trace.Iteration(it)
	if it.Snapshot == nil {
		return
	}
	if codes, rows := it.Snapshot(); codes.Rows != len(rows) && (rows != nil || codes.Rows != small().X.Rows) {
		o.t.Errorf("a snapshot has %d codes for %d rows", codes.Rows, len(rows))
	}
}

func TestObjectivesAreReportedAsDeclared(t *testing.T) {
	everyMethod(t, func(t *testing.T, m algos.Method) {
		trace := &snapshots{t: t}
		_, stop, err := m.Fit(t.Context(), small(), quick(m), trace)
		toy.Must(t, err)
		if !slices.Contains([]algos.Stop{algos.Solved, algos.Converged, algos.IterationLimit}, stop) {
			t.Errorf("it succeeded as %q", stop)
		}
		if (len(trace.Iterations) > 0) != (len(m.Objective) > 0) {
			t.Errorf("it declares %d terms and reports %d iterations", len(m.Objective), len(trace.Iterations))
		}
		for i, it := range trace.Iterations {
			if it.Number > it.Total || i > 0 && it.Number <= trace.Iterations[i-1].Number {
				t.Errorf("report %d is iteration %d of %d", i, it.Number, it.Total)
			}
			if !slices.EqualFunc(it.Terms, m.Objective, func(a algos.Term, b algos.TermInfo) bool { return a.Name == b.Name && b.Formula != "" }) {
				t.Fatalf("it reports %v and declares %v", it.Terms, m.Objective)
			}
			sum := 0.0
			for _, term := range it.Terms {
				sum += term.Value
			}
			toy.Near(t, "the sum of the terms", sum, it.Objective, 1e-6)
		}
		for name := range trace.Values {
			if _, err := algos.FindParam(m.Params, name); err != nil {
				t.Errorf("resolved: %v", err)
			}
		}
	})
}
