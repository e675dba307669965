package inspect

import (
	"context"
	"fmt"
	"slices"

	"ranklab/algos"
	"ranklab/tui/internal/insight"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/bars"
	"ranklab/tui/internal/widget/chart"
)

// margins holds the triplets that the Margin and Impostors views share.
type margins struct {
	*subject
	training              bool // they are of the training images, not the queries
	ofQueries, ofTraining lazy[[]insight.Triplet]
}

func (m *margins) keys() keys.Table {
	other := "training images"
	if m.training {
		other = "queries"
	}
	return keys.Table{{Keys: "x", Short: other, Help: "queries or training images", Off: !m.hasTrainingRows(), Do: func() { m.training = !m.training }}}
}

// triplets returns those of the chosen side, and what their anchors are called.
func (m *margins) triplets() (*lazy[[]insight.Triplet], string) {
	if !m.training {
		m.ofQueries.ask(m.subject, 0, func(ctx context.Context) ([]insight.Triplet, error) { return insight.QueryTriplets(ctx, m.Trained) })
		return &m.ofQueries, "queries"
	}
	runner := m.screen.work.Runner
	m.ofTraining.ask(m.subject, 0, func(ctx context.Context) ([]insight.Triplet, error) {
		return insight.TrainingTriplets(ctx, runner, m.run.Summary, m.split, m.Trained)
	})
	return &m.ofTraining, "training images"
}

// tau returns the margin that training asked for, if it bears on the distances on show.
func (m *margins) tau() (float64, bool) {
	method, _ := algos.Lookup(m.run.Method)
	tau, has := m.run.Params["tau"].(float64)
	counted := len(m.run.Trace) > 0 && len(m.run.Trace[0].Stats) > 0 // dictl has the parameter, and no margin
	return tau, has && counted && method.Group == algos.GroupTPRL && (m.training || len(m.run.Steps()) == 0)
}

// marginPage shows the distances of matches and of the hardest non-matches.
type marginPage struct{ *margins }

func (p marginPage) view(s *look.Styles, width, height int) (look.Block, string) {
	found, noun := p.triplets()
	if !found.ready {
		return found.waiting(s, width, height)
	}
	var matches, impostors, gaps []float64
	for _, t := range found.value {
		matches, impostors, gaps = append(matches, t.MatchDistance), append(impostors, t.ImpostorDistance), append(gaps, t.Gap())
	}
	beyond := func(margin float64) string {
		return percent(float64(len(gaps)-insight.Below(found.value, margin)) / float64(max(len(gaps), 1)))
	}
	text := fmt.Sprintf("The match comes first for %s of %s %s", beyond(0), look.Thousands(len(gaps)), noun)
	lead := bars.Histogram{Samples: []bars.Sample{{Name: "by how much the match is nearer", Values: gaps}}, Marks: []bars.Mark{{Name: "0"}}}
	if tau, ok := p.tau(); ok {
		text += fmt.Sprintf(", and by τ for %s", beyond(tau))
		lead.Marks = slices.Insert(lead.Marks, 0, bars.Mark{Name: "τ = " + look.Number(tau), At: tau})
	}
	distances := bars.Histogram{Samples: []bars.Sample{
		{Name: "✓ distance to the nearest true match", Tone: look.Good, Values: matches},
		{Name: "✗ distance to the hardest non-match", Tone: look.Bad, Values: impostors}}}
	head := s.Wrap(look.Strong, text+".", width)
	height = max(height-len(head), 0)
	return slices.Concat(head, distances.View(s, width, height*3/5), lead.View(s, width, height-height*3/5)), ""
}

// impostorPage shows the non-matches that most outdo a true match.
type impostorPage struct {
	*margins
	cursor, count int
}

func (p *impostorPage) keys() keys.Table {
	return slices.Concat(keys.Move(&p.cursor, p.count, 10, "next", "the next hardest impostor"), p.margins.keys(), p.zooming())
}

func (p *impostorPage) view(s *look.Styles, width, height int) (look.Block, string) {
	found, noun := p.triplets()
	if !found.ready {
		return found.waiting(s, width, height)
	}
	if p.count = len(found.value); p.count == 0 {
		return s.Notice("No impostors", "None of the "+noun+" has both a match and a non-match.", width, height), ""
	}
	p.cursor = min(p.cursor, p.count-1)
	across, down := 1, 1
	if p.Dataset.Pictures == nil {
		down = max(height/5, 1)
	} else if p.screen.kept.Zoom <= 0 {
		const text = 3 // lines of a triplet besides its pictures
		fullHeightWidth := 3 * 2 * float64(max(height-text, 1)) * p.aspect
		across = max(min(int(float64(width)/fullHeightWidth+0.5)-p.screen.kept.Zoom, width/24), 1)
		pictureRows := float64(width) / float64(3*across) / p.aspect / 2
		down = max(int(float64(height)/(pictureRows+text)+0.5), 1)
	}
	var block look.Block
	each := (width+divider)/across - divider
	for line := range slices.Chunk(found.value[p.cursor:min(p.cursor+across*down, p.count)], across) {
		var parts []look.Block
		for _, t := range line {
			parts = append(parts, p.triplet(s, t, each, height/down).Fit(each, height/down), look.Block{}.Fit(divider, height/down))
		}
		block = append(block, look.Beside(parts[:len(parts)-1]...)...)
	}
	return block, s.Text(fmt.Sprintf("%d/%d %s, hardest first", p.cursor+1, p.count, noun))
}

func (p *impostorPage) triplet(s *look.Styles, t insight.Triplet, width, height int) look.Block {
	verdict := s.Paint(look.Bad, "the impostor is nearer by "+look.Digits(-t.Gap(), 3))
	if t.Gap() >= 0 {
		verdict = s.Paint(look.Good, "the match is nearer by "+look.Digits(t.Gap(), 3))
	}
	anchor := "query"
	if p.training {
		anchor = "anchor"
	}
	tiles := []tile{{row: t.Anchor, tone: look.Accent, heading: anchor},
		{t.Impostor, look.Bad, "✗ impostor", distance(t.ImpostorDistance), false},
		{t.Match, look.Good, "✓ match", distance(t.MatchDistance), false}}
	return append(look.Block{look.Clip(verdict, width)}, p.showInLine(s, tiles, width, max(height-1, 0))...)
}

const violationsStat = "violations"

// violationPage plots the training pairs that miss the margin.
type violationPage struct{ *subject }

func (violationPage) keys() keys.Table { return nil }

func (p violationPage) view(s *look.Styles, width, height int) (look.Block, string) {
	var series chart.Series
	for _, point := range p.run.TraceOf(p.split) {
		if count, has := point.Stats[violationsStat]; has {
			series.X, series.Y = append(series.X, float64(point.Iteration)), append(series.Y, count)
		}
	}
	var head look.Block
	if last := len(series.Y) - 1; last >= 0 {
		head = s.Wrap(look.Plain, fmt.Sprintf("Training pairs whose match does not beat the nearest impostor by the margin: %s at first, %s after iteration %.0f.",
			look.Thousands(int(series.Y[0])), look.Thousands(int(series.Y[last])), series.X[last]), width)
	}
	plot := chart.Chart{Series: []chart.Series{series}, Dots: true, X: chart.Axis{Label: "iteration", Whole: true},
		Y: chart.Axis{Label: violationsStat, Whole: true, Include: []float64{0}}}
	return append(head, plot.View(s, width, max(height-len(head), 0))...), ""
}
