package report

import (
	"cmp"
	"fmt"
	"slices"

	"ranklab/experiments"
	"ranklab/internal/suggest"
)

// cost is a column beside the scores, for what a method takes to reach them.
type cost struct {
	name, title string
	of          func(*experiments.Result) float64 // 0 if it is not known
	// words gets the known values of a row's runs, of which there is at least one.
	words func(values []float64) string
}

const noCosts = "none"

var costs = []cost{
	{"training", "training", func(run *experiments.Result) float64 { return run.TrainSeconds },
		func(values []float64) string { return Seconds(meanOf(values)) }},
	{"code-size", "code size", codeBytes, func(values []float64) string {
		if least, most := slices.Min(values), slices.Max(values); least < most {
			return fmt.Sprintf("%.0f–%.0f B", least, most)
		}
		return fmt.Sprintf("%.0f B", values[0])
	}},
	{"query-time", "query time", func(run *experiments.Result) float64 { return run.QuerySeconds },
		func(values []float64) string { return shortTime(meanOf(values)) }},
}

// codeBytes falls back on the code length, for a run from before sizes were kept.
func codeBytes(run *experiments.Result) float64 {
	if statusOf(run) != experiments.Done {
		return 0
	}
	return float64(cmp.Or(run.CodeBytes, (bitsOf(run)+7)/8))
}

func meanOf(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

// shortTime writes a time that may be far below a second, to two or three digits.
func shortTime(seconds float64) string {
	value, unit := seconds*1e6, "µs"
	if value >= 1e6 {
		return Seconds(seconds)
	} else if value >= 999.5 {
		value, unit = value/1000, "ms"
	}
	if value < 10 {
		return fmt.Sprintf("%.1f %s", value, unit)
	}
	return fmt.Sprintf("%.0f %s", value, unit)
}

func costsNamed(names []string) (chosen []cost, err error) {
	known := []string{noCosts}
	for _, c := range costs {
		known = append(known, c.name)
	}
	for _, name := range names {
		if at := slices.Index(known, name); at < 0 {
			return nil, suggest.Unknown("cost", name, known)
		} else if at > 0 {
			chosen = append(chosen, costs[at-1])
		}
	}
	return chosen, nil
}

// values returns what is known of the cost of the runs behind some cells.
func (c cost) values(cells []Cell) (values []float64) {
	for _, cell := range cells {
		if cell.Run != nil && c.of(cell.Run) > 0 {
			values = append(values, c.of(cell.Run))
		}
	}
	return values
}

func (c cost) text(cells []Cell) string {
	if values := c.values(cells); len(values) > 0 {
		return c.words(values)
	}
	return "–"
}
