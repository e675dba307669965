package cli

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"ranklab/experiments"
)

func TestTunedScoresStandBesideTheDefaults(t *testing.T) {
	args := line("compare --data DATA --methods xqda,kissme,euclidean --splits 2 --tune 3", inWorkFolder(t))
	wantAll(t, succeed(t, args...), "rank-1 tuned", "the best of 3 trials", "Nothing to tune in euclidean", "kissme, tuned")
	runs := decodedRuns(t, args...)
	if len(runs) != 5 || runs[0].Tuning != nil || runs[1].Tuning.Trials != 3 || len(runs[1].Tuning.Settings) != 2 || runs[1].Side != experiments.Test {
		t.Fatalf("%+v", runs)
	}
	wantAll(t, succeed(t, "methods", "kissme"), "components: 10 to 120; clip: true or false")
	var ids []string
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	for file, parts := range map[string][]string{"t.tex": {"tuned", "--tune 3"}, "t.csv": {"xqda tuned"}, "t.json": {`"tuning"`}} {
		succeed(t, append([]string{"export", "--out", file}, ids...)...)
		text, _ := os.ReadFile(file)
		wantAll(t, string(text), parts...)
	}
	succeed(t, "runs", "delete", runs[1].ID)
	if strings.Contains(succeed(t, "runs"), runs[1].ID) {
		t.Error("the tuned result is still listed")
	}
	succeed(t, runs[1].TunedBy...)
	if again := decoded[experiments.Result](t, "show", runs[1].ID); !reflect.DeepEqual(again.Metrics, runs[1].Metrics) {
		t.Errorf("%v gives other scores", runs[1].TunedBy)
	}
}

func TestWrongCallsForTuningAndSplits(t *testing.T) {
	path := inWorkFolder(t)
	for flags, reason := range map[string]string{
		"xqda --tune -1":           "from 1 to",
		"xqda --tune 2 --validate": "must come from the test side",
		"euclidean --tune 2":       "nothing to tune",
		"xqda --splits 0":          "1 or more, or auto",
		"xqda --splits many":       "1 or more, or auto",
	} {
		wantFailure(t, line("compare --data DATA --methods "+flags, path), exitUsage, reason)
	}
}

func TestAnOutsideMethodIsTunedOverItsRanges(t *testing.T) {
	path := withPython(t)
	mustDo(t, os.WriteFile("mine.py", []byte(class(`ranges = {"keep": (1, 12), "kind": ["first", "last"]}`,
		`def __init__(self, keep=1, kind="first", other=0.5): self.keep = keep`, "def transform(self, X): return X[:, :self.keep]")), 0o666))
	runs := decodedRuns(t, line("compare --data DATA --methods mine.py --splits 2 --tune 4", path)...)
	if tuned := runs[1]; !reflect.DeepEqual(tuned.Tuning.Params, []string{"keep", "kind"}) || tuned.Metrics["map"].Mean <= runs[0].Metrics["map"].Mean {
		t.Errorf("%+v gave %v, from %v", tuned.Tuning, tuned.Metrics["map"], runs[0].Metrics["map"])
	}
}
