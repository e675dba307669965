package importer

import (
	"maps"
	"slices"
	"testing"

	"ranklab/data/internal/dataset"
	"ranklab/data/internal/format/array"
	"ranklab/internal/linalg"
)

// sourceOf returns a source for arrays in memory, and the set that it fills.
func sourceOf(m Mapping, arrays map[string]any) (*source, *dataset.Set) {
	d := new(dataset.Set)
	src := newSource(m, &d.Log, dataset.Options{})
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		src.main.Variables = append(src.main.Variables, array.Of(name, arrays[name]))
	}
	return src, d
}

func TestNamesGiveRoles(t *testing.T) {
	x := linalg.New[float32](2, 3)
	src, d := sourceOf(Mapping{}, map[string]any{"I_tr": x, "L_tr": []int{1, 2}, "XTest": x, "testgnd": []int{1, 2}, "seed": []int{7}})
	if err := guessVariables(t.Context(), src, meaningsOf(src.main.Variables)); err != nil {
		t.Fatal(err)
	}
	if src.Train != (Roles{Features: "I_tr", Labels: "L_tr"}) || src.Test != (Roles{Features: "XTest", Labels: "testgnd"}) || !slices.Equal(d.Notes, []string{`not used: "seed"`}) {
		t.Errorf("got %+v and the notes %q", src.Mapping, d.Notes)
	}
}

func TestRolesGiveASet(t *testing.T) {
	columns := linalg.Matrix{Rows: 2, Cols: 3, Data: []float32{1, 2, 3, 4, 5, 6}}
	src, d := sourceOf(Mapping{Roles: Roles{Features: "a", Labels: "b"}}, map[string]any{"a": columns, "b": []string{"y", "x", "y"}})
	if err := assemble(t.Context(), src, d); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(d.X.Data, []float32{1, 4, 2, 5, 3, 6}) || !slices.Equal(d.Labels, []int{0, 1, 0}) {
		t.Errorf("got %v and %v", d.X, d.Labels)
	}
}
