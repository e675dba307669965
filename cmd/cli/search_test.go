package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"ranklab/data"
	"ranklab/experiments"
)

func TestIndexThenSearchWithAnEmptyStore(t *testing.T) {
	freshStore(t)
	set, file := smallLandmarks(t), filepath.Join(t.TempDir(), "set.idx")
	run := decoded[experiments.Result](t, "run", "--data", set, "--method", "itq", "--set", "bits=16", "--splits", "2")
	if out := succeed(t, "index", run.ID[:6], "--split", "1", "--data", set, "--out", file); !strings.Contains(out, "300 images") || !strings.Contains(out, "split 1") {
		t.Errorf("index printed %q", out)
	}
	if _, stderr, code := invoke(t, "index", run.ID, "--split", "2", "--out", file); code == 0 || !strings.Contains(stderr, "splits 0 to 1") {
		t.Errorf("a split that the run lacks gives exit %d and %q", code, stderr)
	}

	freshStore(t)
	rows, _, err := data.ReadFeatures(set)
	if err != nil {
		t.Fatal(err)
	}
	one := decoded[[]map[string]any](t, "search", file, generated(t, map[string]any{"X": rows.Row(7)}), "--top", "3")
	if len(one) != 3 || len(one[0]) != 4 || one[0]["rank"] != 1.0 || one[0]["distance"] != 0.0 || one[0]["name"] == nil || one[0]["label"] == nil {
		t.Errorf("a bare vector finds %v", one)
	}
	two := decoded[[]map[string]any](t, "search", file, generated(t, map[string]any{"X": rows.Slice(0, 2)}))
	if len(two) != 20 || two[0]["query"] != "row 0" || two[10]["query"] != "row 1" || two[10]["rank"] != 1.0 {
		t.Errorf("two rows find %v", two)
	}
	if out := succeed(t, "search", file, set, "--top", "1"); strings.Count(out, "\n") != 301 || !strings.HasPrefix(out, "query") {
		t.Errorf("the table is\n%s", out)
	}
	for _, wrong := range [][]string{{"search", file}, {"search", file, set, "--top", "0"}, {"index", run.ID}, {"tour"}} {
		if _, stderr, code := invoke(t, wrong...); code != exitUsage {
			t.Errorf("%v gives exit %d and %q", wrong, code, stderr)
		}
	}
}
