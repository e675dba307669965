package tour

import (
	"fmt"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
)

// outcome is what a step's run showed, worded from its result alone.
type outcome struct {
	// score and verdict make the full account; brief is a few words for the recap.
	score, verdict, brief string
	tone                  look.Tone
}

func mainMetric(run *experiments.Result) string { return experiments.KeyMetrics(run.Protocol)[0] }

func scoreOf(run *experiments.Result) string {
	scale := report.ScaleOf(run.Protocol)
	text := scale.Score(run.Metrics[mainMetric(run)].Mean)
	if scale.Percent {
		text += "%"
	}
	return text
}

// describe words a finished run beside its paper's first, which it may be.
func (st step) describe(run, base *experiments.Result) outcome {
	metric, detail := report.MetricTitle(mainMetric(run)), ""
	if st.detail != nil {
		detail = " " + st.detail(run, base)
	}
	if run == base {
		return outcome{score: fmt.Sprintf("%s is %s, the mean of %s.%s", metric, scoreOf(run), look.Count(run.Splits, "split"), detail), brief: metric}
	}
	d, err := report.Compare(run, base, mainMetric(run))
	if err != nil {
		return outcome{score: err.Error(), tone: look.Warning}
	}
	o := outcome{score: fmt.Sprintf("%s goes from %s to %s, lower on %d of %s and higher on %d.%s",
		metric, scoreOf(base), scoreOf(run), d.Losses, look.Count(d.N, "split"), d.Wins, detail)}
	o.verdict, o.brief, o.tone = judge(d.Verdict, st.claim)
	return o
}

// judge sets a paired test's verdict against a claim that the change does harm.
func judge(verdict report.Verdict, claim string) (sentence, brief string, tone look.Tone) {
	finding, known := map[report.Verdict]string{
		report.Lower: "worse, beyond noise", report.Higher: "better, beyond noise", report.WithinNoise: "within noise",
		report.NotShown: "not told from noise by the test",
	}[verdict]
	if !known {
		finding = "not told from noise by so few splits"
	}
	switch {
	case claim == "":
		return "The result is " + finding + ".", finding, look.Strong
	case verdict == report.Lower:
		return "✓ That bears out the paper's idea that " + claim + ".", "✓ " + finding, look.Good
	case verdict == report.Higher:
		return "✗ On this data, that goes against the paper's idea that " + claim + ".", "✗ " + finding, look.Bad
	}
	return "? That is " + finding + ": the paper's idea that " + claim + " does not show here.", "? " + finding, look.Warning
}

// ends returns the first and last points of a run's first split.
func ends(run *experiments.Result) (first, last experiments.TracePoint) {
	if trace := run.TraceOf(run.FirstSplit); len(trace) > 0 {
		return trace[0], trace[len(trace)-1]
	}
	return first, last
}

func descent(run, base *experiments.Result) string {
	moved := func(r *experiments.Result) string {
		first, last := ends(r)
		if share := 1 - last.Objective/first.Objective; share < 0 {
			return fmt.Sprintf("rose by %.1f%%", -100*share)
		} else if share >= 0.0005 {
			return fmt.Sprintf("fell by %.1f%%", 100*share)
		}
		return "did not move"
	}
	text := "On split 1 the objective " + moved(run)
	if run != base {
		text += "; before, it " + moved(base)
	}
	return text + "."
}

func violations(run, base *experiments.Result) string {
	_, now := ends(run)
	_, before := ends(base)
	return fmt.Sprintf("Split 1 ends with %.0f violations, against %.0f before.", now.Stats["violations"], before.Stats["violations"])
}

func reconstruction(run, base *experiments.Result) string {
	_, now := ends(run)
	_, before := ends(base)
	return fmt.Sprintf("Split 1 ends with a reconstruction error of %.0f, against %.0f before.", now.Terms["reconstruction"], before.Terms["reconstruction"])
}
