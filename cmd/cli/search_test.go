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

func TestSearchByWords(t *testing.T) {
	freshStore(t)
	t.Chdir(t.TempDir())
	for _, method := range []string{"cmfh", "lsh"} {
		id := trainOn(t, "--data demo-landmarks --features pixels,size=4x4 --set bits=64", method)
		succeed(t, "index", id, "--out", method+".idx")
	}
	hits := decoded[[]map[string]any](t, "search", "cmfh.idx", "--text", "Lighthouse!", "--top", "5")
	for _, hit := range hits {
		if !strings.Contains(hit["label"].(string), "Light") {
			t.Errorf("a lighthouse is asked for, and %v found", hit)
		}
	}
	if _, stderr, code := invoke(t, "search", "cmfh.idx", "--text", "lighthouse, xyzzy"); code != 0 || len(hits) != 5 || !strings.Contains(stderr, "passes over them: xyzzy") {
		t.Errorf("exit %d: %s", code, stderr)
	}
	for want, args := range map[string][]string{"knows none": {"cmfh.idx", "xyzzy"}, "no word": {"cmfh.idx", " "}, "offer one: ": {"lsh.idx", "bridge"}} {
		if _, stderr, code := invoke(t, "search", args[0], "--text", args[1]); code == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%v: exit %d: %s", args, code, stderr)
		}
	}
}

func TestInspectListsWinsAndLosses(t *testing.T) {
	inputFolder(t)
	a, b := trainOn(t, "--data a.npz", "itq"), trainOn(t, "--data a.npz")
	ab, ba := decoded[inspection](t, "inspect", a, b), decoded[inspection](t, "inspect", b, a)
	queries := decoded[experiments.Result](t, "show", a).PerSplit[0].ValidQueries
	if c := ab.Against; c.Won == 0 || c.Won != ba.Against.Lost || c.Won+c.Lost+c.Tied != queries || c.Wins[0].AP != ba.Against.Losses[0].OtherAP {
		t.Errorf("%+v\n%+v", c, ba.Against)
	}
	if out := succeed(t, "inspect", b); !strings.Contains(out, "taken for") || strings.Contains(out, "other's") {
		t.Error(out)
	}
	if _, stderr, code := invoke(t, "inspect", a, trainOn(t, "--data a.npz --seed 1")); code != exitUsage || !strings.Contains(stderr, "seed") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}
