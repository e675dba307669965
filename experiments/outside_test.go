package experiments

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ranklab/internal/synthetic"
	"ranklab/internal/testenv"
)

func allowed(t *testing.T, source string) (*Runner, string) {
	t.Helper()
	testenv.Python(t)
	r, path := newRunner(t), testenv.WriteFile(t, filepath.Join(t.TempDir(), "mine.py"), source)
	t.Cleanup(r.Close)
	r.Allow(path)
	return r, path
}

// spy fails if it finds anything but one split's training side. It ranks by the
// places of the rows, which is right wherever their order follows the labels.
const spy = `
import gc, os, sys
import numpy as np
import helper

seen = []

class Spy:
    remembered = []

    def fit(self, X, y, cameras, **rest):
        assert not rest and len(X) == len(y) == len(cameras) == 120
        assert not (seen or self.remembered or helper.seen), "another split's state is here"
        assert [o for o in gc.get_objects() if type(o).__name__ == "Spy"] == [self]
        assert sorted(os.listdir()) == ["ranklab-X", "ranklab-cameras", "ranklab-labels"], os.listdir()
        assert sorted(os.listdir("..")) == ["client", "log", "work"] and os.path.getsize("../log") == 0
        assert [os.path.getsize("ranklab-" + n) for n in ("X", "labels")] == [X.nbytes, 4 * len(y)]
        assert set(y) == set(range(30)), "the labels' numbers tell of the test identities"
        handed = str([sys.argv, os.environ])
        assert "RANKLAB_" not in handed and "set.npz" not in handed and "the-store" not in handed
        print(os.getpid())

    def transform(self, X, y=None):
        assert y is None and set(os.listdir()) <= {"ranklab-X", "ranklab-cameras", "cache.npy"}
        for memory in (seen, self.remembered, helper.seen):
            memory.append(X)
        np.save("cache.npy", X)
        return np.linspace(0, 1, len(X))[:, None]
`

func TestAMethodFindsNoTestLabelInWhatItIsHanded(t *testing.T) {
	t.Setenv("RANKLAB_HOME", filepath.Join(t.TempDir(), "the-store"))
	r, path := allowed(t, spy)
	testenv.WriteFile(t, filepath.Join(filepath.Dir(path), "helper.py"), "seen = []")
	spec := Spec{Data: writeSet(t, synthetic.People(60, 4, 10, 0.4)), Method: path, Splits: 4}
	result := run(t, r, spec)
	if rank1 := result.Metrics["rank1"].Mean; rank1 > 0.12 { // chance is 1 in 30
		t.Errorf("the order of the rows gives rank-1 %v", rank1)
	}
	// The protocol lists each person's queries together, and the method must not see that.
	trained := must(r.Restore(t.Context(), result.Summary, 0, nil))
	if slices.IsSorted(trained.QueryEncoding.Vectors.Data) {
		t.Error("the queries were handed over in the protocol's order")
	}
	spec.Seed = 1
	pids := slices.DeleteFunc(strings.Split(result.Log+run(t, r, spec).Log, "\n"), func(line string) bool { return line == "" || strings.Contains(line, "split") })
	if len(pids) != 8 || len(slices.Compact(slices.Clone(pids))) != 1 {
		t.Errorf("two runs of four splits were served by %v", pids)
	}
}

const scaled = `
class Scaled:
    def fit(self, X, report, tags=None):
        report(FIRST, tagged=tags is not None and len(tags) == len(X))
    def transform(self, X):
        return X
`

func TestAWarmProcessFollowsEditsAndAPlanDoesNot(t *testing.T) {
	r, path := allowed(t, scaled+"FIRST = 1")
	spec := Spec{Data: landmarks(t), Method: path, Splits: 1}
	plan, first := must(r.Plan(t.Context(), spec, nil)), run(t, r, spec)
	testenv.WriteFile(t, path, scaled+"FIRST = 2")
	second := run(t, r, first.Spec)
	if second.Reused || second.Trace[0].Objective != 2 || second.Trace[0].Terms["tagged"] != 1 {
		t.Errorf("after the edit: reused %v, trace %v", second.Reused, second.Trace)
	}
	r.Close()
	if old := must(r.Run(t.Context(), plan.Spec, RunOptions{Fresh: true})); old.ID != first.ID || old.Trace[0].Objective != 1 {
		t.Errorf("the plan gave run %s with %v", old.ID, old.Trace)
	}
	_, err := r.Restore(t.Context(), first.Summary, 0, nil)
	wantError(t, err, "changed since run")

	trained := must(r.Restore(t.Context(), second.Summary, 0, nil))
	again := must(trained.Pipeline.Encode(t.Context(), trained.Dataset.X.Slice(trained.Queries[0], trained.Queries[0]+1), nil))
	if got, want := again.Vectors.At(0, 0), trained.QueryEncoding.Vectors.At(0, 0); math.Abs(float64(got-want)) > 1e-6 {
		t.Errorf("a restored model encodes a query as %v, not %v", got, want)
	}
	if _, err := newRunner(t).Run(t.Context(), plan.Spec, RunOptions{}); !errors.As(err, new(*ConsentError)) {
		t.Errorf("a runner that was not told to allow it gives %v", err)
	}
}
