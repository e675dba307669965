package bars

import (
	"math"
	"slices"

	"ranklab/tui/internal/look"
)

// Sample is one band of a histogram.
type Sample struct {
	Name   string
	Tone   look.Tone
	Values []float64
	// Weights, if set, says how often each value occurs.
	Weights []float64
}

// Mark is a line drawn through every band.
type Mark struct {
	Name string
	At   float64
}

// Histogram shows samples one above another on one axis, each at its own height.
type Histogram struct {
	Samples []Sample
	Marks   []Mark
	// Whole says that the values are whole numbers, which then get even bins.
	Whole bool
}

// axis maps values to bins, and bins to columns.
type axis struct {
	low, step     float64
	bins, stretch int
}

func (a axis) bin(value float64) int { return max(min(int((value-a.low)/a.step), a.bins-1), 0) }

func (a axis) column(value float64) int {
	return max(min(int((value-a.low)/a.step*float64(a.stretch)), a.bins*a.stretch-1), 0)
}

func (h Histogram) axis(width int) (axis, bool) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, sample := range h.Samples {
		if len(sample.Values) > 0 {
			low, high = min(low, slices.Min(sample.Values)), max(high, slices.Max(sample.Values))
		}
	}
	if math.IsInf(high-low, 0) || math.IsNaN(high-low) {
		return axis{}, false
	}
	for _, mark := range h.Marks {
		low, high = min(low, mark.At), max(high, mark.At)
	}
	if h.Whole || high == low {
		step := math.Ceil((high - low + 1) / float64(width))
		bins := int((high-low)/step) + 1
		return axis{low, step, bins, width / bins}, true
	}
	stretch := (width + 39) / 40
	pad := (high - low) / 25
	return axis{low - pad, (high - low + 2*pad) / float64(width/stretch), width / stretch, stretch}, true
}

// View draws the histogram at exactly that size.
func (h Histogram) View(s *look.Styles, width, height int) look.Block {
	a, ok := h.axis(max(width, 1))
	if !ok || width < 12 || height < 2+2*len(h.Samples) {
		return look.Block{s.Muted("nothing to plot here")}.Center(width, height)
	}
	marked := map[int]bool{}
	for _, mark := range h.Marks {
		marked[a.column(mark.At)] = true
	}
	var block look.Block
	for i, sample := range h.Samples {
		counts := make([]float64, a.bins*a.stretch)
		for j, value := range sample.Values {
			weight := 1.0
			if sample.Weights != nil {
				weight = sample.Weights[j]
			}
			for x := range a.stretch {
				counts[a.bin(value)*a.stretch+x] += weight
			}
		}
		rows := (height-2)*(i+1)/len(h.Samples) - len(block) - 1
		block = append(block, s.Paint(sample.Tone, sample.Name))
		block = append(block, upright(counts, slices.Max(counts), rows, func(x int, glyph string) string {
			if marked[x] {
				return s.Accent("┃")
			}
			return s.Paint(sample.Tone, glyph)
		})...)
	}
	return append(block, h.ruler(s, a)...).Fit(width, height)
}

// ruler draws the axis, with the marks' names and as many numbers as leave them room.
func (h Histogram) ruler(s *look.Styles, a axis) look.Block {
	type label struct {
		start, end int
		painted    string
	}
	var labels []label
	width := a.bins * a.stretch
	rule := []rune(look.Repeat("─", width))
	place := func(x int, text string, tone look.Tone) {
		start := max(min(x, width-look.Width(text)), 0)
		added := label{start, start + look.Width(text), s.Paint(tone, text)}
		if !slices.ContainsFunc(labels, func(l label) bool { return added.start <= l.end && l.start <= added.end }) {
			labels, rule[x] = append(labels, added), '┬'
		}
	}
	for _, mark := range h.Marks {
		place(a.column(mark.At), mark.Name, look.Accent)
	}
	for _, tick := range roundNumbers(a.low, a.low+a.step*float64(a.bins), max(width/12, 2), h.Whole) {
		place(a.column(tick), look.Digits(tick, 4), look.Muted)
	}
	slices.SortFunc(labels, func(a, b label) int { return a.start - b.start })
	numbers, used := "", 0
	for _, l := range labels {
		numbers, used = numbers+look.Spaces(l.start-used)+l.painted, l.end
	}
	return look.Block{s.Paint(look.Border, string(rule)), numbers}
}

// roundNumbers returns up to about count multiples of 1, 2 or 5 times a power of ten in [low, high).
func roundNumbers(low, high float64, count int, whole bool) (ticks []float64) {
	least := (high - low) / float64(count)
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < least {
			step *= factor
		}
	}
	if whole {
		step = max(step, 1)
	}
	for i := range count + 1 {
		if tick := (math.Ceil(low/step) + float64(i)) * step; tick < high {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}
