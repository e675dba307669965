package reproduce

import (
	"math"
	"slices"
	"strings"
	"testing"

	_ "ranklab/algos/all"
	"ranklab/experiments"
	"ranklab/experiments/report"
)

// scored returns a contender with a run per list of scores. An empty list is past a limit.
func scored(name string, lists ...[]float64) contender {
	c := contender{name: name}
	for _, values := range lists {
		run := &experiments.Result{Summary: experiments.Summary{Status: experiments.Limit, Error: "too many bits"}}
		if len(values) > 0 {
			run.Method, run.Status, run.Metrics = "tprl", experiments.Done, map[string]experiments.Stat{tprlMetric: {Mean: values[0], Values: values}}
		}
		c.runs = append(c.runs, run)
	}
	return c
}

func ten(score float64) []float64 { return slices.Repeat([]float64{score}, 10) }

func TestVerdicts(t *testing.T) {
	own, weak, strong := scored("own", ten(0.5)), scored("weak", ten(0.4)), scored("strong", ten(0.6))
	level := scored("level", slices.Repeat([]float64{0.4, 0.6}, 5))
	for name, c := range map[string]struct {
		contenders []contender
		verdict    Verdict
		words      string
	}{
		"all won":    {[]contender{own, weak, weak, weak}, Held, "Ahead of 3 of 3 on average, and of 3 beyond noise"},
		"one level":  {[]contender{own, weak, level}, WithinNoise, "own minus level"},
		"one lost":   {[]contender{own, weak, level, strong}, DidNotHold, "behind strong"},
		"no rival":   {[]contender{own}, NotTested, "none of the methods"},
		"limit":      {[]contender{own, scored("big", nil)}, NotTested, "big has no score (limit: too many bits)"},
		"one split":  {[]contender{scored("a", []float64{1}), scored("b", []float64{0})}, NotTested, "One split"},
		"two splits": {[]contender{scored("a", []float64{1, 1}), scored("b", []float64{0, 0})}, WithinNoise, "cannot reach"},
		// (+0.3 − 0.1)/2 over the lengths that both finished.
		"lengths": {[]contender{scored("a", ten(0.5), ten(0.5), ten(0.5)), scored("b", ten(0.2), ten(0.6), nil)}, Held, "2 code lengths (ahead at 1): rank-1 +10.0"},
	} {
		if verdict, evidence := new(Study).judge(tprlMetric, over(c.contenders), 0); verdict != c.verdict || !strings.Contains(evidence, c.words) {
			t.Errorf("%s: %s, %q", name, verdict, evidence)
		}
	}
}

func TestAtomsSufficeOnlyIfMoreAddLittle(t *testing.T) {
	for larger, want := range map[float64]Verdict{0.505: Held, 0.52: DidNotHold} {
		atoms := line{axis: axis{"K", []float64{50, 250, 350}}, runs: scored("", ten(0.9), ten(0.5), ten(larger)).runs}
		if verdict, evidence := new(Study).judgeAtoms(atoms); verdict != want {
			t.Errorf("%v with more atoms: %s, %q", larger, verdict, evidence)
		}
		atoms.runs[2].Resolved = map[string]float64{"K": 99}
		if verdict, _ := new(Study).judgeAtoms(atoms); verdict != NotTested {
			t.Errorf("with rank 99: %s", verdict)
		}
	}
}

// An objective 1 + rateⁱ has about rate¹⁰ of its fall left at the tenth iteration.
func TestConvergence(t *testing.T) {
	for rate, want := range map[float64]Verdict{0.7: Held, 0.8: DidNotHold, 1: DidNotHold, 1.1: DidNotHold} {
		run := scored("", ten(0)).runs[0]
		run.Splits, run.Params = 10, map[string]any{"iterations": 30.0}
		for split := range run.Splits {
			for i := range 31 {
				run.Trace = append(run.Trace, experiments.TracePoint{Split: split, Iteration: i, Objective: 1 + math.Pow(rate, float64(i))})
			}
		}
		if verdict, evidence := judgeConvergence([]*experiments.Result{run}); verdict != want {
			t.Errorf("rate %v: %s, %q", rate, verdict, evidence)
		}
	}
}

func TestEveryRowOfThePaperHasAMethodOrAReason(t *testing.T) {
	run := slices.Concat([]string{"tprl"}, tprlVariants, reIDRivals)
	for _, table := range report.ReportedFor("tprl", "") {
		for _, row := range table.Rows {
			if q := quotedRows[row.Label]; !slices.Contains(run, row.Method) && (row.Method != "" || q.gap == "" || q.reason == "") {
				t.Errorf("%s, %s: the method %q is not run, and no reason is given", table.Source.Name(), row.Label, row.Method)
			}
		}
	}
}
