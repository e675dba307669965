package cli

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"ranklab/experiments"
	"ranklab/internal/synthetic"
)

func TestRunPrintsThePromisedJSON(t *testing.T) {
	freshStore(t)
	run := decoded[struct {
		ID, Status, Method string
		Params             map[string]any
		Metrics            map[string]struct {
			Mean, Std float64
			Values    []float64
		}
		Trace []struct {
			Split, Iteration int
			Objective        float64
			Terms            map[string]float64
		}
	}](t, line("run --data DATA --method DictRWMB --set Β=0.5 --set k=20 --splits 2", generated(t, synthetic.People(60, 2, 50, 0.4)))...)
	names := slices.Sorted(maps.Keys(run.Metrics))
	if !slices.Equal(names, strings.Fields("map map@50 precision@50 rank1 rank10 rank20 rank30 rank5")) {
		t.Errorf("metrics %v", names)
	}
	last, rank1 := run.Trace[len(run.Trace)-1], run.Metrics["rank1"]
	if run.ID == "" || run.Status != "done" || run.Method != "tprl" || run.Params["beta"] != 0.5 || run.Params["K"] != 20.0 ||
		rank1.Mean != (rank1.Values[0]+rank1.Values[1])/2 || last.Split != 1 || last.Iteration != 15 || len(last.Terms) == 0 {
		t.Errorf("%+v", run)
	}
}

func TestExitCodes(t *testing.T) {
	freshStore(t)
	set := smallLandmarks(t)
	for _, c := range []struct {
		line string
		code int
		says string
	}{
		{"compre", 2, `did you mean "compare"`},
		{"run --dta DATA", 2, "did you mean --data"},
		{"run --method dhpe", 2, "--data"},
		{"run --data DATA", 2, "no method"},
		{"run --data DATA --method dhep", 2, `did you mean "dhpe"`},
		{"run --data DATA --method dhpe --set tau=1", 2, "tau"},
		{"run --data DATA --method dhpe --set beta=-1", 2, "out of range"},
		{"run --data DATA --method dhpe --set K=9 --set Cy=3", 2, "Cy"},
		{"run --data DATA --method dhpe --splits 0", 2, "--splits"},
		{"run --data DATA --method dhpe --protocol landmrk", 2, `did you mean "landmark"`},
		{"ablate --data DATA --method itq", 2, "no variants"},
		{"sweep --data DATA --method itq --grid bits=8 --time 5", 2, "--slurm"},
		{"show", 2, "1 arg"},
		{"show 1234", 1, "no run"},
		{"run --data missing.npz --method itq", 1, "missing.npz"},
		{"run --data DATA --method itq --set bits=64", 1, "limit of 40"},
		{"compare --data DATA --methods kcca,xqda", 1, "two cameras"},
	} {
		stdout, stderr, code := invoke(t, line(c.line, set)...)
		if code != c.code || !strings.Contains(stderr, c.says) || stdout != "" {
			t.Errorf("%s: exit %d with %q and output %q; want %d with %q", c.line, code, stderr, stdout, c.code, c.says)
		}
	}
}

func TestATableGoesOnPastALimit(t *testing.T) {
	freshStore(t)
	var statuses []experiments.Status
	for _, run := range decodedRuns(t, line("compare --data DATA --methods itq,lsh --bits 8,64", smallLandmarks(t))...) {
		statuses = append(statuses, run.Status)
	}
	if !slices.Equal(statuses, []experiments.Status{"done", "limit", "done", "done"}) {
		t.Errorf("got %v", statuses)
	}
}

func TestAblateRunsEveryVariant(t *testing.T) {
	freshStore(t)
	table := succeed(t, line("ablate --data DATA --method dhpe --bits 8 --splits 2", smallLandmarks(t))...)
	for variant := range strings.FieldsSeq("dhpe-i dhpe-ii dhpe-iii dhpe-frobenius landmark") {
		if !strings.Contains(table, variant) {
			t.Errorf("no %s in\n%s", variant, table)
		}
	}
}

func TestAKeptRunIsListedShownVerifiedAndRemade(t *testing.T) {
	home := freshStore(t)
	run := decoded[experiments.Result](t, line("run --data DATA --method itq --set bits=8 --set protocol.ap=trapezoid --seed 4", smallLandmarks(t))...)
	succeed(t, "runs", "name", run.ID[:6], "mine\x1b[31m")
	if list := succeed(t, "runs", "--filter", "itq mine"); !strings.Contains(list, run.ID) || strings.Contains(list, "\x1b") {
		t.Errorf("listed as %q", list)
	}
	succeed(t, "verify", run.ID)
	for _, args := range [][]string{
		{"show", run.ID}, append([]string{"run"}, run.Args()...), {"run", "--spec", filepath.Join(home, "runs", run.ID, "spec.toml")},
	} {
		if again := decoded[experiments.Result](t, args...); again.ID != run.ID || !again.Started.Equal(run.Started) {
			t.Errorf("%v gives run %s of %v", args, again.ID, again.Started)
		}
	}
	succeed(t, "runs", "delete", run.ID)
	if left := decodedRuns(t, "runs"); left == nil || len(left) > 0 {
		t.Errorf("after deleting: %v", left)
	}
}

func TestInterruptExitsCleanly(t *testing.T) {
	freshStore(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr strings.Builder
	if code := execute(ctx, line("run --data DATA --method dhpe", smallLandmarks(t)), io.Discard, &stderr); code != 1 || stderr.String() != "ranklab: stopped\n" {
		t.Errorf("exit %d with %q", code, stderr.String())
	}
}

func TestHelpAndCompletion(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		if !cmd.Hidden && (cmd.Short == "" || cmd.Example == "") {
			t.Errorf("%s needs a summary and an example", cmd.Name())
		}
	}
	for typed, want := range map[string]string{"compare --methods dhpe,i": "dhpe,itq", "run --method tprl --set t": "tau=", "run --protocol m": "market"} {
		if offered := succeed(t, line(cobra.ShellCompRequestCmd+" "+typed, "")...); !strings.Contains(offered, want) {
			t.Errorf("%s: no %s in %q", typed, want, offered)
		}
	}
}
