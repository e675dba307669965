package report

import (
	"fmt"

	"ranklab/experiments"
	"ranklab/experiments/internal/metrics"
	"ranklab/experiments/internal/protocol"
)

// Scale is a way to write scores.
type Scale struct {
	Percent bool
	Digits  int // after the point
}

// ScaleOf returns the custom of a protocol's field: fractions for hashing, and
// per cent for re-identification.
func ScaleOf(protocolName string) Scale {
	if !protocol.Named(protocolName).Percent {
		return Scale{Digits: 3}
	}
	return Scale{Percent: true, Digits: 1}
}

func (s Scale) apply(fraction float64) float64 {
	if s.Percent {
		return 100 * fraction
	}
	return fraction
}

const percentSign = " (%)"

// titled returns the name of some scores with their unit.
func (s Scale) titled(name string) string {
	if s.Percent {
		return name + percentSign
	}
	return name
}

// Score writes a fraction, as "0.344" or "34.4".
func (s Scale) Score(fraction float64) string {
	return fmt.Sprintf("%.*f", s.Digits, s.apply(fraction))
}

// Signed writes a difference, as "+0.012" or "-1.2".
func (s Scale) Signed(fraction float64) string {
	return fmt.Sprintf("%+.*f", s.Digits, s.apply(fraction))
}

// Stat writes a mean, with its deviation if there is more than one value.
func (s Scale) Stat(stat experiments.Stat) string {
	if len(stat.Values) < 2 {
		return s.Score(stat.Mean)
	}
	return s.Score(stat.Mean) + " ± " + s.Score(stat.Std)
}

// MetricTitle returns a metric's name as papers print it, such as "rank-1".
func MetricTitle(metric string) string { return metrics.Title(metric) }

// Seconds writes a training time.
func Seconds(seconds float64) string {
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.2f s", seconds)
	case seconds < 100:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 6000:
		return fmt.Sprintf("%.0f s", seconds)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
