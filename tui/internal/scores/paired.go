package scores

import (
	"fmt"

	"ranklab/experiments"
	"ranklab/experiments/report"
	"ranklab/tui/internal/look"
)

// Pairing keeps the last paired test, which is too slow to do for each frame.
type Pairing struct {
	run, base  *experiments.Result
	metric     string
	difference report.Difference
	err        error
}

// Of returns report.Compare of two runs.
func (p *Pairing) Of(run, base *experiments.Result, metric string) (report.Difference, error) {
	if p.run != run || p.base != base || p.metric != metric {
		p.run, p.base, p.metric = run, base, metric
		p.difference, p.err = report.Compare(run, base, metric)
	}
	return p.difference, p.err
}

// verdict says how the current run compares with the pinned one, in at most
// that many lines.
func (b *Board) verdict(s *look.Styles, width, height int) look.Block {
	run, pinned := b.Runs.Current, b.Runs.Pinned
	switch {
	case run.Status != experiments.Done:
		return nil
	case pinned == nil:
		return look.Block{s.Hint("p", "pins this run, to compare others with")}
	case pinned.ID == run.ID:
		return look.Block{s.Muted("This run is pinned.")}
	case report.Mismatch(run, pinned) != "":
		return s.Wrap(look.Muted, "Pinned, but not comparable: the runs differ in their "+report.Mismatch(run, pinned)+".", width).Head(height, width)
	}
	metric, scale := run.KeyMetrics()[0], report.ScaleOf(run.Protocol)
	if _, scored := pinned.Metrics[metric]; !scored || len(run.Metrics[metric].Values) == 0 {
		metric = experiments.KeyMetrics(run.Protocol)[0]
	}
	d, _ := b.last.Of(run, pinned, metric) // finished runs of one table can be paired
	mark, tone := Mark(d)
	sentence := s.Bullet(tone, mark, "Against pinned, "+d.Sentence(scale), width)
	if caveat := s.Bullet(look.Muted, " ", d.Reach(), width); len(sentence)+len(caveat) <= height {
		return append(sentence, caveat...)
	}
	if len(sentence) <= height {
		return sentence
	}
	brief := fmt.Sprintf("%s %s on pinned: %s", Title(metric), scale.Signed(d.Mean), d.Verdict)
	if d.N > 1 {
		brief += fmt.Sprintf("\n[%s, %s] won %d, lost %d, p %s", scale.Signed(d.Low), scale.Signed(d.High), d.Wins, d.Losses, report.FormatP(d.Holm))
	}
	return s.Bullet(tone, mark, brief, width).Head(height, width)
}

// Mark returns the glyph and tone of a difference's verdict.
func Mark(d report.Difference) (string, look.Tone) {
	switch d.Verdict {
	case report.Higher:
		return "▲", look.Good
	case report.Lower:
		return "▼", look.Bad
	case report.WithinNoise:
		return "≈", look.Plain
	}
	return "?", look.Plain
}
