package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"ranklab/tui/internal/look"
)

// scale maps the values from low to high onto an axis.
type scale struct {
	label      string
	low, high  float64
	log, whole bool
	given      []float64
}

func newScale(axis Axis, values []float64) scale {
	values = slices.Concat(values, axis.Include, axis.Ticks)
	sc := scale{label: axis.Label, low: slices.Min(values), high: slices.Max(values), whole: axis.Whole, given: axis.Ticks}
	switch sc.log = axis.Log && sc.low > 0; {
	case sc.log:
		sc.label += " (log)"
	case axis.Log:
		sc.label += " (linear: values ≤ 0)"
	}
	return sc
}

// place returns where a value lies: from 0 to 1 if it is on the axis. Halving first
// keeps the differences of the largest numbers finite.
func (sc scale) place(value float64) float64 {
	const far = 1e6
	low, high := sc.low, sc.high
	if sc.log {
		value, low, high = math.Log(max(value, 0)), math.Log(low), math.Log(high)
	}
	span := high/2 - low/2
	if !(span > 0) {
		return 0.5
	}
	return min(max((value/2-low/2)/span, -far), far)
}

// value is the inverse of place.
func (sc scale) value(place float64) float64 {
	if sc.log {
		return math.Pow(sc.low, 1-place) * math.Pow(sc.high, place)
	}
	return sc.low*(1-place) + sc.high*place
}

func (sc scale) holds(value float64) bool { return math.Abs(sc.place(value)-0.5) <= 0.5+1e-9 }

func (sc scale) cell(value float64, cells int) int {
	return int(math.Round(min(max(sc.place(value), 0), 1) * float64(cells-1)))
}

// zoomed returns the scale halved so many times, as nearly around a value as its ends allow.
func (sc scale) zoomed(halvings int, around float64) scale {
	if halvings == 0 {
		return sc
	}
	size := math.Ldexp(1, -halvings)
	from := min(max(sc.place(around)-size/2, 0), 1-size)
	sc.low, sc.high = sc.value(from), sc.value(from+size)
	sc.given = slices.DeleteFunc(slices.Clone(sc.given), func(tick float64) bool { return !sc.holds(tick) })
	return sc
}

// aligned widens a linear scale a little, so that round values fall exactly on
// evenly spaced rows, and makes those its ticks.
func (sc scale) aligned(rows int) scale {
	span := sc.high - sc.low
	if sc.log || rows < 4 || !finite(span) || span < 1e-300 || span < 1e-12*math.Abs(sc.high) {
		return sc
	}
	best, power := sc, math.Pow(10, math.Floor(math.Log10(span))-1)
	tightest := math.Inf(1)
	for _, factor := range []float64{1, 2, 2.5, 5, 10, 20, 25, 50} {
		step := factor * power
		for apart := max(2, rows/10); apart <= max(3, rows/4); apart++ {
			unit := step / float64(apart)
			first := math.Floor(sc.low/unit + 1e-9)
			if unit >= tightest || (first+float64(rows-1))*unit < sc.high-unit*1e-9 {
				continue
			}
			tightest, best.low, best.high, best.given = unit, first*unit, (first+float64(rows-1))*unit, nil
			for tick := math.Ceil(first / float64(apart)); tick*float64(apart) < first+float64(rows); tick++ {
				best.given = append(best.given, tick*step+0)
			}
		}
	}
	if len(best.given) < 2 {
		return sc
	}
	return best
}

// ticks returns a label or "" for each cell, at round values about gap cells or
// more apart.
func (sc scale) ticks(cells, gap int) []string {
	if cells < 2 {
		return nil
	}
	most := max((cells-1)/gap, 2)
	values := sc.evenTicks(most)
	if sc.log && sc.high/sc.low >= 10 {
		values = sc.logTicks(most)
	}
	if len(sc.given) > 0 {
		values = sc.given
	} else if len(values) < 2 {
		values = slices.Compact([]float64{sc.low, sc.high})
	}
	labels := make([]string, cells)
	texts := distinctLabels(values)
	if !sc.log {
		evenDecimals(texts)
	}
	for i, label := range texts {
		labels[sc.cell(values[i], cells)] = label
	}
	return labels
}

// evenTicks returns the multiples of the smallest step of 1, 2 or 5 times a power
// of ten that divides the axis into no more than most parts.
func (sc scale) evenTicks(most int) []float64 {
	least := (sc.high/2 - sc.low/2) / float64(most) * 2
	if sc.whole {
		least = max(least, 1)
	}
	power := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= least*(1-1e-9) {
			step = factor * power
		}
	}
	var values []float64
	first := math.Ceil(sc.low/step - 1e-9)
	for i := range most + 1 {
		if value := (first + float64(i)) * step; finite(value) && value <= sc.high+step*1e-9 {
			values = append(values, value+0) // adding zero turns −0 into 0
		}
	}
	return slices.Compact(values)
}

func (sc scale) logTicks(most int) []float64 {
	from, to := math.Floor(math.Log10(sc.low)), math.Ceil(math.Log10(sc.high))
	decades := math.Log10(sc.high) - math.Log10(sc.low)
	factors := []float64{1}
	if 3*decades <= float64(most) {
		factors = []float64{1, 2, 5}
	}
	var values []float64
	for power := from; power <= to; power += math.Ceil(decades / float64(most)) {
		for _, factor := range factors {
			if value := factor * math.Pow(10, power); value >= sc.low*(1-1e-9) && value <= sc.high*(1+1e-9) {
				values = append(values, value)
			}
		}
	}
	return values
}

// distinctLabels writes values with the fewest digits, from four, that tell them apart.
func distinctLabels(values []float64) []string {
	labels := make([]string, len(values))
	for digits := 4; digits <= 17; digits++ {
		for i, value := range values {
			labels[i] = look.Digits(value, digits)
			if size := math.Abs(value); size >= 1000 && size < 1e6 && value == math.Round(value) {
				labels[i] = strconv.Itoa(int(value))
			}
		}
		if len(slices.Compact(slices.Clone(labels))) == len(labels) && faithful(labels, values) {
			break
		}
	}
	return labels
}

// evenDecimals gives plain numbers the same number of decimals.
func evenDecimals(labels []string) {
	most := 0
	for _, label := range labels {
		if strings.Contains(label, "e") {
			return
		}
		_, decimals, _ := strings.Cut(label, ".")
		most = max(most, len(decimals))
	}
	for i, label := range labels {
		if whole, decimals, _ := strings.Cut(label, "."); most > 0 {
			labels[i] = whole + "." + decimals + look.Repeat("0", most-len(decimals))
		}
	}
}

// faithful reports whether each label is within a twentieth of a step of its value.
func faithful(labels []string, values []float64) bool {
	for i := 1; i < len(values); i++ {
		if read, _ := strconv.ParseFloat(labels[i], 64); math.Abs(read-values[i]) > (values[i]-values[i-1])/20 {
			return false
		}
	}
	return true
}
