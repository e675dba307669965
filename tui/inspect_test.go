package tui

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ranklab/algos"
	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/experiments/sweep"
	"ranklab/internal/testenv"
	"ranklab/tui/internal/screen/inspect"
	"ranklab/tui/internal/screen/tour"
)

func inspecting(t *testing.T, method string, edit func(*experiments.Spec)) *driver {
	d := start(t, method)
	d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.lab.Draft.Edit(func(spec *experiments.Spec) { spec.Splits = 2; edit(spec) })
	d.press("enter")
	d.visit(inspect.Name)
	return d
}

func shortCodes(spec *experiments.Spec) { spec.Params["bits"] = 8 }

func demoPeople(spec *experiments.Spec) {
	spec.Data, spec.Features, spec.Params["K"] = "demo-people", "pixels,size=8x4", 16
}

// everyView visits each view, at each size, and checks that it shows its text.
func (d *driver) everyView(texts ...string) {
	d.Helper()
	for _, text := range texts {
		for _, size := range []tea.WindowSizeMsg{{Width: 60, Height: 18}, {Width: 160, Height: 50}, {Width: 80, Height: 24}} {
			d.send(size)
			d.press("down + ] - [")
			d.lacks("internal error")
		}
		d.sees(text)
		d.press("right")
	}
}

func TestInspectShowsEveryViewOfAHashingRun(t *testing.T) {
	d := inspecting(t, "dhpe", shortCodes)
	d.everyView("first match at rank", "worst rank", "taken for", "Representative tags", "unexplained", "different codes", "bits differ", "nearest code")
	d.press("left home")
	d.sees("Iteration  0/30")
	d.press("end up space")
	d.sees("Iteration 30/30")
	d.press("n")
	d.sees("split 2/2")
}

func TestInspectShowsEveryViewOfAReIDRun(t *testing.T) {
	d := inspecting(t, "tprl", demoPeople)
	d.everyView("▀▀▀▀", "worst rank", "taken for", "τ = 1", "at first", "✗ impostor", "atoms carry", "nearest code")
}

func TestInspectMapsAMethodWithoutIterations(t *testing.T) {
	d := inspecting(t, "xqda", func(*experiments.Spec) {})
	d.everyView("row ", "worst rank", "taken for", "hardest non-match", "✗ impostor", "The gallery's codes")
}

// The expected ranks are those that evaluation stored.
func TestWorstQueryIsOneKeyAway(t *testing.T) {
	d := inspecting(t, "tprl", demoPeople)
	worst := slices.Max(d.lab.Runs.Current.Queries[0].FirstMatch)
	d.press("w")
	d.sees(fmt.Sprint("✗ first match at rank ", worst, " of"), fmt.Sprint("✓ rank ", worst), "✗ 1 ", "worst first")
	d.press("enter")
	d.sees(fmt.Sprint("✓ ", worst, " "))
}

func TestInspectComparesWithThePinnedRun(t *testing.T) {
	d := inspecting(t, "tprl", demoPeople)
	d.press("g")
	d.sees("Pin another run")
	d.press("p")
	d.visit("Train")
	d.lab.Draft.Edit(func(spec *experiments.Spec) { spec.Params = algos.Params{"K": 3} })
	d.press("enter")
	d.visit(inspect.Name)
	now, before, most := d.lab.Runs.Current.Queries[0], d.lab.Runs.Pinned.Queries[0], 0
	for i := range now.AP {
		if now.AP[i]-before.AP[i] < now.AP[most]-before.AP[most] {
			most = i
		}
	}
	d.press("l")
	d.sees("most lost first", fmt.Sprint("first match at rank ", now.FirstMatch[most], " of"), fmt.Sprint("pinned: rank ", before.FirstMatch[most], ","))
	d.press("right end")
	d.sees("tprl K=3 wins", "pinned rank")
	d.press("enter")
	d.sees("query 1/", "most lost first")
	d.press("x enter enter")
	if figure, err := os.ReadFile("demo-people-tprl-ranked.pdf"); !bytes.HasPrefix(figure, []byte("%PDF")) {
		t.Errorf("%v\n%s", err, d.screen())
	}
	d.press("right right")
	d.sees("vs pinned", "worst rank")
	d.press("right enter")
	d.sees("taken for", "worst first")
}

func TestInspectAnswersAQueryOfTheUsersOwn(t *testing.T) {
	d := inspecting(t, "cmfh", func(spec *experiments.Spec) {
		shortCodes(spec)
		spec.Data, spec.Features, spec.Options["database"] = "demo-landmarks", "pixels,size=4x4", "encoded"
	})
	set, _ := d.lab.Work.Runner.Open(t.Context(), "demo-landmarks")
	picture, _ := set.Pictures.Image(0)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, "mine.png", encoded.String())
	d.press("e mine.png enter")
	d.sees("[Yours]", "mine.png", "1 d=0", "▀▀▀▀")
	d.press("e bridge,xyzzy enter ]")
	d.sees("bridge", "does not know xyzzy")
	d.press("e gone.png enter")
	d.sees("cannot be answered", "no such file")
}

