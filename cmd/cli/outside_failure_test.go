//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ranklab/experiments"
	"ranklab/internal/testenv"
)

func TestEachFailureOfAMethodSaysWhatToDo(t *testing.T) {
	set := withPython(t)
	testenv.WriteFile(t, "hidden.py", "")
	for name, c := range map[string]struct {
		source string
		want   []string
	}{
		"too few rows":     {class("def transform(self, X): return X[1:]"), []string{"given 20 rows and returned shape (19, 12)"}},
		"a vector":         {class("def transform(self, X): return X[:, 0]"), []string{"shape (20,)", "must be a matrix"}},
		"no return":        {class("def transform(self, X): pass"), []string{"returned None"}},
		"complex":          {class("def transform(self, X): return X * 1j"), []string{"complex", ".real"}},
		"changing width":   {class("n = 3", "def transform(self, X): self.n += 1; return X[:, :self.n]"), []string{"4 columns for some rows and 5"}},
		"NaN":              {class("def transform(self, X): return np.sqrt(X - X.mean())"), []string{"transform returned NaN", "division by zero"}},
		"NaN distances":    {class("def distances(self, q, g): return q @ g.T * np.nan"), []string{"distances returned NaN"}},
		"narrow distances": {class("def distances(self, q, g): return q @ g[1:].T"), []string{"(20, 19), not (20, 20)"}},
		"NaN objective":    {class("def fit(self, X, report): report(1, loss=np.inf)"), []string{"diverged at iteration 1: loss"}},
		"syntax":           {class("def broken(:"), []string{"SyntaxError", "line 6", "def broken(:"}},
		"a package":        {"import not_installed\n", []string{"'not_installed'", "install it for", "RANKLAB_PYTHON"}},
		"no class":         {"", []string{"no class with a fit", "ranklab new method"}},
		"two classes":      {class() + strings.Replace(class(), "Mine", "Other", 1), []string{"Mine, Other", "FILE.py:Mine"}},
		"an unknown input": {class("def fit(self, X, labels): pass"), []string{"'labels'", "y, tags, cameras, report"}},
		"missing tags":     {class("def fit(self, X, tags): pass"), []string{"learns from tags"}},
		"a mistyped range": {class(`ranges = {"rte": (0, 1)}`, "def __init__(self, rate=1): pass"), []string{"'rte'", "only: rate"}},
		"a hidden import":  {class("def fit(self, X): __import__('hid' + 'den')"), []string{"hidden.py", "at the top"}},
		"reading input":    {class("def fit(self, X): input()"), []string{"EOFError"}},
		"an exit":          {class("def fit(self, X): os._exit(3)"), []string{"ended during fit (exit status 3)", "must return"}},
		"a crash":          {class("def fit(self, X): import ctypes; ctypes.string_at(0)"), []string{"segmentation fault", "compiled code", `mine.py", line 6`}},
		"a kill":           {class("def fit(self, X): os.kill(os.getpid(), 9)"), []string{"out of memory"}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.WriteFile(t, "mine.py", c.source)
			wantFailure(t, line("run --data DATA --splits 1 --method mine.py", set), 1, append(c.want, "mine.py")...)
		})
	}
}

func TestWhatCannotBeStartedIsExplained(t *testing.T) {
	set := inWorkFolder(t)
	run := func(method string) []string { return line("run --data DATA --method "+method, set) }
	testenv.WriteFile(t, "mine.py", class())
	wantFailure(t, run("absent.py"), 2, "there is no file", "ranklab new method absent.py")
	wantFailure(t, run("py:PCA"), 2, "py:package.Class")
	wantFailure(t, run("exec:./absent"), 2, "cannot be started")
	testenv.WriteFile(t, "chatty", "#!/bin/sh\necho usage: chatty FILE\n")
	wantFailure(t, run("exec:chatty"), 1, "ended during describe", "method-protocol.md", "usage: chatty FILE")
	t.Run("without NumPy", func(t *testing.T) {
		testenv.Python(t)
		t.Setenv("RANKLAB_PYTHON", testenv.WriteFile(t, "./bare", "#!/bin/sh\nexec '"+os.Getenv("RANKLAB_PYTHON")+"' -S \"$@\"\n"))
		wantFailure(t, run("mine.py"), 1, "'numpy'", "install it")
	})
	t.Setenv("RANKLAB_PYTHON", filepath.Join(t.TempDir(), "python"))
	wantFailure(t, run("mine.py"), 1, "there is no Python", "RANKLAB_PYTHON")
}

