package reproduce

import (
	"fmt"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/experiments"
	"ranklab/experiments/report"
)

const dhpeMetric = "map@50"

var (
	dhpeVariants     = []string{"dhpe-i", "dhpe-ii", "dhpe-iii", "dhpe-frobenius"}
	hashingRivals    = []string{"agh", "itq", "bp", "cbe", "dsh", "selve", "sp", "sgh", "dplm"}
	crossModalRivals = []string{"cvh", "imh", "lcmh", "lssh", "cmfh"}
)

func (s *Study) planDHPE() {
	lengths := choose(s, []float64{16, 32, 64, 128, 256}, []float64{16, 64})
	table := func(others ...string) []contender {
		return s.contenders(append([]string{"dhpe"}, others...), lengths...)
	}
	variants, norm := table(dhpeVariants[:3]...), table("dhpe-frobenius")
	own := variants[0]
	s.planDHPEParameters()
	parameters := s.parts
	hashing, crossModal := table(hashingRivals...), table(crossModalRivals...)

	s.claimWins("rivals", "DHPE beats the unsupervised hashing methods", dhpeMetric, over(hashing)...)
	s.claimWins("cross-modal", "DHPE beats the cross-modal hashing methods", dhpeMetric, over(crossModal)...)
	s.claimWins("tags", "Tags help", dhpeMetric, match{own, variants[1]})
	s.claimWins("discrete", "The discrete constraint helps", dhpeMetric, match{own, variants[2]})
	s.claimWins("balance", "The balance constraint helps", dhpeMetric, match{own, variants[3]})
	s.claimWins("l21", "The ℓ2,1 norm helps", dhpeMetric, over(norm)...)
	s.claim("convergence", "It converges in ten iterations", func() (Verdict, string) { return judgeConvergence(own.runs) })

	s.parts = slices.Concat([]part{
		s.dhpeTable(1, "unsupervised hashing", hashing),
		s.dhpeTable(2, "tags, the discrete constraint and balance", variants),
		s.dhpeTable(3, "cross-modal hashing", crossModal),
		s.dhpeTable(4, "the ℓ2,1 norm", norm),
		func() content {
			return content{title: "Figure 3: convergence", figures: curves("figure3", own.runs, report.Convergence)}
		},
		s.scopeFigure(4, "unsupervised hashing", hashing, lengths),
		s.scopeFigure(5, "cross-modal hashing", crossModal, lengths),
	}, parameters)
}

// dhpeTable sets the paper's metric beside its Landmark-101 figures, and follows
// it with precision@50, since mAP@50 alone rewards finding few hits.
func (s *Study) dhpeTable(number int, subject string, contenders []contender) part {
	return func() content {
		runs, reported := s.withTuned(runsOf(contenders)), reportedTables("dhpe", number)
		tables := slices.Concat(beside(report.ByLength(runs, dhpeMetric), reported[0]), report.ByLength(runs, "precision@50"), reported[1:])
		return content{title: fmt.Sprintf("Table %d: %s", number, subject), name: fmt.Sprint("table", number), runs: runs, tables: tables}
	}
}

func (s *Study) scopeFigure(number int, subject string, contenders []contender, lengths []float64) part {
	return func() content {
		c := content{title: fmt.Sprintf("Figure %d: precision against scope, %s", number, subject)}
		for i, bits := range lengths {
			var runs []*experiments.Result
			for _, contender := range s.allJudged(contenders) {
				runs = append(runs, contender.runs[i])
			}
			c.figures = append(c.figures, curves(fmt.Sprintf("figure%d-%gbits", number, bits), runs, report.PrecisionScope)...)
		}
		return c
	}
}

