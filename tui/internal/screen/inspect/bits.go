package inspect

import (
	"context"
	"fmt"
	"math"
	"slices"

	"ranklab/algos"
	"ranklab/themes"
	"ranklab/tui/internal/insight"
	"ranklab/tui/internal/keys"
	"ranklab/tui/internal/look"
	"ranklab/tui/internal/widget/bars"
	"ranklab/tui/internal/widget/picture"
)

// bitPage shows the balance and correlation of the database's bits.
type bitPage struct {
	*subject
	bits lazy[insight.Bits]
}

func (*bitPage) keys() keys.Table { return nil }

func (p *bitPage) view(s *look.Styles, width, height int) (look.Block, string) {
	codes := p.GalleryEncoding.Codes
	if p.bits.ask(p.subject, 0, func(ctx context.Context) (insight.Bits, error) { return insight.BitsOf(ctx, codes) }); !p.bits.ready {
		return p.bits.waiting(s, width, height)
	}
	b := p.bits.value
	rows := max(min(height-3, width/4-1), 0)
	right := max(2*rows, min(32, width/2))
	left := max(width-right-3, 0)
	balance := look.Block{s.Strong("Balance") + s.Muted("  codes with each bit set"),
		s.Text(fmt.Sprintf("from %s to %s; 50%% is ideal", percent(slices.Min(b.Ones)), percent(slices.Max(b.Ones))))}
	balance = append(balance, bars.Chart{Values: b.Ones, Top: 1, Label: percent, Cursor: -1}.View(s, left, rows)...)
	balance = append(balance, s.Muted(fmt.Sprintf("%s different codes for %s", look.Thousands(b.Distinct), look.Count(codes.Rows, "image"))))
	correlation := look.Block{s.Strong("Correlation") + s.Muted("  of each two bits"),
		s.Text(fmt.Sprintf("mean |r| %.2f, largest %.2f", b.Mean, b.Largest))}
	correlation = slices.Concat(correlation, correlations(s, b.Correlation, rows), look.Block{
		s.Muted("|r| 0 ") + heat(s, 12, 1, func(x, _ int) float64 { return float64(x) / 11 })[0] + s.Muted(" 1")})
	return look.Beside(balance.Fit(left+3, height), correlation.Fit(right, height)), s.Text(look.Count(codes.Bits, "bit"))
}

// correlations draws |r| in a square; a pixel that covers several pairs shows the largest.
func correlations(s *look.Styles, r algos.Matrix, rows int) look.Block {
	side := 2 * rows
	if side >= r.Rows && r.Rows%2 == 0 {
		side -= side % r.Rows
	}
	span := func(pixel int) (from, to int) {
		from = pixel * r.Rows / side
		return from, max((pixel+1)*r.Rows/side, from+1)
	}
	return heat(s, side, side/2, func(x, y int) (largest float64) {
		top, bottom := span(y)
		left, right := span(x)
		for i := top; i < bottom; i++ {
			for _, value := range r.Row(i)[left:right] {
				largest = max(largest, math.Abs(float64(value)))
			}
		}
		return largest
	})
}

// heat draws columns × 2·rows shares from 0 to 1.
func heat(s *look.Styles, columns, rows int, at func(x, y int) float64) look.Block {
	if !s.Mono {
		return picture.Pixels(s, columns, rows, func(x, y int) themes.Color { return s.Theme.HeatColor(at(x, y)) })
	}
	block := make(look.Block, rows)
	for y := range block {
		for x := range columns {
			block[y] += picture.Shade(math.Sqrt(max(at(x, 2*y), at(x, 2*y+1))))
		}
	}
	return block
}

// hammingPage shows how far matches and non-matches lie from the queries.
type hammingPage struct {
	*subject
	counts lazy[insight.Hamming]
}

func (*hammingPage) keys() keys.Table { return nil }

func (p *hammingPage) view(s *look.Styles, width, height int) (look.Block, string) {
	trained := p.Trained
	if p.counts.ask(p.subject, 0, func(ctx context.Context) (insight.Hamming, error) { return insight.HammingOf(ctx, trained) }); !p.counts.ready {
		return p.counts.waiting(s, width, height)
	}
	h := p.counts.value
	distances := make([]float64, len(h.Matches))
	for i := range distances {
		distances[i] = float64(i)
	}
	sample := func(name string, tone look.Tone, counts []float64) bars.Sample {
		return bars.Sample{Name: fmt.Sprintf("%s: %.1f bits differ on average", name, insight.MeanDistance(counts)), Tone: tone, Values: distances, Weights: counts}
	}
	head := s.Wrap(look.Plain, "A match is nearer to a query than a non-match "+percent(h.Nearer())+" of the time.", width)
	histogram := bars.Histogram{Whole: true, Samples: []bars.Sample{sample("✓ matches", look.Good, h.Matches), sample("✗ non-matches", look.Bad, h.Others)}}
	return append(head, histogram.View(s, width, max(height-len(head), 0))...), s.Text(fmt.Sprintf("over %s queries", look.Thousands(h.Queries)))
}
