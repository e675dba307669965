package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/experiments/report"
	"ranklab/internal/synthetic"
	"ranklab/internal/testenv"
	"ranklab/themes"
)

func content(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// twoSets moves to an empty folder and an empty store, and puts a.npz and b.npz in the folder "work".
func twoSets(t *testing.T) {
	t.Helper()
	freshStore(t)
	t.Chdir(t.TempDir())
	for i, name := range []string{"work/a.npz", "work/b.npz"} {
		testenv.WriteFile(t, name, content(t, generated(t, synthetic.Landmarks(200+40*i, 40, 30, 5, 1))))
	}
}

func TestCompareAndExportGiveOneTableOfSeveralSets(t *testing.T) {
	twoSets(t)
	const style = " --metrics map --row lsh=LSH --unit percent --decimals 2 --deviations=false --label tab:x --costs code-size"
	args := line("compare --data work/a.npz --data work/b.npz --methods itq,lsh --bits 8,16 --out compared.tex"+style, "")
	wantAll(t, succeed(t, args...), "mAP (%) · a and b", "LSH, b, 16 bits", "1–2 B")
	export := line("export --out exported.tex"+style, "")
	runs := decoded[[]report.ComparedRun](t, args...)
	for _, run := range runs {
		export = append(export, run.ID)
	}
	if len(runs) != 8 || runs[7].Paired[0].Base != runs[5].ID {
		t.Fatalf("of %d runs, the last is paired with %+v", len(runs), runs[len(runs)-1].Paired)
	}
	succeed(t, export...)
	exported := content(t, "exported.tex")
	if compared := strings.ReplaceAll(content(t, "compared.tex"), "compared.tex", "exported.tex"); compared != exported {
		t.Errorf("compare wrote\n%s\nand export\n%s", compared, exported)
	}
	freshStore(t)
	mustDo(t, os.Remove("exported.tex"))
	for comment := range strings.Lines(exported) {
		if command, found := strings.CutPrefix(comment, "%   ranklab"); found {
			succeed(t, strings.Fields(strings.ReplaceAll(command, "'", ""))...)
		}
	}
	if again := content(t, "exported.tex"); again != exported {
		t.Errorf("its own commands gave\n%s", again)
	}
}

func TestAWrongTableIsRefusedBeforeTraining(t *testing.T) {
	twoSets(t)
	for flags, words := range map[string]string{
		"--row lhs=LSH": `did you mean "lsh"`, "--out work/b.npz": "would replace", "--out t.xls": ".tex", "--against bits": "--out",
		"--data ./work/a.npz": "the same data", "--against bist --out f.pdf": `did you mean "bits"`, "--float --out f.svg": "a float holds",
	} {
		_, stderr, code := invoke(t, line("compare --data work/a.npz --data work/b.npz --methods lsh "+flags, "")...)
		if code != 2 || !strings.Contains(stderr, words) {
			t.Errorf("%s exits with %d: %s", flags, code, stderr)
		}
	}
	if runs := decodedRuns(t, "runs"); len(runs) > 0 {
		t.Errorf("%d runs were trained", len(runs))
	}
}

func TestASweepIsDrawnAgainstItsParameter(t *testing.T) {
	twoSets(t)
	succeed(t, line("sweep --data work/a.npz --method itq --set bits=8 --grid iterations=1,5,25 --splits 2", "")...)
	runs := decodedRuns(t, "runs")
	for _, run := range runs {
		if run.Splits == 2 && run.Side == "test" {
			succeed(t, "export", run.ID, "--against", "iterations", "--out", "f.svg")
		}
	}
	wantAll(t, content(t, "f.svg"), ">iterations<", "2 validation splits", "fill-opacity")
}

const smallPaper = `
format  = 1
data    = ["A", "b.npz"]
methods = ["itq", "lsh", "mine.py"]
bits    = [8, 16]
splits  = 2
metrics = ["map"]
set     = ["itq.iterations=5", "protocol.queries=5"]
rows    = ["lsh=LSH", "mine.py=Ours"]

[sets.A]
path = "a.npz"
seed = 3

[[table]]
name    = "main"
formats = ["md"]

[[table]]
name    = "other"
data    = ["A"]
methods = ["lsh", "mine.py"]
metrics = ["minp"]
caption = "The $\\alpha$ table."

[[figure]]
name    = "bits"
against = "bits"

[[figure]]
name    = "size"
formats = ["svg"]
data    = ["A"]
methods = ["itq"]
bits    = [8]
against = "train_size"
values  = [40, "all"]

[[figure]]
name    = "ranked"
kind    = "ranked"
data    = ["A"]
methods = ["mine.py"]
bits    = []
`

func TestOneCommandBringsAPaperUpToDate(t *testing.T) {
	testenv.Python(t)
	twoSets(t)
	testenv.WriteFile(t, "work/paper.toml", smallPaper)
	method := func(lines ...string) func() int {
		fits := countingMethod(t, lines...)
		mustDo(t, os.Rename("mine.py", "work/mine.py"))
		return fits
	}
	fits, args := method(), line("paper work/paper.toml --yes", "")
	if _, stderr, code := invoke(t, args[:2]...); code == 0 || !strings.Contains(stderr, "--yes") {
		t.Errorf("without consent it exits with %d: %s", code, stderr)
	}
	wantAll(t, succeed(t, args...), "11 trained, 0 reused")
	const once = 2*2 + 1 // two sets of two splits, and the model for the ranked pictures
	first := content(t, "work/generated/main.tex")
	wantAll(t, first, `\label{tab:main}`, "\nOurs & ", "A: seed 3.", "itq: iterations=5.")
	wantAll(t, content(t, "work/generated/other.tex"), "mINP")
	if wantAll(t, succeed(t, args...), "0 trained, 11 reused"); fits() != once || content(t, "work/generated/main.tex") != first {
		t.Errorf("after a second run the method has trained %d times, want %d", fits(), once)
	}
	if third := strings.ToUpper(themes.Light().SeriesColor(2).Hex()); !strings.Contains(content(t, "work/generated/size.svg"), third) {
		t.Errorf("itq, the third curve of the first figure, is not %s in the next", third)
	}
	pictures := content(t, "work/generated/ranked.tex")
	method("def transform(self, X): return X[:, :3]")
	if wantAll(t, succeed(t, args...), "2 trained, 9 reused"); content(t, "work/generated/main.tex") == first || content(t, "work/generated/ranked.tex") == pictures {
		t.Error("a change to the method left the table or the pictures as they were")
	}
	for _, path := range must(filepath.Glob("work/generated/*")) {
		if strings.Contains(content(t, path), must(os.Getwd())) {
			t.Errorf("%s names its author's folder", path)
		}
	}
	wantAll(t, testenv.Compile(t, "work", "generated/all.tex"), "The α table.", "against training rows", "Figure 3")
}

func TestAPaperIsMadeThroughSlurm(t *testing.T) {
	needSlurm(t)
	twoSets(t)
	testenv.WriteFile(t, "paper.toml", "data = ['work/a.npz', 'work/b.npz']\nmethods = ['lsh']\n[[table]]\nname = 'main'")
	wantAll(t, succeed(t, "paper", "--slurm"), "2 trained, 0 reused")
	clustered := content(t, "generated/main.tex")
	wantAll(t, succeed(t, "paper", "--slurm"), "0 trained, 2 reused")
	freshStore(t)
	if succeed(t, "paper"); content(t, "generated/main.tex") != clustered {
		t.Errorf("through Slurm:\n%s\nhere:\n%s", clustered, content(t, "generated/main.tex"))
	}
}

func TestAPaperIsTunedOnce(t *testing.T) {
	twoSets(t)
	testenv.WriteFile(t, "paper.toml", `
data    = ["work/a.npz"]
methods = ["dhpe", "lsh"]
bits    = [8]
splits  = 2
tune    = 2
rows    = ["dhpe=Ours"]
table   = [{name = "main"}]
figure  = [{name = "ranked", kind = "ranked"}, {name = "beta", against = "beta", values = [0.1, 1]}]
`)
	succeed(t, "paper")
	stored := len(decodedRuns(t, "runs"))
	if wantAll(t, succeed(t, "paper"), "runs: 0 trained"); len(decodedRuns(t, "runs")) != stored {
		t.Error("a second run added to the store")
	}
	wantAll(t, content(t, "generated/main.tex"), "Tuned: the best of 2 trials", "\nOurs & ")
	wantAll(t, content(t, "generated/beta.tex"), "2 test splits")
}

func TestAWrongPaperTrainsNothing(t *testing.T) {
	twoSets(t)
	testenv.WriteFile(t, "work/main.tex", "my own text")
	const head, good = "data = ['a.npz']\nmethods = ['lsh']\n", "[[table]]\nname = 'good'\n"
	for text, words := range map[string]string{
		head:                                                      "lists no",
		"format = 2\n" + head + good:                              "update ranklab",
		good:                                                      "give data",
		head + good + good:                                        "is taken",
		head + good + "[[table]]\nname = '../x'":                  "only letters",
		head + good + "captoin = 'x'":                             `line 5: unknown key "captoin": did you mean "caption"`,
		head + good + "[sets.x]\npaht = 'x'":                      `did you mean "path"`,
		head + good + "against = 'bits'":                          "belong to a [[figure]]",
		head + good + "formats = ['pdf']":                         `format "pdf"`,
		head + good + "splits = 0":                                "1 or more",
		head + "rows = ['lhs=LSH']\n" + good:                      `did you mean "lsh"`,
		head + "set = ['lsh.bist=8']\n" + good:                    "bits",
		head + "out = '.'\n[[table]]\nname = 'main'":              "was not written by ranklab",
		head + good + "[[figure]]\nname='f'\nkind='cmk'":          `figure f: unknown figure "cmk"`,
		head + good + "[[figure]]\nname='f'\nagainst='beta'":      "give the values",
		head + good + "[[table]]\nname='t'\ndata=['missing.npz']": "table t: on missing.npz",
	} {
		testenv.WriteFile(t, "work/paper.toml", text)
		if _, stderr, code := invoke(t, "paper", "work/paper.toml"); code == 0 || !strings.Contains(stderr, words) {
			t.Errorf("%q exits with %d: %s", text, code, stderr)
		}
	}
	if files := must(filepath.Glob("work/*")); len(decodedRuns(t, "runs")) > 0 || slices.Contains(files, filepath.Join("work", "generated")) || content(t, "work/main.tex") != "my own text" {
		t.Errorf("something was trained or written: %q", files)
	}
}

func TestAPaperOnRealDataCompilesAndIsMadeOnce(t *testing.T) {
	testenv.Python(t)
	freshStore(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"div150.npz", "wiki.mat", "corel1k"} {
		mustDo(t, os.Symlink(testenv.Data(t, name), name))
	}
	fits := countingMethod(t, "def __init__(self, bits=16): self.bits = bits", "def transform(self, X): return X[:, :self.bits] > 0")
	testenv.WriteFile(t, "paper.toml", `
data    = ["div150.npz", "wiki.mat", "corel1k"]
methods = ["mine.py", "lsh", "sh", "itq", "dhpe", "cmfh", "cca-itq"]
bits    = [16, 32, 64, 128]
splits  = 1
metrics = ["map@50"]
set     = ["protocol.train_size=400"] # to be quick

[[table]]
name = "main"

[[figure]]
name    = "bits"
against = "bits"

[[figure]]
name    = "pictures"
kind    = "ranked"
data    = ["corel1k"]
methods = ["mine.py", "dhpe"]
bits    = [64]
`)
	succeed(t, "paper", "--yes")
	trained := fits()
	if wantAll(t, succeed(t, "paper", "--yes"), "runs: 0 trained"); fits() != trained {
		t.Errorf("a second run trained the Python method %d times", fits()-trained)
	}
	wantAll(t, testenv.Compile(t, ".", "generated/all.tex"), "div150", "wiki", "corel1k", "128 bits", "Figure 2")
}
