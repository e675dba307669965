package reproduce

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"ranklab/data"
	"ranklab/experiments"
	"ranklab/experiments/report"
)

const (
	tprlMetric = "rank1"

	claimedAtoms = 250.0
	claimedBeta  = 0.7
	// slightGain is the most rank-1 that more atoms may add, if K = 250 suffices.
	slightGain = 0.01
)

var (
	tprlVariants = []string{"dictl", "dictr", "dictrwm", "dictrwb"}
	reIDRivals   = []string{"kissme", "pcca", "lfda", "klfda", "kcca", "xqda", "warca", "nfst",
		"kmfa", "mirror-kmfa", "xcrc", "scsp", "ssm", "ol-mans", "ensemble", "kpls", "khpca"}
)

func (s *Study) planTPRL(ctx context.Context) error {
	variants := s.contenders(append([]string{"tprl"}, tprlVariants...))
	own, dictL, dictR, mahalanobis, bilinear := variants[0], variants[1], variants[2], variants[3], variants[4]
	rivals := s.contenders(append([]string{"tprl"}, reIDRivals...))
	s.claimWins("rivals", "TPRL beats its rivals, on the same features", tprlMetric, over(rivals)...)
	s.claimWins("baseline", "The full model beats DictL", tprlMetric, match{own, dictL})
	s.claimWins("ranking", "Ranking alone beats DictL", tprlMetric, match{dictR, dictL})
	s.claimWins("either-part", "Learning either distance part beats learning none", tprlMetric, match{mahalanobis, dictR}, match{bilinear, dictR})
	s.claimWins("both-parts", "Both distance parts help: together they beat either alone", tprlMetric, match{own, mahalanobis}, match{own, bilinear})
	s.parts = append(s.parts, s.tprlTable("comparison", "Tables 1 to 4: rivals", rivals, true))
	if err := s.planRows(ctx); err != nil {
		return err
	}
	s.parts = append(s.parts, s.tprlTable("variants", "Tables 1 to 4: variants", variants, false))
	if err := s.planFeatures(own); err != nil {
		return err
	}
	s.planTPRLParameters()
	return nil
}

// tprlTable sets scores beside the paper's for the same set, or else for VIPeR.
func (s *Study) tprlTable(name, title string, contenders []contender, rivals bool) part {
	return func() content {
		plain := runsOf(contenders)
		runs := s.withTuned(plain)
		reported := report.ReportedFor("tprl", runs[0].Layout)[0]
		c := content{title: title, name: name, runs: runs, tables: beside(report.ByMetric(runs), reported), figures: curves(name+"-cmc", runsOf(s.allJudged(contenders)), report.CMC)}
		if rivals {
			c.text = []string{"Here every method has the same features. The paper quotes each rival's score on that rival's own features."}
		} else {
			c.figures = append(c.figures, curves(name+"-convergence", plain, report.Convergence)...)
		}
		return c
	}
}

func (s *Study) planFeatures(joined contender) error {
	const statement = "Joined features beat each alone"
	base := s.bases["tprl"]
	var descriptors []data.Descriptor
	if base.Features != "" {
		var err error
		if descriptors, err = data.Descriptors(base.Features); err != nil {
			return err
		}
	}
	if len(descriptors) < 2 {
		const reason = "It takes two or more descriptors, as in --features lomo+gog."
		s.claim("features", statement, func() (Verdict, string) { return NotTested, reason })
		s.parts = append(s.parts, func() content {
			return content{title: "Table 5: features", text: []string{"Not measured. " + reason}, tables: reportedTables("tprl", 5)}
		})
		return nil
	}
	contenders := []contender{{"joined", joined.runs}}
	for _, descriptor := range descriptors {
		base.Features = descriptor.Spec
		name := descriptor.Name
		if descriptor.Path != "" {
			name = filepath.Base(descriptor.Path)
		}
		contenders = append(contenders, contender{name, []*experiments.Result{s.contend(base)}})
	}
	s.claimWins("features", statement, tprlMetric, over(contenders)...)
	s.parts = append(s.parts, func() content {
		runs := s.withTuned(runsOf(contenders))
		return content{title: "Table 5: features", name: "features", runs: runs, tables: append(report.ByMetric(runs), reportedTables("tprl", 5)...)}
	})
	return nil
}

func (s *Study) planTPRLParameters() {
	base := s.bases["tprl"]
	base.Side = experiments.Validation
	atoms := s.line(base, axis{"K", choose(s, []float64{50, 100, 150, 200, claimedAtoms, 300, 350}, []float64{50, claimedAtoms, 350})}, false)
	beta := s.line(base, axis{"beta", choose(s, []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, claimedBeta, 0.8, 0.9, 1}, []float64{0, 0.3, claimedBeta, 1})}, false)
	s.claim("atoms", "K = 250 suffices: more atoms add under one point", func() (Verdict, string) { return s.judgeAtoms(atoms) })
	s.claimWins("beta", "β = 0.7 is best", tprlMetric, beta.matches(claimedBeta, func(float64) bool { return true })...)
	s.parts = append(s.parts, func() content {
		c := content{title: "Figures 1 and 2: parameters", name: "parameters", text: []string{
			"Scores are on validation splits, cut from the training identities, so they cannot be set against the tables above. " +
				"At β = 0 the objective has no ranking term, so nothing keeps α from shrinking the learned distance away.",
			"Reported on VIPeR: rank-1 rises with K up to 250 and slowly after, and is best at β = 0.7.",
		}}
		c.add(atoms.runs, atoms.figure("figure1", tprlMetric))
		c.add(beta.runs, beta.figure("figure2", tprlMetric))
		return c
	})
}

func (s *Study) judgeAtoms(atoms line) (Verdict, string) {
	largest := atoms.runs[len(atoms.runs)-1]
	rank, capped := largest.Resolved["K"]
	if capped && rank <= claimedAtoms {
		return NotTested, fmt.Sprintf("The validation splits' training rows have rank %g, so no dictionary can have more atoms than that.", rank)
	}
	verdict, evidence := s.judge(tprlMetric, atoms.matches(claimedAtoms, func(k float64) bool { return k > claimedAtoms }), slightGain)
	if capped && rank < slices.Max(atoms.values) {
		evidence += fmt.Sprintf(" The training rows' rank caps K at %g.", rank)
	}
	return verdict, evidence
}

// fullSpelling returns a built-in descriptor's name as runs carry it.
func fullSpelling(name string) string {
	found, _ := data.Descriptors(name) // these read no file
	return found[0].Spec
}
