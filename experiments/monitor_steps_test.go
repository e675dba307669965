package experiments

import (
	"context"
	"testing"
	"time"

	"ranklab/algos"
	"ranklab/internal/parallel"
)

// stopEndless stops the run of "endless", a method that multiplies and never looks at its context.
// While it is nil, as in the tests of every method, that one ends at once.
var stopEndless func()

func init() {
	algos.Register(algos.Method{Name: "endless", Task: algos.Hashing, Revision: 1,
		Train: func(ctx context.Context, set algos.Training, _ algos.Params, observer algos.Observer) (algos.Model, algos.Stop, error) {
			if stopEndless == nil {
				return must(algos.Lookup("cosine")).Fit(ctx, set, nil, observer)
			}
			for stopEndless(); ; {
				algos.MulTN(set.X, set.X)
			}
		}})
}

func TestAStopReachesIntoProducts(t *testing.T) {
	var ctx context.Context
	ctx, stopEndless = context.WithCancel(t.Context())
	defer func() { stopEndless = nil }()
	if result, err := newRunner(t).Run(ctx, Spec{Data: landmarks(t), Method: "endless"}, RunOptions{}); result.Status != Stopped {
		t.Errorf("the run is %s: %v", result.Status, err)
	}
}

func TestStepsTellTheTimeThatTheyStillNeed(t *testing.T) {
	m := NewMonitor()
	expect := func(want string) {
		t.Helper()
		if got := m.Progress().Step; got != want {
			t.Errorf("the step is %q, want %q", got, want)
		}
	}
	m.step(parallel.Report{Name: "factorising", Share: 0.25, Elapsed: 1500 * time.Millisecond})
	expect("factorising 25%, 5 s to go")
	m.step(parallel.Report{})
	expect("")
	m.stage("describing", 10, 100)
	m.clock.start = m.clock.start.Add(-time.Hour)
	m.stage("describing", 70, 100)
	expect("30 min to go")
	m.stage("ranking", 70, 100)
	expect("")
}

func TestAMonitorFollowsTrainingAgain(t *testing.T) {
	r, m := newRunner(t), NewMonitor()
	result := run(t, r, Spec{Data: landmarks(t), Method: "lsh", Splits: 2})
	if must(r.Restore(WithMonitor(t.Context(), m), result.Summary, 1, nil)); m.Progress().Stage == "" {
		t.Error("the monitor saw nothing")
	}
}

func TestAMonitorFollowsTheScoringOfAFile(t *testing.T) {
	m, path := NewMonitor(), writeSet(t, map[string]any{
		"distances": matrix(2, 1, 2, 3, 6, 5, 4), "query_labels": []int{1, 2}, "gallery_labels": []int{1, 2, 2}})
	must(Evaluate(WithMonitor(t.Context(), m), path, nil, 0))
	if p := m.Progress(); p.Stage != "ranking" || p.Done != 2 || p.Total != 2 {
		t.Errorf("the monitor saw %q, %d of %d", p.Stage, p.Done, p.Total)
	}
}
