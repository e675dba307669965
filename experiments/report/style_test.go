package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/internal/testenv"
	"ranklab/internal/usage"
)

// steady returns a run on a named set, whose ten splits score a little above a level.
func steady(set, method string, params algos.Params, level float64) *experiments.Result {
	scores := make([]float64, 10)
	for i := range scores {
		scores[i] = level + float64(i%2)/500
	}
	run := made(method, params, scores...)
	for name, stat := range run.Metrics {
		stat.Std = 0.001
		run.Metrics[name] = stat
	}
	run.ID, run.Data, run.DataName, run.Fingerprint = set+run.ID, "/x/"+set, set, set
	run.Columns, run.PerSplit = []string{"map"}, make([]experiments.SplitResult, len(scores))
	return run
}

// onTwoSets has itq ahead on one set and behind on the other, which lacks sh.
func onTwoSets() []*experiments.Result {
	return []*experiments.Result{
		steady("a", "lsh", bits(16), 0.3), steady("a", "lsh", bits(32), 0.35), steady("a", "itq", bits(16), 0.4), steady("a", "itq", bits(32), 0.45),
		steady("a", "sh", bits(16), 0.2), steady("a", "sh", bits(32), 0.35),
		steady("b", "itq", bits(16), 0.6), steady("b", "itq", bits(32), 0.65), steady("b", "lsh", bits(16), 0.7), steady("b", "lsh", bits(32), 0.75),
	}
}

func styled(t *testing.T, style Style, runs []*experiments.Result) string {
	t.Helper()
	text, err := style.Text(runs, 100)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, lacks := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == lacks {
			t.Errorf("wanted %q of\n%s", part, text)
		}
	}
}

func TestDataSetsStandSideBySideWithTheirOwnRanksAndTests(t *testing.T) {
	want := `mAP (%) · a and b · landmark protocol · 10 test splits · seed 0

        a ──────────────────  b ──────────────────
method  16 bits    32 bits    16 bits    32 bits
lsh        30.1°      35.1°      70.1*      75.1*
itq        40.1*↑     45.1*↑     60.1↓      65.1↓
sh         20.1↓      35.1°         –          –

* Best in its column. ° Second best.
↑ ↓ Higher or lower than lsh in a paired test, with Holm's p < 0.05 in that column.
`
	got := styled(t, Style{Unit: "percent", Deviations: new(false), Differences: new(false)}, onTwoSets())
	if !slices.Equal(strings.Fields(strings.ReplaceAll(got, "─", "")), strings.Fields(strings.ReplaceAll(want, "─", ""))) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	wantText(t, styled(t, Style{}, onTwoSets()), "itq, b, 32 bits", "-0.100", "0.301 ± 0.001")
}

func TestWhatCannotShareATableStaysApart(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*experiments.Result)
		bands  string // of the first table
	}{
		"another seed":      {func(r *experiments.Result) { r.Seed = 1 }, ""},
		"changed data":      {func(r *experiments.Result) { r.Fingerprint = "new" }, ""},
		"validation":        {func(r *experiments.Result) { r.Data, r.Fingerprint, r.Side = "b", "b", experiments.Validation }, ""},
		"another field":     {func(r *experiments.Result) { r.Data, r.Fingerprint, r.Protocol = "b", "b", "market" }, ""},
		"another folder":    {func(r *experiments.Result) { r.Data, r.Fingerprint = "/y/a", "b" }, "x/a|y/a"},
		"another direction": {func(r *experiments.Result) { r.Options = algos.Params{"direction": "text-image"} }, "a (image → image)|a (text → image)"},
	} {
		runs := []*experiments.Result{steady("a", "cmfh", nil, 0.3), steady("a", "cmfh", nil, 0.4)}
		c.change(runs[1])
		tables, err := Style{}.Tables(runs)
		var bands []string
		for _, column := range tables[0].Columns {
			bands = append(bands, column.Data)
		}
		if got := strings.Join(bands, "|"); err != nil || got != c.bands {
			t.Errorf("%s: the bands are %q, want %q (%v)", name, got, c.bands, err)
		}
	}
}

func TestRowsAreOrderedAndNamedButKeepTheirMarks(t *testing.T) {
	runs := []*experiments.Result{steady("a", "lsh", nil, 0.3), steady("a", "sdh", nil, 0.8),
		steady("a", "dhpe", algos.Params{"beta": 1}, 0.5), steady("a", "dhpe", algos.Params{"beta": 2}, 0.6)}
	for _, c := range []struct {
		style      Style
		rows, base string
	}{
		{Style{Rows: []string{"DHPE=Ours", "sdh=a=b"}}, "Ours β=1|Ours β=2|a=b (supervised)|lsh", "lsh"},
		{Style{Rows: []string{"dhpe beta=2=Ours", "dhpe β=1"}, Base: "Ours"}, "Ours|dhpe β=1|lsh|sdh (supervised)", "Ours"},
		{Style{Rows: []string{runs[1].ID[:4]}, Base: "dhpe"}, "sdh (supervised)|lsh|dhpe β=1|dhpe β=2", "dhpe β=1"},
	} {
		tables, err := c.style.Tables(runs)
		if err != nil {
			t.Fatal(err)
		}
		if table := tables[0]; strings.Join(labelsOf(table), "|") != c.rows || table.Rows[table.base].Label != c.base {
			t.Errorf("%v gives %q against row %d", c.style.Rows, labelsOf(table), table.base)
		}
	}
	if compared, _ := (Style{Base: "sdh"}).WithDifferences(runs); compared[0].Paired[0].Base != runs[1].ID || compared[1].Paired != nil {
		t.Errorf("the JSON is not paired with the base: %+v", compared[0].Paired)
	}
}

