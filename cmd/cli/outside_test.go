package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ranklab/experiments"
	"ranklab/internal/synthetic"
	"ranklab/internal/testenv"
)

// inWorkFolder moves to an empty folder and an empty store, and returns a small
// set of people.
func inWorkFolder(t *testing.T) string {
	t.Helper()
	freshStore(t)
	t.Chdir(t.TempDir())
	return generated(t, synthetic.People(40, 2, 12, 0.6))
}

func withPython(t *testing.T) string {
	t.Helper()
	testenv.Python(t)
	return inWorkFolder(t)
}

// class returns a method that ranks as euclidean does, but for the lines given.
func class(lines ...string) string {
	return "import os, sys, time\nimport numpy as np\nclass Mine:\n    def fit(self, X): pass\n    def transform(self, X): return X\n    " +
		strings.Join(lines, "\n    ") + "\n"
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func wantFailure(t *testing.T, args []string, code int, parts ...string) (stderr string) {
	t.Helper()
	_, stderr, got := invoke(t, args...)
	if got != code {
		t.Errorf("%v exits with %d, not %d: %s", args, got, code, stderr)
	}
	wantAll(t, stderr, parts...)
	return stderr
}

func sameScores(t *testing.T, a, b experiments.Result) {
	t.Helper()
	if a.Status != experiments.Done || !reflect.DeepEqual(a.Metrics, b.Metrics) {
		t.Errorf("%s (%s) scores %v, and %s %v", a.Method, a.Status, a.Metrics["map"], b.Method, b.Metrics["map"])
	}
}

func TestOutsideMethodsScoreAsTheirBuiltInEquals(t *testing.T) {
	set := withPython(t)
	testenv.WriteFile(t, "same.py", class())
	testenv.WriteFile(t, "own.py", class("def distances(self, q, g): return 1 - q @ g.T / np.outer(*(np.linalg.norm(m, axis=1) for m in (q, g)))"))
	testenv.WriteFile(t, "codes.py", class("def transform(self, X): return X > 0"))
	testenv.WriteFile(t, "signs.py", class("def transform(self, X): return np.where(X > 0, 1, -1)"))
	testenv.WriteFile(t, "xor.py", class("def transform(self, X): return X > 0", "def distances(self, q, g): return (q[:, None] ^ g).sum(axis=2)"))
	runs := decodedRuns(t, line("compare --data DATA --splits 3 --methods same.py,euclidean,own.py,cosine,codes.py,signs.py,xor.py", set)...)
	for _, pair := range [][2]int{{0, 1}, {2, 3}, {4, 5}, {4, 6}} {
		sameScores(t, runs[pair[0]], runs[pair[1]])
	}
}

func TestTheTemplatesRunDrawACurveAndHaveVariants(t *testing.T) {
	for file, method := range map[string]string{"mine.py": "mine.py", "mine.m": "exec:mine.m"} {
		t.Run(file, func(t *testing.T) {
			if file == method {
				testenv.Python(t)
			} else {
				testenv.Program(t, "octave-cli")
			}
			set := inWorkFolder(t)
			wantAll(t, succeed(t, "new", "method", file), "--method "+method)
			wantFailure(t, []string{"new", "method", file}, 1, "exists already")
			runs := decodedRuns(t, line("ablate --data DATA --splits 2 --set n_components=12 --set power=1 --method "+method, set)...)
			// All 12 directions, unwhitened, are a rotation.
			euclidean := decoded[experiments.Result](t, line("run --data DATA --splits 2 --method euclidean", set)...)
			if !strings.HasSuffix(runs[1].Method, file+"@unwhitened") || runs[0].Params["power"] != 1.0 || len(runs[0].Trace) != 20 {
				t.Fatalf("%s with %v and %d points, then %s", runs[0].Method, runs[0].Params, len(runs[0].Trace), runs[1].Method)
			}
			if got, want := runs[1].Metrics["map"].Mean, euclidean.Metrics["map"].Mean; got < want-0.01 || got > want+0.01 {
				t.Errorf("a rotation has mAP %v, and euclidean %v", got, want)
			}
			succeed(t, "verify", runs[0].ID, "--yes")
		})
	}
}

func TestParametersReachTheClassAsPythonWouldWriteThem(t *testing.T) {
	set := withPython(t)
	testenv.WriteFile(t, "v1.2/Mine.py", class(`ranges = {"mode": ["LU", "qr", 4], "rate": (0.1, 1)}`,
		`def __init__(self, k=None, K=2, rate=0.5, mode="LU", name="a", on=False, sizes=(1, 2), limit=np.inf, random_state=None):`,
		`    print(repr((k, K, rate, mode, name, on, sizes, limit, type(random_state))))`))
	for settings, want := range map[string]string{
		"": "(None, 2, 0.5, 'LU', 'a', False, (1, 2), inf, <class 'int'>)",
		"--set k=8 --set Mine.K=0.5 --set mine.py.rate=1 --set v1.2/Mine.py.mode=4": "(8, 0.5, 1.0, 4, 'a',",
		"--set K=none --set mode=QR --set name=Mixed --set on=true --set limit=3":   "(None, None, 0.5, 'qr', 'Mixed', True, (1, 2), 3.0,",
	} {
		runs := decodedRuns(t, line("compare --data DATA --splits 1 --methods v1.2/Mine.py,euclidean "+settings, set)...)
		wantAll(t, succeed(t, "show", runs[0].ID, "--log"), want)
	}
	for setting, want := range map[string]string{"rate=2": "0.1 to 1", "K=many": "any number", "mode=svd": "mode", "rte=1": "rate"} {
		wantFailure(t, line("run --data DATA --method v1.2/Mine.py --set "+setting, set), 2, want)
	}
}

const pcaSweep = "sweep --data DATA --splits 2 --method py:sklearn.decomposition.PCA --grid n_components=2,0.9,None"

func TestScikitLearnClassesWorkAsTheyAre(t *testing.T) {
	set := withPython(t)
	wantAll(t, succeed(t, line("compare --data DATA --splits 2 --methods xqda,py:sklearn.discriminant_analysis.LinearDiscriminantAnalysis", set)...),
		"\nLinearDiscriminantAnalysis", "paired by split")
	trials := decodedRuns(t, line(pcaSweep, set)...)
	if len(trials) != 3 || trials[2].Params["n_components"] != "None" || trials[0].Metrics["map"].Mean == trials[2].Metrics["map"].Mean {
		t.Errorf("%d trials, or two components score as all do", len(trials))
	}
	if packages := trials[0].Code.Packages; packages["scikit-learn"] == "" || packages["scipy"] == "" || packages["numpy"] == "" {
		t.Errorf("the identity covers %v", packages)
	}
}

func TestAnOutsideSweepThroughSlurmGivesTheSameTable(t *testing.T) {
	needSlurm(t)
	args := line(strings.Replace(pcaSweep, "--splits 2", "--splits 1", 1), withPython(t))
	want := sweepOutput(t, args...)
	freshStore(t)
	if got := sweepOutput(t, append(args, "--slurm")...); got != want {
		t.Errorf("here:\n%s\nthrough Slurm:\n%s", want, got)
	}
	wantFailure(t, []string{"jobs", "resubmit", strings.Fields(succeed(t, "jobs"))[0]}, 2, "--yes")
}

func TestAnEditIsNeverAnsweredFromTheStore(t *testing.T) {
	set := withPython(t)
	t.Setenv("PYTHONPATH", "site")
	files := map[string]string{
		"a/mine.py":                         "import top, lib\n" + class(`files = ["settings.txt"]`, "def fit(self, X):", "    from pack import late"),
		"a/top.py":                          "x = 1\n",
		"a/pack/late.py":                    "from .deep import x\n",
		"a/pack/deep.py":                    "x = 1\n",
		"a/settings.txt":                    "1\n",
		"site/lib.py":                       "",
		"site/lib-1.dist-info/METADATA":     "Name: lib\nRequires-Dist: beneath>=1\nVersion: 1",
		"site/beneath-1.dist-info/METADATA": "Name: beneath\nVersion: 1",
		"site/unasked-1.dist-info/METADATA": "Name: unasked\nVersion: 1",
		"a/unused.py":                       "",
	}
	for path, text := range files {
		testenv.WriteFile(t, path, text)
	}
	id := func(folder string) string {
		return decoded[experiments.Result](t, line("run --data DATA --splits 1 --method "+folder+"/mine.py", set)...).ID
	}
	ids := []string{id("a")}
	for path, text := range files {
		testenv.WriteFile(t, path, text+map[bool]string{true: "0", false: "#"}[strings.HasSuffix(path, "METADATA")])
		now := id("a")
		if harmless := strings.Contains(path, "/un") || path == "site/lib.py"; slices.Contains(ids, now) != harmless {
			t.Errorf("after an edit to %s the run is %s, and was %v", path, now, ids)
		}
		ids = append(ids, now)
	}
	if err := os.Rename("a", "b"); err != nil || id("b") != ids[len(ids)-1] {
		t.Errorf("a moved method is the same one (%v)", err)
	}
	wantAll(t, succeed(t, "show", ids[0], "--source"), "# ==> mine.py <==\n"+files["a/mine.py"], "# ==> pack/deep.py <==\nx = 1\n\n")
}

func TestStoredCodeRunsOnlyWithConsent(t *testing.T) {
	set := withPython(t)
	source := class("def __init__(self, rate=0.5): pass", "open(__file__ + '.ran', 'w').close()")
	testenv.WriteFile(t, "code/mine.py", source)
	ran := func() bool { return os.Remove("code/mine.py.ran") == nil }
	id := decoded[experiments.Result](t, line("run --data DATA --splits 2 --method code/mine.py --set rate=3", set)...).ID
	testenv.WriteFile(t, "code/spec.toml", "method = 'mine.py'\nsplits = 2\n[params]\nrate = 3\n")
	if !ran() {
		t.Fatal("the marker was not written")
	}
	wantFailure(t, []string{"index", id, "--out", "x.idx", "--yes"}, 1, "an index cannot hold mine.py")
	succeed(t, line("compare --spec code/spec.toml --data DATA --methods euclidean,cosine", set)...)
	for _, text := range []string{"run --spec code/spec.toml --data DATA", "sweep --spec code/spec.toml --data DATA --grid rate=1,2", "verify " + id, "export " + id + " --out x.npz"} {
		if wantFailure(t, line(text, set), 2, "mine.py", "--yes"); ran() {
			t.Errorf("%s ran the code unasked", text)
		}
		if succeed(t, line(text+" --yes", set)...); !ran() {
			t.Errorf("%s --yes did not run the code", text)
		}
	}
	if again := decoded[experiments.Result](t, line("run --spec code/spec.toml --data DATA --method code/mine.py", set)...); again.ID != id {
		t.Errorf("the spec gives run %s, not %s", again.ID, id)
	}

	// A process of its own has never heard of the method.
	if err := os.RemoveAll("code"); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{"runs": "rate=3", "show " + id: "mine.py: rate=3", "show " + id + " --source": source, "export " + id + " --out x.md": ""} {
		out, err := process(t, line(text, "")...).Output()
		if wantAll(t, string(out), want); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	table, _ := os.ReadFile("x.md")
	wantAll(t, string(table), "--set rate=3", filepath.Join("code", "mine.py"))
}

func TestAProgramCanSpeakTheProtocolItself(t *testing.T) {
	set := withPython(t)
	page, err := os.ReadFile(filepath.Join(docsFolder, "method-protocol.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, client, _ := strings.Cut(string(page), "```python\n")
	client, _, _ = strings.Cut(client, "```")
	testenv.WriteFile(t, "client.py", client)
	runs := decodedRuns(t, append(line("compare --data DATA --splits 2 --set client.columns=12 --methods", set), "exec:"+os.Getenv("RANKLAB_PYTHON")+" client.py,euclidean")...)
	sameScores(t, runs[0], runs[1])
	wantAll(t, succeed(t, "show", runs[0].ID, "--log"), "training on 40 rows")
}

var docsFolder, _ = filepath.Abs("../../docs")

func TestOctaveMethodsGetLabelsAndTheirHelpersCount(t *testing.T) {
	testenv.Program(t, "octave-cli")
	set := inWorkFolder(t)
	testenv.WriteFile(t, "mine.m", `function method = mine()
method.needs = {'labels', 'cameras'};
method.fit = @(X, params, given) helper(given);
method.transform = @(model, X, cameras) X;
method.distances = @(model, q, g) sum(q .^ 2, 2) + sum(g .^ 2, 2)' - 2 * q * g';
end
`)
	const helper = "function model = helper(given)\npersistent calls\ncalls(end + 1) = 1;\nassert(numel(calls) == 1);\nfprintf('labels to %d, cameras to %d', max(given.labels), max(given.cameras));\nmodel = [];\n"
	testenv.WriteFile(t, "helper.m", helper)
	args := line("compare --data DATA --splits 2 --methods exec:mine.m,euclidean", set)
	runs := decodedRuns(t, args...)
	sameScores(t, runs[0], runs[1])
	wantAll(t, succeed(t, "show", runs[0].ID, "--log"), "labels to 20, cameras to 2")
	testenv.WriteFile(t, "helper.m", helper+"error('no luck');\n")
	wantFailure(t, args, 1, "mine.m: no luck", "helper.m, line 7")
}
