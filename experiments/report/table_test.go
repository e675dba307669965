package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	_ "ranklab/algos/all"
	"ranklab/experiments"
)

const landmark = "landmark"

// made returns a finished landmark run with these scores in every key metric.
func made(method string, params algos.Params, scores ...float64) *experiments.Result {
	m, _ := algos.Lookup(method)
	params, _ = algos.Complete(m.Params, params)
	stat := experiments.Stat{Values: scores}
	for _, score := range scores {
		stat.Mean += score / float64(len(scores))
	}
	return &experiments.Result{Summary: experiments.Summary{
		ID: fmt.Sprint(method, params, scores), Status: experiments.Done, DataName: "set", Fingerprint: "f",
		Spec:    experiments.Spec{Data: "/x/set.npz", Method: method, Protocol: landmark, Splits: len(scores), Side: experiments.Test, Params: params},
		Metrics: map[string]experiments.Stat{"map@50": stat, "precision@50": stat, "map": stat},
	}}
}

func bits(n int) algos.Params { return algos.Params{"bits": n} }

func labelsOf(t Table) (labels []string) {
	for _, row := range t.Rows {
		labels = append(labels, row.Label+row.Mark())
	}
	return labels
}

func TestCodeLengthsBecomeColumns(t *testing.T) {
	limited := made("itq", bits(64), 0.9, 0.9)
	limited.Status, limited.Error = experiments.Limit, "too many bits"
	waiting := &experiments.Result{Summary: experiments.Summary{Status: experiments.Running,
		Spec: experiments.Spec{Data: "set.npz", Method: "dplm", Protocol: landmark}}}
	tables := Tables([]*experiments.Result{limited, made("itq", bits(16), 0.5, 0.5), made("euclidean", nil, 0.4, 0.4),
		made("dplm", bits(16), 0.5, 0.5), waiting, made("lsh", bits(64), 0.1, 0.1)})
	if len(tables) != 3 {
		t.Fatalf("%d tables, want one per key metric", len(tables))
	}
	var got []string
	for _, row := range tables[0].Rows {
		for _, cell := range row.Cells {
			got = append(got, fmt.Sprint(row.Label, row.Mark(), " ", strings.Fields(cell.Text(tables[0].Scale))[0], " ", cell.Best))
		}
	}
	want := []string{"itq 0.500 true", "itq limit false", "euclidean 0.400 false", "euclidean 0.400 true",
		"dplm† 0.500 true", "dplm† running false", "lsh – false", "lsh 0.100 false"}
	if !slices.Equal(got, want) {
		t.Errorf("cells are %q, want %q", got, want)
	}
	if notes := tables[0].Notes(); !slices.Contains(notes, "itq, 64 bits (limit): too many bits") {
		t.Errorf("notes are %q", notes)
	}
}

func TestTablesOfTheSameRunsGiveTrainingTimesOnce(t *testing.T) {
	runs := []*experiments.Result{made("itq", bits(16), 0.5), made("itq", bits(64), 0.6)}
	runs[0].TrainSeconds, runs[1].TrainSeconds = 1, 2
	if text := Text(runs, 100); strings.Count(text, "64 bits") != 3 || strings.Count(text, "training") != 1 {
		t.Errorf("want three tables and one column of times in:\n%s", text)
	}
}

func TestLabelsShowWhatDiffersAndNotesTheRest(t *testing.T) {
	tuned := made("dhpe", algos.Params{"mu": 7}, 0.4)
	tuned.TunedBy = []string{"sweep", "--grid", "mu=1,7"}
	runs := []*experiments.Result{made("dhpe", algos.Params{"beta": 1, "M": 5}, 0.1), made("dhpe", algos.Params{"M": 5}, 0.2), made("lsh", nil, 0.3), tuned}
	runs[2].Name = "mine"
	table := Tables(runs)[0]
	if got, want := labelsOf(table), []string{"dhpe β=1", "dhpe β=auto", "mine (lsh)", "dhpe tuned"}; !slices.Equal(got, want) {
		t.Errorf("labels are %q, want %q", got, want)
	}
	if !slices.Contains(table.Notes(), "dhpe: M=5.") || table.Caption != "set · 64 bits · landmark protocol · 1 test split · seed 0" {
		t.Errorf("notes %q, caption %q", table.Notes(), table.Caption)
	}
	if commands := Commands(runs); len(commands) != 4 || commands[3] != "ranklab sweep --grid mu=1,7" {
		t.Errorf("commands are %q", commands)
	}
}