func TestAWrongStyleIsAWrongCall(t *testing.T) {
	for words, style := range map[string]Style{
		`did you mean "itq"`: {Rows: []string{"iqt=ITQ"}}, "both be called": {Rows: []string{"itq=lsh"}}, `"none"`: {Base: "none"},
		"between 0 and": {Decimals: new(-1)}, "percent": {Unit: "procent"}, "code-size": {Costs: []string{"codesize"}},
		"only letters": {Label: "a}b"}, "not \"1cm\"": {Width: "1cm"}, "not \"NaNin\"": {Width: "NaNin"},
	} {
		if _, err := style.Tables(onTwoSets()); !usage.Is(err) || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v: got %v, want %q", style, err, words)
		}
	}
}

func TestCostsAreColumns(t *testing.T) {
	runs := []*experiments.Result{steady("a", "itq", bits(16), 0.3), steady("a", "itq", bits(64), 0.4), steady("a", "cosine", nil, 0.5)}
	runs[0].QuerySeconds, runs[1].QuerySeconds, runs[2].QuerySeconds, runs[2].CodeBytes = 4e-6, 8e-6, 0.0123, 512
	wantText(t, styled(t, Style{Costs: []string{"code-size", "query-time"}, Decimals: new(1)}, runs), "2–8 B", "6.0 µs", "512 B", "12 ms", "0.3 ± 0.0", "!training")
}

func TestEveryFormHasTheWarningsAndMarks(t *testing.T) {
	runs := append(onTwoSets(), steady("a", "sdh", bits(16), 0.9), steady("b", "ssm", nil, 0.9), steady("b", "lcmh", bits(16), 0.1), steady("b", "theirs", nil, 0.2))
	runs[len(runs)-1].Elsewhere, runs[0].Warnings, runs[0].Synthetic = "digest", []string{"the labels leak"}, true
	style := Style{Rows: []string{"sdh=SDH", "lcmh=LCMH"}, Caption: "Mine.", Brief: true}
	for _, name := range []string{"a.tex", "a.md", "a.html", "a.csv", "a.json", "a.svg"} {
		path, options := filepath.Join(t.TempDir(), name), Output{Style: style}
		if name == "a.svg" {
			options.Against = "bits"
		}
		if err := Write(t.Context(), nil, path, runs, options); err != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(path)
		wantText(t, string(content), "the labels leak", "supervised", "sees the gallery", "reconstruction", "computed elsewhere", "synthetic")
	}
	wantText(t, styled(t, style, runs), "Warning: lsh, 16 bits: the labels leak (on a (synthetic)).", "SDH (supervised)", "LCMH†")
}

func TestARemarkNamesItsDataSet(t *testing.T) {
	runs := onTwoSets()
	for _, run := range runs {
		run.Notes = []string{"everywhere", "only " + run.DataName}
	}
	runs[9].Notes = append(runs[9].Notes, "once")
	if got, want := strings.Join(Remarks(runs), "|"), "everywhere|only a (on a)|only b (on b)|lsh, 32 bits: once (on b)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTablesFitTheirPageInLaTeX(t *testing.T) {
	var wide, long []*experiments.Result
	for _, set := range []string{"one", "two", "three", "four_five", awkward + "漢"} {
		for i, method := range []string{"lsh", "itq", "dhpe-plus", "sdh"} {
			for _, length := range []int{16, 32, 64, 128} {
				wide = append(wide, steady(set, method, bits(length), 0.2+float64(i)/10))
			}
		}
	}
	for i := range 50 {
		long = append(long, steady("a", "dhpe", algos.Params{"beta": i + 1}, float64(i)/100))
	}
	long[0].Name, long[0].Warnings = strings.Repeat("unbroken", 12), []string{strings.Repeat("/some/folder", 15)}
	folder, inputs := t.TempDir(), ""
	for i, c := range []struct {
		runs    []*experiments.Result
		options Output
		holds   []string
	}{
		{wide[:16], Output{Style: Style{Differences: new(false)}}, []string{"!table*", `\underline{`, `\uparrow`}},
		{wide[:48], Output{Style: Style{Label: "tab:wide", Rows: []string{`itq=ITQ~\cite{gong}`, `lsh=$\ell_{2}$ & 5%`}, Caption: "From $5 to $6 #1."}},
			[]string{"table*", `ITQ~\cite{gong} &`, `$\ell_{2}$ \& 5\% &`, `\caption{From \$5 to \$6 \#1.}`, `\label{tab:wide-differences}`}},
		{wide, Output{Style: Style{Width: "column", Differences: new(false), Costs: []string{"training", "code-size"}}}, []string{"!table*"}},
		{long, Output{Style: Style{Label: "tab:long"}}, []string{"(continued)"}},
		{wide, Output{Against: "bits", Float: "4.pdf"}, []string{"figure*"}},
		{wide[:16], Output{Against: "bits", Float: "5.pdf"}, []string{"!figure*"}},
	} {
		name := fmt.Sprint(i, ".tex")
		path := filepath.Join(folder, name)
		if c.options.Float != "" {
			path = filepath.Join(folder, c.options.Float)
		}
		if err := Write(t.Context(), nil, path, c.runs, c.options); err != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(filepath.Join(folder, name))
		wantText(t, string(content), c.holds...)
		inputs += `\input{` + name + `}\clearpage`
	}
	testenv.WriteFile(t, filepath.Join(folder, "all.tex"), inputs)
	wantText(t, testenv.Compile(t, folder, "all.tex"), "From $5 to $6 #1.", "0.491")
}