// opensWhole checks which views a run has, and that each of them works.
func (d *driver) opensWhole(has string, lacks ...string) {
	d.Helper()
	d.send(tea.WindowSizeMsg{Width: 160, Height: 50})
	for _, title := range lacks {
		d.lacks(title)
	}
	d.sees(has, "first match at rank")
	d.lacks("trained again")
	for range 10 {
		d.press("right down x esc")
		d.lacks("internal error")
		d.lacks("cannot be worked out")
	}
}

func TestInspectOpensEveryKindOfRun(t *testing.T) {
	other := func(spec *experiments.Spec) {
		x, tags, labels, _ := tinyArrays()
		for i := range x.Data {
			x.Data[i] += float32(i%7) / 3
		}
		if spec.TrainData = "other.npz"; data.WriteNPZ(spec.TrainData, map[string]any{"X": x, "tags": tags, "labels": labels}) != nil {
			t.Fatal("cannot write the set")
		}
	}
	inspecting(t, "dhpe", func(spec *experiments.Spec) { shortCodes(spec); other(spec) }).opensWhole("Map", "Exemplars")
	inspecting(t, "tprl", other).opensWhole("Atoms")
	inspecting(t, "cosine", func(spec *experiments.Spec) { spec.Post = "whiten+aqe" }).opensWhole("Margin")
	inspecting(t, "euclidean", func(spec *experiments.Spec) { *spec = spec.WithProtocol("leave-one-out"); spec.Post = "diffusion" }).opensWhole("Impostors")
	for _, direction := range []string{"text-image", "image-text"} {
		inspecting(t, "cvh", func(spec *experiments.Spec) { shortCodes(spec); spec.Options["direction"] = direction }).opensWhole("Hamming")
	}
}

func TestInspectOpensRunsWithoutOneModelOrClasses(t *testing.T) {
	d := start(t, "xqda")
	runner, tiny := d.lab.Work.Runner, experiments.Spec{Data: d.config.Data, Method: "xqda", Splits: 2}
	open := func(run *experiments.Result, err error) *driver {
		if err != nil {
			t.Fatal(err)
		}
		d.lab.Trainer.Show(run)
		d.visit(inspect.Name)
		d.settle()
		d.press("a")
		return d
	}
	plain, _ := runner.Run(t.Context(), tiny, experiments.RunOptions{})
	if err := report.Export(t.Context(), runner, "theirs.npz", []*experiments.Result{plain}, report.ExportOptions{}); err != nil {
		t.Fatal(err)
	}
	tiny.Protocol = plain.Protocol
	open(runner.EvaluateSplits(t.Context(), tiny, "theirs", []string{"theirs.npz"})).opensWhole("Impostors", "Map")
	d.press("e")
	d.sees("no model to ask")

	swept, err := sweep.Run(t.Context(), runner, sweep.Request{Base: tiny, Search: sweep.Random, Trials: 2}, sweep.Options{})
	if err != nil {
		t.Fatal(err)
	}
	open(report.Load(runner.Store(), swept.ID)).press("n p")
	d.sees("split 2/2")
	open(plain, nil).opensWhole("Wins")

	altered := *plain
	altered.ID, altered.Queries = "altered", []experiments.QueryScores{plain.Queries[0]}
	altered.Queries[0].FirstMatch = slices.Repeat([]int{99}, len(plain.Queries[0].Rows))
	open(&altered, nil).sees("trained again: it was rank 99")

	open(runner.Run(t.Context(), experiments.Spec{Method: "cosine", Data: testenv.WriteFile(t, "rows.csv", "name,u,v\na,1.5,0.1\nb,1.5,0.3\nc,0.1,1.5\nd,0.2,1.5\nq,1.5,0.2\n"),
		GroundTruth: testenv.WriteFile(t, "graded.json", `{"imlist": ["a", "b", "c", "d"], "qimlist": ["q"], "gnd": [{"easy": [0], "hard": [2], "junk": [1]}]}`),
	}, experiments.RunOptions{})).opensWhole("rank 1 of 3")
}

func TestInspectOpensAnOutsideMethod(t *testing.T) {
	d := startOwn(t)
	d.press("enter")
	d.visit(inspect.Name)
	d.opensWhole("Map")
}

func TestHelpOffersTheTour(t *testing.T) {
	d := start(t, "itq")
	d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.press("?")
	d.sees("take the tour")
	d.press(tour.Key)
	d.sees("step 1/")
	if lines := strings.Split(d.screen(), "\n"); len(lines) != 24 || ansi.StringWidth(lines[5]) != 80 {
		t.Errorf("the tour does not fill the window:\n%s", d.screen())
	}
}
