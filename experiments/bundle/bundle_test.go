package bundle

import (
	"os"
	"path/filepath"
	"testing"

	"ranklab/experiments"
)

// The fixture holds a run of euclidean on the synthetic demo-people.
func TestFormat1Imports(t *testing.T) {
	runner, err := experiments.NewRunner(experiments.Config{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Import(t.Context(), runner.Store(), "testdata/format-1.zip"); err != nil {
		t.Fatal(err)
	}
	if run, err := runner.Store().Load("plain"); err != nil || run.Metrics["rank30"].Mean != 0.295 || len(run.Queries[0].AP) != 200 {
		t.Errorf("%+v: %v", run, err)
	}
}

func TestSourceStaysInItsFolder(t *testing.T) {
	for _, name := range []string{"../mine.py", "a/../../mine.py", "/mine.py", ".", ""} {
		home := t.TempDir()
		_, err := writeSource(home, &experiments.Result{Source: []experiments.SourceFile{{Name: name}}})
		if left, _ := os.ReadDir(home); err == nil || len(left) > 0 {
			t.Errorf("%q: %v, and %v was written", name, err, left)
		}
	}
}

func TestARunFromAnotherSystemNamesTheCopyOfItsSource(t *testing.T) {
	run := &experiments.Result{Source: []experiments.SourceFile{{Name: "mine.py"}}}
	copied := filepath.Join(folderOf("home", run), "mine.py")
	for method, want := range map[string]string{
		`C:\work\mine.py:Mine@small`:             copied + ":Mine@small",
		`exec:python3 "/my work/mine.py" --fast`: "exec:python3 " + copied + " --fast",
		"py:sklearn.decomposition.PCA":           "py:sklearn.decomposition.PCA",
	} {
		spec := experiments.Spec{Method: method}
		if pointAtSource(&spec, "home", run); spec.Method != want {
			t.Errorf("got %s, want %s", spec.Method, want)
		}
	}
}
