package reproduce

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ranklab/experiments"
	"ranklab/experiments/report"
)

// Verdict is what the runs say of a claim.
type Verdict string

// The verdicts.
const (
	Held        Verdict = "held"
	DidNotHold  Verdict = "did not hold"
	WithinNoise Verdict = "within noise"
	NotTested   Verdict = "not tested"
)

// Claim is a statement of a paper, with its verdict on the study's data.
type Claim struct {
	Name      string  `json:"name"` // a short key
	Statement string  `json:"statement"`
	Verdict   Verdict `json:"verdict"`
	Evidence  string  `json:"evidence"` // or why it was not tested
}

func (s *Study) claim(name, statement string, judge func() (Verdict, string)) {
	s.claims = append(s.claims, func() Claim {
		verdict, evidence := judge()
		return Claim{name, statement, verdict, evidence}
	})
}

// match is a claim's assertion that one contender scores above another.
type match struct{ winner, loser contender }

// over asserts that the first contender beats each of the rest.
func over(contenders []contender) (matches []match) {
	for _, loser := range contenders[1:] {
		matches = append(matches, match{contenders[0], loser})
	}
	return matches
}

// outcome is how a match went.
type outcome struct {
	match
	report.Difference
	lengths, ahead int // code lengths that both finished, and those that the winner won
}

// play pairs two contenders, averaging over the code lengths at which both
// finished. The winner gets a head start.
func (m match) play(metric string, headStart float64) (o outcome, played bool) {
	o.match = m
	var runs, others []*experiments.Result
	for i, run := range m.winner.runs {
		if other := m.loser.runs[i]; isDone(run) && isDone(other) {
			runs, others = append(runs, run), append(others, other)
			if o.lengths++; run.Metrics[metric].Mean > other.Metrics[metric].Mean {
				o.ahead++
			}
		}
	}
	var err error
	o.Difference, err = report.CompareMeans(runs, others, metric, headStart)
	return o, err == nil
}

// judge says whether every match is won. The claim held if each is won beyond
// noise, and did not hold if any is lost beyond noise, after Holm's correction.
func (s *Study) judge(metric string, matches []match, headStart float64) (Verdict, string) {
	var outcomes []*outcome
	var family []*report.Difference
	var unplayed []string
	for _, m := range matches {
		m = match{s.judged(m.winner), s.judged(m.loser)}
		if o, played := m.play(metric, headStart); played {
			outcomes, family = append(outcomes, &o), append(family, &o.Difference)
		} else {
			unplayed = append(unplayed, whyUnplayed(m))
		}
	}
	unplayed = slices.Compact(unplayed)
	if len(outcomes) == 0 {
		return NotTested, cmp.Or(strings.Join(unplayed, " "), "The data can feed none of the methods to compare with.")
	}
	report.Correct(family...)
	return verdictOf(family), strings.Join(append(s.evidence(outcomes, headStart), unplayed...), " ")
}

func verdictOf(family []*report.Difference) Verdict {
	count := map[report.Verdict]int{}
	for _, d := range family {
		count[d.Verdict]++
	}
	switch {
	case count[report.NoTest] > 0:
		return NotTested
	case count[report.Lower] > 0:
		return DidNotHold
	case count[report.Higher] == len(family):
		return Held
	}
	return WithinNoise
}

// evidence words the matches that decide a claim: the least favourable, or both of two.
func (s *Study) evidence(outcomes []*outcome, headStart float64) (sentences []string) {
	scale := s.scale()
	slices.SortStableFunc(outcomes, func(a, b *outcome) int { return cmp.Compare(a.Mean, b.Mean) })
	if len(outcomes) > 2 {
		var ahead, won int
		var lost []*outcome
		var winners []string
		for _, o := range outcomes {
			if o.Mean > 0 {
				ahead++
			}
			switch o.Verdict {
			case report.Higher:
				won++
			case report.Lower:
				lost, winners = append(lost, o), append(winners, o.loser.name)
			}
		}
		tally := fmt.Sprintf("Ahead of %d of %d on average, and of %d beyond noise", ahead, len(outcomes), won)
		if len(lost) > 0 {
			tally, outcomes = tally+"; behind "+strings.Join(winners, ", ")+" beyond noise", lost
		}
		sentences, outcomes = []string{tally + ". The least favourable is"}, outcomes[:1]
	}
	for i, o := range outcomes {
		pair := o.winner.name + " minus " + o.loser.name
		if headStart != 0 {
			pair += ", plus " + scale.Score(headStart)
		}
		if o.lengths > 1 {
			pair += fmt.Sprintf(", averaged over %d code lengths (ahead at %d)", o.lengths, o.ahead)
		}
		sentence := o.Sentence(scale)
		if i < len(outcomes)-1 { // the caveat is the same for all
			sentence = strings.TrimSpace(strings.TrimSuffix(sentence, o.Caveat()))
		}
		sentences = append(sentences, pair+": "+sentence)
	}
	return sentences
}

func whyUnplayed(m match) string {
	side := m.loser
	if !slices.ContainsFunc(m.winner.runs, isDone) || slices.IndexFunc(side.runs, isUndone) < 0 {
		side = m.winner
	}
	at := slices.IndexFunc(side.runs, isUndone)
	if at < 0 {
		return fmt.Sprintf("%s and %s have no scores that can be paired.", m.winner.name, m.loser.name)
	}
	run := side.runs[at]
	return fmt.Sprintf("%s has no score (%s: %s).", side.name, run.Status, run.Error)
}

func isDone(run *experiments.Result) bool   { return run.Status == experiments.Done }
func isUndone(run *experiments.Result) bool { return !isDone(run) }

func (s *Study) scale() report.Scale { return report.ScaleOf(s.bases[s.request.Paper].Protocol) }

// claimWins adds a claim that all these matches are won.
func (s *Study) claimWins(name, statement, metric string, matches ...match) {
	s.claim(name, statement, func() (Verdict, string) { return s.judge(metric, matches, 0) })
}
