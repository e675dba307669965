package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/internal/linalg"
	"ranklab/internal/synthetic"
)

func TestTheManualsScriptScoresAsEuclidean(t *testing.T) {
	page, err := os.ReadFile("../../docs/elsewhere.md")
	mustDo(t, err)
	withPython(t)
	path := generated(t, synthetic.People(40, 4, 12, 1))
	succeed(t, line("splits --data DATA --splits 3 --seed 7 --out splits", path)...)
	succeed(t, line("features --data DATA --out rows.npz", path)...)
	script := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(page)[1]
	if output, err := exec.CommandContext(t.Context(), os.Getenv("RANKLAB_PYTHON"), "-c", string(script)).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	files, _ := filepath.Glob("results/*.npz")
	sameScores(t, decoded[experiments.Result](t, append(line("eval --data DATA --seed 7 --name mine", path), files...)...),
		decoded[experiments.Result](t, line("run --data DATA --splits 3 --seed 7 --method euclidean", path)...))
}

// elsewhere stands in for another program, which ranks the splits of a set of people.
type elsewhere struct {
	path   string
	x      algos.Matrix
	splits []experiments.SplitRows
}

func newElsewhere(t *testing.T) elsewhere {
	inWorkFolder(t)
	e := elsewhere{path: generated(t, synthetic.People(120, 2, 12, 0.5))}
	d, err := data.Open(t.Context(), e.path, data.Options{})
	mustDo(t, err)
	runner, err := experiments.NewRunner(experiments.Config{Home: t.TempDir()})
	mustDo(t, err)
	e.x = d.X
	e.splits, _, err = runner.Splits(t.Context(), experiments.Spec{Data: e.path, Splits: 3})
	mustDo(t, err)
	return e
}

// write saves the features of a split's two sides, after a change, and returns the file's name.
func (e elsewhere) write(t *testing.T, split int, change func(arrays map[string]any)) string {
	rows := e.splits[split]
	arrays := map[string]any{"split": split, "query_features": linalg.Gather(e.x, rows.Queries), "gallery_features": linalg.Gather(e.x, rows.Gallery)}
	if change != nil {
		change(arrays)
	}
	return generated(t, arrays)
}

func (e elsewhere) eval(files ...string) []string {
	return append(line("eval --data DATA --name mine", e.path), files...)
}

func TestResultsFromElsewhereStandInTables(t *testing.T) {
	e := newElsewhere(t)
	asDistances := func(arrays map[string]any) {
		side := func(name string) algos.Encoding {
			defer delete(arrays, name)
			return algos.Encoding{Vectors: arrays[name].(algos.Matrix)}
		}
		arrays["distances"] = algos.Distance{Kind: algos.Euclidean}.Between(side("query_features"), side("gallery_features"))
	}
	inAnotherOrder := func(arrays map[string]any) {
		queries, gallery := slices.Sorted(slices.Values(e.splits[2].Queries)), slices.Sorted(slices.Values(e.splits[2].Gallery))
		slices.Reverse(queries)
		arrays["query_rows"], arrays["query_features"] = queries, linalg.Gather(e.x, queries)
		arrays["gallery_rows"], arrays["gallery_features"] = gallery, linalg.Gather(e.x, gallery)
	}
	kept := decoded[experiments.Result](t, e.eval(e.write(t, 2, inAnotherOrder), e.write(t, 0, nil), e.write(t, 1, asDistances))...)

	compare := line("compare --data DATA --methods euclidean,mine --splits 3", e.path)
	runs := decodedRuns(t, compare...)
	sameScores(t, runs[0], runs[1])
	if runs[1].ID != kept.ID {
		t.Errorf("the table has run %s, and eval kept %s", runs[1].ID, kept.ID)
	}
	wantAll(t, succeed(t, compare...), "mine (computed elsewhere)", "paired by split")
	succeed(t, "verify", kept.ID)
	wantFailure(t, line("compare --data DATA --methods euclidean,mine --splits 3 --seed 1", e.path), exitFailure, "not on these splits", "--seed 0")
	wantFailure(t, []string{"index", kept.ID, "--out", "mine.idx"}, exitFailure, "no model")
}

func TestFilesThatDoNotFitTheirSplitAreRefused(t *testing.T) {
	e := newElsewhere(t)
	set := func(name string, value any) func(map[string]any) {
		return func(arrays map[string]any) { arrays[name] = value }
	}
	for want, files := range map[string][]string{
		"does not seem to fit split 1": {e.write(t, 0, set("split", 1))},
		"are not those of split 0":     {e.write(t, 0, set("query_rows", e.splits[1].Queries))},
		"there are 60 samples":         {e.write(t, 0, set("query_features", algos.NewMatrix(59, 12)))},
		"must hold split":              {e.write(t, 0, func(arrays map[string]any) { delete(arrays, "split") })},
		"holds split 0 too":            {e.write(t, 0, nil), e.write(t, 0, nil)},
		"none for split 1":             {e.write(t, 0, nil), e.write(t, 2, nil)},
	} {
		wantFailure(t, e.eval(files...), exitFailure, want)
	}
	wantFailure(t, line(fmt.Sprintf("eval DATA --data %s --name xqda", e.path), e.write(t, 0, nil)), exitUsage, "another name")
	if listed := succeed(t, "runs", "--json"); strings.Contains(listed, "mine") {
		t.Errorf("a refused file left a run: %s", listed)
	}
}
