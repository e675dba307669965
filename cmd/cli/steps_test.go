package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"ranklab/experiments"
	"ranklab/internal/synthetic"
	"ranklab/internal/testenv"
)

// The expected scores are those of a NumPy implementation of CMFH with the same defaults,
// over three seeds.
func TestCMFHSearchesWikiInBothDirections(t *testing.T) {
	freshStore(t)
	for options, want := range map[[2]string]float64{
		{"image-text", "learned"}: 0.246, {"text-image", "learned"}: 0.624,
		{"image-text", "encoded"}: 0.238, {"text-image", "encoded"}: 0.371,
	} {
		call := fmt.Sprintf("run --data DATA --method cmfh --set bits=32 --splits 3 --set protocol.direction=%s --set protocol.database=%s", options[0], options[1])
		if got := decoded[experiments.Result](t, line(call, testenv.Data(t, "wiki.mat"))...).Metrics["map@50"].Mean; math.Abs(got-want) > 0.02 {
			t.Errorf("%v: mAP@50 is %.3f, want %.3f", options, got, want)
		}
	}
}

// countingMethod writes a method that adds a line to fits.txt whenever it trains, and
// returns what counts those lines.
func countingMethod(t *testing.T, lines ...string) (fits func() int) {
	t.Helper()
	testenv.WriteFile(t, "mine.py", class(append(lines, fmt.Sprintf(`def fit(self, X): open(%q, "a").write("fit\n")`, must(os.Getwd())+"/fits.txt"))...))
	return func() int {
		text, _ := os.ReadFile("fits.txt") // there is none before the first fit
		return strings.Count(string(text), "\n")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSweepingAStepTrainsAnOutsideMethodOncePerSide(t *testing.T) {
	people := withPython(t)
	fits := countingMethod(t)
	sweep := func(method, grid string) []experiments.Result {
		return decodedRuns(t, line("sweep --data DATA --splits 2 --post whiten+aqe --metrics minp,map --method "+method+" --grid "+grid, people)...)
	}
	mine := sweep("mine.py", "aqe.k=1,2,4")
	if fits() != 4 {
		t.Errorf("two splits, each with two sides, took %d fits", fits())
	}
	if sweep("mine.py", "whiten.power=0.1,0.3"); fits() != 4 {
		t.Errorf("a second sweep brought the fits to %d", fits())
	}
	for i, run := range sweep("euclidean", "aqe.k=1,2,4") {
		if !reflect.DeepEqual(run.Metrics, mine[i].Metrics) || i > 0 && run.Metrics["minp"].Mean == mine[0].Metrics["minp"].Mean {
			t.Errorf("trial %d: euclidean has %v, and its copy %v", i, run.Metrics, mine[i].Metrics)
		}
	}
}

// setUp returns flags for a step, a metric, a protocol and a training set that are not the usual ones.
func setUp(t *testing.T) []string {
	t.Helper()
	other := generated(t, synthetic.Landmarks(200, 40, 30, 5, 2))
	return append(line("--data DATA --protocol leave-one-out --splits 2 --post whiten+dba --set dba.k=3 --metrics map@r,ndcg@5", smallLandmarks(t)), "--train-data", other)
}

func TestAnExportedSpecAndCommandKeepTheWholeSetUp(t *testing.T) {
	freshStore(t)
	t.Chdir(t.TempDir())
	first := decoded[experiments.Result](t, append(line("run --method cosine", ""), setUp(t)...)...)
	succeed(t, "export", first.ID, "--out", "spec.toml")
	succeed(t, "export", first.ID, "--out", "run.json")
	var file struct{ Commands []string }
	if err := json.Unmarshal(must(os.ReadFile("run.json")), &file); err != nil {
		t.Fatal(err)
	}
	for _, call := range []string{"ranklab run --spec spec.toml", file.Commands[0]} {
		freshStore(t)
		again := decoded[experiments.Result](t, strings.Fields(strings.ReplaceAll(call, "'", ""))[1:]...)
		if again.ID != first.ID || !reflect.DeepEqual(again.Metrics, first.Metrics) {
			t.Errorf("%s gave %s with %v, not %s", call, again.ID, again.Metrics, first.ID)
		}
	}
}

func TestSlurmKeepsTheWholeSetUp(t *testing.T) {
	needSlurm(t)
	args := append(line("compare --methods cosine,euclidean", ""), setUp(t)...)
	freshStore(t)
	here := decodedRuns(t, args...)
	freshStore(t)
	for i, run := range decodedRuns(t, append(args, "--slurm")...) {
		if run.ID != here[i].ID || !reflect.DeepEqual(run.Metrics, here[i].Metrics) {
			t.Errorf("through Slurm, %s has %v, and here %v", run.Method, run.Metrics, here[i].Metrics)
		}
	}
}