func TestAnExceptionShowsTheUsersLinesAndMarksItsCell(t *testing.T) {
	set := withPython(t)
	testenv.WriteFile(t, "mine.py", class("def fit(self, X): self.invert()", "def invert(self): np.linalg.inv(np.zeros((2, 2)))"))
	stdout, stderr, code := invoke(t, line("compare --data DATA --splits 2 --methods mine.py,euclidean,cosine", set)...)
	wantAll(t, stdout, "failed", "\ncosine ", "LinAlgError: Singular matrix (mine.py, line 7, in invert)")
	wantAll(t, stderr, "line 6, in fit", "np.linalg.inv(np.zeros((2, 2)))")
	if code != 1 || strings.Count(stderr, "File ") != 2 {
		t.Errorf("exit code %d, and frames that are not the user's:\n%s", code, stderr)
	}
}

func TestPrintingGoesToTheLogAndNowhereElse(t *testing.T) {
	set := withPython(t)
	testenv.WriteFile(t, "mine.py", class("def fit(self, X, report):",
		`    print("x" * 1_000_000)`, `    os.write(1, b'{"reply_to": "x", "error": "from C"}\n\x1b[2J')`, `    report(1)`, `    os.system("echo from a child >&2")`))
	args := line("compare --data DATA --splits 2 --methods mine.py,euclidean", set)
	if stdout, stderr, _ := invoke(t, args...); strings.Contains(stdout+stderr, "from C") || !strings.Contains(stderr, "--log") {
		t.Errorf("the output is:\n%.2000s\n%.2000s", stdout, stderr)
	}
	runs := decodedRuns(t, args...)
	sameScores(t, runs[0], runs[1])
	if log := succeed(t, "show", runs[0].ID, "--log"); len(log) > 300_000 || !strings.Contains(log, "from C") || !strings.HasSuffix(log, "from a child\n") {
		t.Errorf("the log has %d bytes, and ends %q", len(log), log[max(0, len(log)-100):])
	}
}

func TestAHangIsEndedByTheTimeLimitAndSaysWhere(t *testing.T) {
	set := withPython(t)
	testenv.WriteFile(t, "mine.py", class("def fit(self, X): time.sleep(600)"))
	runner, err := experiments.NewRunner(experiments.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	runner.Allow("mine.py")
	if _, _, err := runner.Resolve(t.Context(), "mine.py"); err != nil { // before the limit, however slow the start
		t.Fatal(err)
	}
	t.Setenv("RANKLAB_METHOD_TIMEOUT", "2")
	result, _ := runner.Run(t.Context(), experiments.Spec{Data: set, Method: "mine.py"}, experiments.RunOptions{})
	wantAll(t, result.Error, "silent for 2s at mine.py, line 6, in fit", "RANKLAB_METHOD_TIMEOUT")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func TestStoppingRanklabEndsTheMethodAndItsChildren(t *testing.T) {
	testenv.Program(t, "ps")
	for signal, detached := range map[os.Signal]string{os.Interrupt: "True", os.Kill: "False"} {
		set := withPython(t)
		scratch := t.TempDir()
		testenv.WriteFile(t, "mine.py", class("def fit(self, X):", "    import signal, subprocess",
			"    for s in (signal.SIGINT, signal.SIGTERM): signal.signal(s, signal.SIG_IGN)",
			fmt.Sprintf(`    child = subprocess.Popen(["sleep", "600"], start_new_session=%s and sys.platform == "linux")`, detached),
			`    with open(__file__ + ".pids", "w") as f: f.write(f"{os.getpid()},{child.pid}")`, "    while True: pass"))
		cmd := process(t, line("run --data DATA --method mine.py", set)...)
		cmd.Env = append(os.Environ(), "TMPDIR="+scratch)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		var pids []byte
		eventually(t, "training", func() bool { pids, _ = os.ReadFile("mine.py.pids"); return len(pids) > 0 })
		if err := cmd.Process.Signal(signal); err != nil || cmd.Wait() == nil {
			t.Fatalf("%v did not stop it (%v)", signal, err)
		}
		eventually(t, "the end of "+string(pids), func() bool {
			states, _ := exec.Command("ps", "-o", "state=", "-p", string(pids)).Output() // it fails if there are none
			left, _ := os.ReadDir(scratch)
			return len(bytes.Trim(states, "Z \n")) == 0 && len(left) == 0
		})
	}
}
