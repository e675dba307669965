package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"ranklab/experiments"
	"ranklab/experiments/internal/stats"
)

const level = stats.Level

// Overlap is the caveat that goes with every test over splits.
const Overlap = "Splits of one data set overlap, so intervals and p-values are optimistic about other data."

// Verdict is what a paired test says of a difference.
type Verdict string

// The verdicts.
const (
	Higher      Verdict = "higher" // the corrected p is below 0.05
	Lower       Verdict = "lower"
	WithinNoise Verdict = "within noise"
	// TooFewSplits is for an interval that leaves out zero where no outcome could
	// have brought the corrected p below 0.05.
	TooFewSplits Verdict = "too few splits"
	// TooFewQueries is the same for a fixed split, whose queries have too few identities.
	TooFewQueries Verdict = "too few queries"
	// NotShown is for an interval that leaves out zero where the splits were enough,
	// and the corrected p is still 0.05 or more.
	NotShown Verdict = "not shown"
	NoTest   Verdict = "no test" // there is one split
)

// Difference is a run's score minus a base run's, paired over the same splits, or over
// the queries of the data's one fixed split.
type Difference struct {
	Metric string `json:"metric"`
	Base   string `json:"base"` // its ID
	// N counts the pairs, as Wins and Losses do. They are splits, unless Unit names the
	// groups of queries that stand in for them: "identities", "classes" or "queries".
	N    int     `json:"n"`
	Unit string  `json:"unit,omitempty"`
	Mean float64 `json:"mean"`
	// Low and High bound the 95% interval of the mean. With one split there is
	// none, and both equal Mean.
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Wins   int     `json:"wins"`
	Losses int     `json:"losses"`
	// P is from the two-sided sign-flip test, which is exact up to 20 pairs. Holm
	// is P corrected for the Comparisons that were made together.
	P           float64 `json:"p"`
	Holm        float64 `json:"p_holm"`
	Comparisons int     `json:"comparisons"`
	Verdict     Verdict `json:"verdict"`
}

// Compare pairs a run with a base run over the splits that both have finished, and
// refuses runs that share none. On data with one fixed split it pairs their queries.
func Compare(run, base *experiments.Result, metric string) (Difference, error) {
	return CompareMeans([]*experiments.Result{run}, []*experiments.Result{base}, metric, 0)
}

// CompareMeans is Compare for the mean over several runs, each against the base in its
// place, as at several code lengths. The runs get a head start.
func CompareMeans(runs, bases []*experiments.Result, metric string, headStart float64) (Difference, error) {
	var mean pairs
	for i, run := range runs {
		p, err := pairUp(run, bases[i], metric)
		if err != nil {
			return Difference{}, err
		}
		if i == 0 {
			mean = pairs{p.unit, make([]float64, len(p.sums)), p.sizes}
		} else if p.unit != mean.unit || !slices.Equal(p.sizes, mean.sizes) {
			return Difference{}, errors.New("the runs were not put the same queries, so their scores cannot be averaged")
		}
		for j, sum := range p.sums {
			mean.sums[j] += (sum + headStart*p.sizes[j]) / float64(len(runs))
		}
	}
	if len(runs) == 0 {
		return Difference{}, errors.New("there are no runs to compare")
	}
	d := mean.test()
	d.Metric, d.Base = metric, bases[0].ID
	return d, nil
}

// Paired tests differences that were taken split by split.
func Paired(differences []float64) Difference {
	return pairs{sums: differences, sizes: slices.Repeat([]float64{1}, len(differences))}.test()
}

func (p pairs) test() Difference {
	d, total := Difference{N: len(p.sums), Unit: p.unit, P: stats.SignFlip(p.sums)}, floats.Sum(p.sizes)
	for _, sum := range p.sums {
		d.Mean += sum / total
		if sum > stats.Tie {
			d.Wins++
		} else if sum < -stats.Tie {
			d.Losses++
		}
	}
	if d.Low, d.High = d.Mean, d.Mean; d.N > 1 {
		d.Low, d.High = stats.GroupedInterval(p.sums, p.sizes, 1-level)
	}
	Correct(&d)
	return d
}

// Correct applies Holm's correction to differences that are read together, and
// renews their verdicts.
func Correct(family ...*Difference) {
	p := make([]float64, len(family))
	for i, d := range family {
		p[i] = d.P
	}
	for i, adjusted := range stats.Holm(p) {
		d := family[i]
		d.Holm, d.Comparisons = adjusted, len(family)
		d.Verdict = d.verdict()
	}
}

