package experiments

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"ranklab/algos"
)

func TestSettingsReachTheRightMethods(t *testing.T) {
	specs := must(newRunner(t).Expand(t.Context(), Comparison{
		Base: Spec{Data: landmarks(t)}, Methods: []string{"euclidean", "dhpe", "DHPE-I", "itq"}, Bits: []int{8, 16},
		Set: []string{"dhpe.β=2", "BETA=1", "iterations=3", "protocol.database=encoded"},
	}))
	var got []algos.Params
	for _, spec := range specs {
		if got = append(got, spec.Params); spec.Protocol != "landmark" || spec.Options["database"] != "encoded" {
			t.Errorf("%s: %s with %v", spec.Method, spec.Protocol, spec.Options)
		}
	}
	want := []algos.Params{{},
		{"beta": 2.0, "iterations": 3.0, "bits": 8.0}, {"beta": 2.0, "iterations": 3.0, "bits": 16.0},
		{"beta": 1.0, "iterations": 3.0, "bits": 8.0}, {"beta": 1.0, "iterations": 3.0, "bits": 16.0},
		{"iterations": 3.0, "bits": 8.0}, {"iterations": 3.0, "bits": 16.0}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestMistakenSettings(t *testing.T) {
	r, set := newRunner(t), landmarks(t)
	for want, c := range map[string]Comparison{
		"--set dhpe.beta=1":        {Methods: []string{"dhpe", "scripted"}, Set: []string{"beta=1"}},
		`did you mean "beta"`:      {Methods: []string{"dhpe"}, Set: []string{"bta=1"}},
		`did you mean "dhpe"`:      {Methods: []string{"dhep"}},
		"--set protocol.database":  {Methods: []string{"dhpe"}, Set: []string{"database=encoded"}},
		"not among the methods":    {Methods: []string{"dhpe"}, Set: []string{"itq.bits=8"}},
		"name=value":               {Methods: []string{"dhpe"}, Set: []string{"beta"}},
		"never mixes":              {Methods: []string{"dhpe", "tprl"}},
		"none of these has a code": {Methods: []string{"cosine"}, Bits: []int{8}},
	} {
		c.Base.Data = set
		_, err := r.Expand(t.Context(), c)
		wantError(t, err, want)
	}
}

func TestAllMeansWhatTheDataCanFeed(t *testing.T) {
	untagged := landmarkArrays()
	delete(untagged, "tags")
	for _, c := range []struct{ set, has, lacks string }{
		{landmarks(t), "dhpe", "tprl"}, {writeSet(t, untagged), "itq", "dhpe"}, {people(t), "tprl", "itq"},
	} {
		var names []string
		for _, spec := range must(newRunner(t).Expand(t.Context(), Comparison{Base: Spec{Data: c.set}, Methods: []string{"all"}})) {
			names = append(names, spec.Method)
		}
		if !slices.Contains(names, c.has) || slices.Contains(names, c.lacks) || !slices.Contains(names, "euclidean") {
			t.Errorf("want %s and not %s in %v", c.has, c.lacks, names)
		}
	}
}

func TestASavedSpecIsTheSameRun(t *testing.T) {
	r, path := newRunner(t), filepath.Join(t.TempDir(), "spec.toml")
	result := run(t, r, Spec{Data: landmarks(t), Method: "dhpe", Seed: 9, Splits: 1,
		Params: algos.Params{"alpha": 1.0 / 3, "bits": 8}, Options: algos.Params{"ap": "expected"}})
	if err := WriteSpec(path, result.Spec); err != nil {
		t.Fatal(err)
	}
	if again := run(t, r, must(ReadSpec(path))); again.ID != result.ID || !again.Reused {
		t.Errorf("run %s became %s", result.ID, again.ID)
	}
}

func TestBadSpecFiles(t *testing.T) {
	for text, want := range map[string]string{
		"data = 'x'\nmethd = 'dhpe'": `line 2: unknown key "methd": did you mean "method"`,
		"splits = 'three'":           "line 1",
		"format = 3\nnovelty = 1":    "has format 3",
	} {
		path := filepath.Join(t.TempDir(), "spec.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := ReadSpec(path)
		wantError(t, err, path, want)
	}
}
