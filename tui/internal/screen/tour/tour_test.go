package tour

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/muesli/termenv"

	_ "ranklab/algos/all"
	"ranklab/experiments"
	"ranklab/tui/internal/lab"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
)

type student struct {
	*testing.T
	*screen
}

func enrol(t *testing.T) student {
	ctx, stop := context.WithCancel(t.Context())
	l, err := lab.New(ctx, lab.Config{Home: t.TempDir(), Profile: termenv.TrueColor})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stop(); l.Work.Tasks.Wait() })
	s := student{t, New(l.Desk, l.Work, l.Trainer).(*screen)}
	s.splits = 1
	return s
}

func (s student) until(holds func() bool) {
	s.Helper()
	for !holds() {
		select {
		case <-s.work.Tasks.News():
			s.work.Tasks.Deliver(func(act func()) { act() })
		case <-time.After(2 * time.Minute):
			s.Fatal("no more news")
		}
	}
}

// read returns the words on the screen of an 80×24 window, without its frame and line breaks.
func (s student) read() string {
	return strings.Join(strings.Fields(strings.ReplaceAll(looktest.Text(s.View, 80, 21), "│", "")), " ")
}

func (s student) holdsAt(iteration int) {
	s.Helper()
	s.until(func() bool { return strings.Contains(s.read(), fmt.Sprintf("iteration %d: paused", iteration)) })
	if now := s.monitor.Progress().Iteration; now != iteration {
		s.Fatalf("training is at iteration %d, not %d", now, iteration)
	}
}

func TestTourRunsFromStartToEnd(t *testing.T) {
	s := enrol(t)
	for iteration := range 3 {
		looktest.Press(s, "n")
		s.holdsAt(iteration)
	}
	for at, st := range steps {
		looktest.Shows(t, s.read(), st.title, st.idea)
		if at > 0 {
			looktest.Shows(t, s.read(), "to "+st.changes[0].invitation)
		}
		looktest.Press(s, "enter")
		s.until(s.work.Tasks.Idle)
		run, base := s.finished(s.trial(at)), s.finished(baseOf(at))
		if run == nil {
			t.Fatalf("%q did not finish: %+v", st.title, s.runs[s.trial(at)])
		}
		if run != base && run.ID == base.ID {
			t.Errorf("%q changes nothing", st.title)
		}
		o := st.describe(run, base)
		looktest.Shows(t, s.read(), scoreOf(run), o.score, o.verdict, "objective")
		looktest.Sizes(t, s.View)
		looktest.Press(s, "enter")
	}
	if looktest.Shows(t, s.read(), "What the runs showed", "your own data."); strings.Contains(s.read(), "not run") {
		t.Errorf("the recap misses a run: %s", s.read())
	}
	looktest.Sizes(t, s.View)
	if stored, _, _ := s.work.Runner.Store().List(); len(stored) > 0 {
		t.Errorf("the tour stored %d runs", len(stored))
	}

	// Skipping a paper's first step must not leave a change with nothing to compare with.
	clear(s.runs)
	s.at = 2
	looktest.Press(s, "down enter")
	s.until(s.work.Tasks.Idle)
	looktest.Shows(t, s.read(), "goes from", "K = 90")
}

// Six splits that all move one way give p = 2/64, which passes; mixed ones do not.
func TestOutcomeFollowsTheScoresAndNotTheClaim(t *testing.T) {
	scored := func(values ...float64) *experiments.Result {
		stat := experiments.Stat{Values: values}
		for _, value := range values {
			stat.Mean += value / float64(len(values))
		}
		spec := experiments.Spec{Protocol: "single-shot", Splits: len(values), Side: experiments.Test}
		return &experiments.Result{Summary: experiments.Summary{Spec: spec, Status: experiments.Done, Metrics: map[string]experiments.Stat{"rank1": stat}}}
	}
	base := scored(.5, .5, .5, .5, .5, .5)
	for _, c := range []struct {
		run            *experiments.Result
		score, verdict string
		tone           look.Tone
	}{
		{scored(.4, .3, .4, .3, .4, .3), "from 50.0% to 35.0%, lower on 6 of 6", "bears out", look.Good},
		{scored(.6, .7, .6, .7, .6, .7), "to 65.0%, lower on 0 of 6", "goes against", look.Bad},
		{scored(.4, .6, .4, .6, .4, .5), "lower on 3 of 6 splits and higher on 2", "does not show", look.Warning},
		{scored(.1), "lower on 1 of 1 split", "so few splits", look.Warning},
	} {
		o := step{claim: "it helps"}.describe(c.run, base)
		if !strings.Contains(o.score, c.score) || !strings.Contains(o.verdict, c.verdict) || o.tone != c.tone {
			t.Errorf("got %+v, want %q and %q", o, c.score, c.verdict)
		}
	}
}