func TestRunsThatDifferInTheirTestAreNeitherMixedNorPaired(t *testing.T) {
	for what, change := range map[string]func(*experiments.Result){
		"data":     func(r *experiments.Result) { r.Fingerprint = "edited" },
		"protocol": func(r *experiments.Result) { r.Protocol = "single-shot" },
		"options":  func(r *experiments.Result) { r.Options = algos.Params{"database": "encoded"} },
		"side":     func(r *experiments.Result) { r.Side = experiments.Validation },
		"seed":     func(r *experiments.Result) { r.Seed = 1 },
		"split":    func(r *experiments.Result) { r.FirstSplit = 2 },
	} {
		runs := []*experiments.Result{made("itq", nil, 0.1, 0.2), made("lsh", nil, 0.1, 0.2)}
		change(runs[1])
		if _, err := Compare(runs[0], runs[1], "map"); err == nil || !strings.Contains(err.Error(), what) {
			t.Errorf("%s: pairing gives %v", what, err)
		}
		if _, err := Curves(runs, CMC); len(Tables(runs)) != 2 || err == nil || !strings.Contains(err.Error(), "never mixes") {
			t.Errorf("%s: %d tables, and the figure gives %v", what, len(Tables(runs)), err)
		}
	}
}

func TestPairingFollowsSplitNumbers(t *testing.T) {
	later := made("lsh", nil, 0.25, 0.25, 0.9)
	later.FirstSplit = 1
	d, err := Compare(later, made("itq", nil, 0.9, 0.2, 0.4), "map")
	if err != nil || d.N != 2 || d.Wins != 1 || d.Losses != 1 || math.Abs(d.Mean+0.05) > 1e-12 {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestVerdictsAndSentences(t *testing.T) {
	for _, c := range []struct {
		differences []float64
		verdict     Verdict
		words       string
	}{
		{[]float64{.1}, NoTest, "One split gives no interval and no test"},
		{[]float64{.1, .11, .12, .1, .1}, TooFewSplits, "5 pairs cannot reach p < 0.05: that takes 6 splits"},
		{[]float64{.1, .11, .12, .1, .1, .1}, Higher, "higher beyond noise"},
		{[]float64{-.1, -.11, -.12, -.1, -.1, -.1}, Lower, "wins 0, losses 6, p = 0.031"},
		{[]float64{.1, .11, .12, .1, .1, -.001}, NotShown, "not shown (95% interval +"},
		{[]float64{.1, -.1, .12, -.1, .1, 0}, WithinNoise, "within noise"},
	} {
		d := Paired(c.differences)
		if sentence := d.Sentence(ScaleOf(landmark)); d.Verdict != c.verdict || !strings.Contains(sentence, c.words) {
			t.Errorf("%v: %s, %q", c.differences, d.Verdict, sentence)
		}
	}
}

func TestATableCorrectsOverItsRows(t *testing.T) {
	six := func(score float64) []float64 { return slices.Repeat([]float64{score}, 6) }
	runs := WithDifferences([]*experiments.Result{made("itq", nil, six(0.5)...), made("lsh", nil, six(0.1)...), made("bp", nil, six(0.2)...)})
	// Six losses give p = 2/64, which two comparisons double.
	if d := runs[1].Paired[0]; runs[0].Paired != nil || d.P != 2.0/64 || d.Holm != 4.0/64 || d.Verdict != TooFewSplits || d.Base != runs[0].ID {
		t.Errorf("got %+v", d)
	}
}

// The expected figures are those that the papers' running text quotes.
func TestReportedFigures(t *testing.T) {
	for layout, rank1 := range map[string]string{"viper": "56.9", "3dpes": "61.2", "cuhk01": "61.5", "cuhk03": "77.1"} {
		table := ReportedFor("tprl", layout)[0]
		if cell := table.Rows[len(table.Rows)-1].Cells[0]; cell.Text(table.Scale) != rank1 || !cell.Best {
			t.Errorf("%s: %+v", layout, cell)
		}
	}
	for _, printed := range printedTables() {
		for _, row := range printed.Rows {
			if _, err := algos.Lookup(row[1]); len(strings.Fields(row[2])) != 5 || err != nil && row[1] != "" {
				t.Errorf("%s: row %q, %v", printed.Name(), row, err)
			}
		}
		if caption := printed.table().Caption; !strings.HasPrefix(caption, "Reported") {
			t.Errorf("caption %q", caption)
		}
	}
	run := experiments.Summary{Layout: "viper", Spec: experiments.Spec{Method: "xqda", Features: "gog,size=128x48", Protocol: "single-shot"}}
	if rank1, _, ok := Published(run); !ok || math.Abs(rank1-0.497) > 1e-12 {
		t.Errorf("XQDA with GOG: %v, %v", rank1, ok)
	}
	run.Options = algos.Params{"rerank": true}
	if _, _, ok := Published(run); ok {
		t.Error("a re-ranked run is set against a figure that is not")
	}
}

func TestCommandQuotes(t *testing.T) {
	if got, want := Command("run", "--data", "it's $HOME\n", "", "a=1,b"), `ranklab run --data 'it'\''s $HOME ' '' a=1,b`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShortFeaturesKeepsTheModelAndItsLayer(t *testing.T) {
	if got := shortFeatures("onnx:/models/net.onnx,layer=fire9/concat_1+file:C:\\sets\\deep.npy"); got != "onnx:net.onnx,layer=fire9/concat_1+file:deep.npy" {
		t.Errorf("got %s", got)
	}
}
