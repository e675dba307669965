package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ranklab/experiments"
)

func TestVerifyNamesAnEditedScore(t *testing.T) {
	home := inputFolder(t)
	id := trainOn(t, "--data a.npz --splits 2")
	path := filepath.Join(home, "runs", id, "result.json")
	original, err := os.ReadFile(path)
	mustDo(t, err)
	for what, edit := range map[string]func(metrics, score map[string]any){
		"mean":      func(_, score map[string]any) { score["mean"] = 0.987 },
		"deviation": func(_, score map[string]any) { score["std"] = 0.5 },
		"values":    func(_, score map[string]any) { score["values"] = score["values"].([]any)[:1] },
		"absence":   func(metrics, _ map[string]any) { delete(metrics, "map@50") },
		"invention": func(metrics, _ map[string]any) { metrics["map@500"] = metrics["rank30"] },
	} {
		var record map[string]any
		mustDo(t, json.Unmarshal(original, &record))
		metrics := record["metrics"].(map[string]any)
		edit(metrics, metrics["map@50"].(map[string]any))
		edited, err := json.Marshal(record)
		mustDo(t, err, os.WriteFile(path, edited, 0o666))
		if _, stderr, code := invoke(t, "verify", id); code != exitFailure || !strings.Contains(stderr, "map@50") {
			t.Errorf("%s: exit %d: %s", what, code, stderr)
		}
	}
}

func TestASweepThatCannotBeStoredStillGivesItsScores(t *testing.T) {
	home := inputFolder(t)
	mustDo(t, os.WriteFile(filepath.Join(home, "runs"), nil, 0o666), os.WriteFile(filepath.Join(home, "sweeps"), nil, 0o666))
	stdout, stderr, code := invoke(t, line("sweep --data a.npz --method lsh --splits 2 --grid bits=4,8", "")...)
	if code != exitFailure || !strings.Contains(stdout, "best mean") || !strings.Contains(stderr, "tuned test score") ||
		!strings.Contains(stderr, "could not be stored") || strings.Contains(stderr, "stored as") {
		t.Errorf("exit %d:\n%s%s", code, stdout, stderr)
	}
}

func TestATunedResultHasNoSpec(t *testing.T) {
	inputFolder(t)
	succeed(t, line("sweep --data a.npz --method lsh --splits 2 --grid bits=4,8", "")...)
	id := decodedRuns(t, "runs", "--filter", "tuned")[0].ID
	if _, stderr, code := invoke(t, "export", id, "--out", "tuned.toml"); code != exitUsage || !strings.Contains(stderr, "winners of a sweep") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}

func TestASecondValueIsRefusedWhereOneWouldBeDropped(t *testing.T) {
	inputFolder(t)
	for _, command := range []string{"run --method lsh --data a.npz --data other.npz", "run --data a.npz --method lsh --method itq",
		"features --data photos --features chl --features pixels --out f.npz"} {
		if _, stderr, code := invoke(t, strings.Fields(command)...); code != exitUsage || !strings.Contains(stderr, "takes one") {
			t.Errorf("%s: exit %d: %s", command, code, stderr)
		}
	}
	trainOn(t, "--data a.npz --data a.npz --seed 1 --seed 2")
}

func TestOwnFeaturesBesideOthers(t *testing.T) {
	inputFolder(t)
	succeed(t, line("features --data photos --features pixels,size=8x8 --out finer.npz", "")...)
	own, other := trainOn(t, "--data rows.npz"), trainOn(t, "--data rows.npz --features file:finer.npz")
	succeed(t, "export", own, other, "--out", "t.md")
	table, _ := os.ReadFile("t.md")
	if text := string(table); !strings.Contains(text, "features as in each label") || !strings.Contains(text, "lsh on the set's own") || strings.Count(text, "ranklab run ") != 2 {
		t.Error(text)
	}
	for id, want := range map[string]bool{own: false, other: true} {
		if notes := strings.Join(decoded[experiments.Result](t, "show", id).Notes, "\n"); strings.Contains(notes, "that split only") != want {
			t.Errorf("a note on trained rows is wanted: %t; there is %q", want, notes)
		}
	}
}

func TestAPathThatExistsIsTakenWhole(t *testing.T) {
	inputFolder(t)
	mustDo(t, os.Mkdir("lr=0.1,size=224", 0o777), os.WriteFile("lr=0.1,size=224/m.onnx", []byte("no network"), 0o666))
	for _, options := range []string{"", ",norm=caffe"} {
		_, stderr, _ := invoke(t, "features", "--data", "photos", "--features", "onnx:lr=0.1,size=224/m.onnx"+options, "--out", "f.npz")
		if !strings.Contains(stderr, "m.onnx") || strings.Contains(stderr, "no such file") {
			t.Errorf("the file was not reached: %s", stderr)
		}
	}
}