func (d Difference) verdict() Verdict {
	switch {
	case d.N < 2:
		return NoTest
	case d.Holm < level && d.Mean > 0:
		return Higher
	case d.Holm < level:
		return Lower
	case d.Low <= stats.Tie && d.High >= -stats.Tie:
		return WithinNoise
	case d.LacksSplits():
		return TooFewSplits
	case d.N < stats.PairsNeeded(d.Comparisons):
		return TooFewQueries
	}
	return NotShown
}

// LacksSplits reports whether no outcome of so few splits could pass the corrected test.
func (d Difference) LacksSplits() bool { return d.Unit == "" && d.N < stats.PairsNeeded(d.Comparisons) }

// Reach says how far the test's result carries.
func (d Difference) Reach() string {
	if d.Unit == "" {
		return Overlap
	}
	return "A test over queries speaks of other queries to the same models, not of other training sets or seeds."
}

// Caveat says what so few splits cannot show, or that the test is over queries. Otherwise
// it returns "".
func (d Difference) Caveat() string {
	switch needed := stats.PairsNeeded(d.Comparisons); {
	case d.Unit == "queries":
		return fmt.Sprintf("The data has one fixed split, so the test is over its %d queries.", d.N)
	case d.Unit != "":
		return fmt.Sprintf("The data has one fixed split, so the test is over its queries, resampling their %d whole %s.", d.N, d.Unit)
	case d.N < 2:
		return "One split gives no interval and no test."
	case d.N >= needed:
		return ""
	case d.Comparisons > 1:
		return fmt.Sprintf("%d pairs cannot reach p < %g when corrected for %d comparisons: that takes %d splits.", d.N, level, d.Comparisons, needed)
	default:
		return fmt.Sprintf("%d pairs cannot reach p < %g: that takes %d splits.", d.N, level, needed)
	}
}

// Sentence puts the difference in plain words. Show Reach near it.
func (d Difference) Sentence(scale Scale) string {
	size := scale.Signed(d.Mean)
	if scale.Percent {
		size += " points"
	}
	if d.Metric != "" {
		size = MetricTitle(d.Metric) + " " + size
	}
	if d.Verdict == NoTest {
		return size + ". " + d.Caveat()
	}
	words := map[Verdict]string{Higher: "higher beyond noise", Lower: "lower beyond noise", TooFewSplits: "not yet shown", TooFewQueries: "not shown"}
	text := fmt.Sprintf("%s: %s (95%% interval %s, wins %d, losses %d, %s).", size,
		cmp.Or(words[d.Verdict], string(d.Verdict)), d.interval(scale), d.Wins, d.Losses, d.statedP())
	if caveat := d.Caveat(); caveat != "" {
		text += " " + caveat
	}
	return text
}

func (d Difference) interval(scale Scale) string {
	return scale.Signed(d.Low) + " to " + scale.Signed(d.High)
}

// FormatP writes a p-value.
func FormatP(p float64) string {
	if p < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

func (d Difference) statedP() string {
	text := "p " + strings.Replace("= "+FormatP(d.Holm), "= <", "<", 1)
	if d.Comparisons > 1 {
		return "Holm " + text
	}
	return text
}

// Differences sets each row against the base row in one column, corrected over
// the rows. An entry is nil for the base, and where either score is not final.
func (t Table) Differences(base, column int) []*Difference {
	differences := make([]*Difference, len(t.Rows))
	final := func(c Cell) bool { return c.Run != nil && c.Status == experiments.Done }
	var family []*Difference
	for i, row := range t.Rows {
		cell, against := row.Cells[column], t.Rows[base].Cells[column]
		if i == base || !final(cell) || !final(against) {
			continue
		}
		if d, err := Compare(cell.Run, against.Run, t.Columns[column].Metric); err == nil {
			differences[i], family = &d, append(family, &d)
		}
	}
	Correct(family...)
	return differences
}

// contrast is a row's difference from the base row of its table.
type contrast struct {
	Row, Column int
	Difference
}

// contrasts sets the rows against the base: on each data set's main metric, or at each
// code length.
func (t Table) contrasts() (contrasts []contrast) {
	for j, column := range t.Columns {
		if main := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Data == column.Data }); column.Metric != t.Columns[main].Metric {
			continue
		}
		for i, d := range t.Differences(t.base, j) {
			if d != nil {
				contrasts = append(contrasts, contrast{i, j, *d})
			}
		}
	}
	return contrasts
}