// planDHPEParameters plans Figure 6, at 16 bits as in the paper. Each axis has the
// paper's values, and values on both sides of what auto gives.
func (s *Study) planDHPEParameters() {
	base := with(s.bases["dhpe"], "bits", 16.0)
	base.Side, base.Splits = experiments.Validation, min(base.Splits, choose(s, 2, 1))
	alpha := axis{"alpha", choose(s, []float64{1e-6, 1e-4, 1e-2, 1, 1e2, 1e4}, []float64{1e-6, 1e-4, 1})}
	beta := axis{"beta", choose(s, []float64{1e-4, 1e-2, 0.1, 1, 1e2, 1e4}, []float64{1e-2, 1, 1e4})}
	mu := axis{"mu", choose(s, []float64{1e-6, 1e-4, 1e-3, 1e-2, 1, 1e2, 1e4}, []float64{1e-4, 1e-2, 1})}
	defaults := []*experiments.Result{s.want(base)}
	grids := []grid{s.grid(base, alpha, mu), s.grid(base, beta, mu), s.grid(base, alpha, beta)}
	lines := []line{
		s.line(base, axis{"eta", choose(s, []float64{1e-6, 1e-4, 1e-2, 1, 1e2, 1e4}, []float64{1e-4, 1, 1e2})}, true),
		s.line(base, axis{"M", choose(s, []float64{1, 5, 10, 20, 40, 80}, []float64{5, 20, 40})}, false),
		s.line(base, axis{"Cx", choose(s, []float64{1, 3, 6, 9, 12, 15}, []float64{3, 9, 15})}, false),
		s.line(with(base, "K", algos.Auto), axis{"Cy", choose(s, []float64{5, 20, 100, 250, 500, 1000, 1500}, []float64{20, 250, 1000})}, true),
	}
	slices.Reverse(lines)
	method, _ := algos.Lookup("dhpe")
	for _, preset := range method.Presets {
		spec := base
		for name, value := range preset.Values {
			spec = with(spec, name, value)
		}
		defaults = append(defaults, s.want(spec))
	}
	s.parts = append(s.parts, func() content {
		c := content{title: "Figure 6: parameters", name: "figure6", runs: defaults, tables: report.ByMetric(defaults), text: []string{
			"Scores are on validation splits, cut from the training side. Parameters that a panel does not vary keep their defaults. " +
				"The table sets those defaults against the paper's two settings.",
			"Reported on Landmark-101: best at Cx = 9, Cy from 500 to 1000, M from 10 to 40, η from 1e-6 to 1e-4, α = 1e-4, β = 1e4 and μ = 1.",
		}}
		if resolved := report.ResolvedText(defaults[0]); resolved != "" {
			c.text[0] += " On the first split the defaults resolve to " + resolved + "."
		}
		for _, l := range lines {
			c.add(l.runs, l.figure("figure6", dhpeMetric))
		}
		for _, g := range grids {
			c.add(slices.Concat(g.runs...), g.figure("figure6", dhpeMetric))
		}
		return c
	})
}

// The objective has converged once it stays within steadyShare of its whole fall
// from its last value.
const (
	claimedIterations = 10
	steadyShare       = 0.05
)

func judgeConvergence(runs []*experiments.Result) (Verdict, string) {
	runs = slices.DeleteFunc(slices.Clone(runs), isUndone)
	if len(runs) == 0 {
		return NotTested, "No run of dhpe finished."
	}
	margins := make([]float64, runs[0].Splits)
	for _, run := range runs {
		if run.Params.Int("iterations") <= claimedIterations {
			return NotTested, "Training was stopped at or before the tenth iteration."
		}
		for i := range margins {
			margins[i] += (steadyShare - unsettledShare(run.TraceOf(run.FirstSplit+i))) / float64(len(runs))
		}
	}
	d := report.Paired(margins)
	evidence := fmt.Sprintf("From iteration %d on, the objective stays within %.1f%% of its whole fall from its last value, "+
		"on average over code lengths and splits. That is under the bar of %g%% on %d of %d splits.",
		claimedIterations, 100*(steadyShare-d.Mean), 100*steadyShare, d.Wins, d.N)
	if caveat := d.Caveat(); caveat != "" {
		evidence += " " + caveat
	}
	return verdictOf([]*report.Difference{&d}), evidence
}

// unsettledShare returns how far the objective strays from its last value from the
// claimed iteration on, as a share of its fall, and 1 if it did not fall.
func unsettledShare(trace []experiments.TracePoint) float64 {
	var fall, stray float64
	for _, point := range trace {
		above := point.Objective - trace[len(trace)-1].Objective
		if point.Iteration >= claimedIterations {
			stray = max(stray, math.Abs(above))
		} else {
			fall = max(fall, above)
		}
	}
	if fall <= stray {
		return 1
	}
	return stray / fall
}
