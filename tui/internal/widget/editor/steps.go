package editor

import (
	"math"
	"slices"
	"strconv"

	"ranklab/algos"
)

// Stops returns the values of a number that the arrow keys visit, in order: round
// ones by factors or by equal steps, with the limits, the default and the paper's
// value. It returns nil for a range of whole numbers too long to list, such as a seed.
func Stops(p algos.Param) []float64 {
	var stops []float64
	switch {
	case p.Log:
		stops = logStops(p)
	case p.Type == algos.Int && p.Max-p.Min > 1e5:
		return nil
	default:
		stops = evenStops(p)
	}
	for i, stop := range stops {
		// Products such as 3 × 0.1 are rounded to what one would type.
		stops[i], _ = strconv.ParseFloat(strconv.FormatFloat(stop, 'g', 10, 64), 64)
	}
	stops = append(stops, p.Min, p.Max)
	for _, known := range []any{p.Default, p.Paper} {
		if value, ok := number(p, known); ok {
			stops = append(stops, value)
		}
	}
	stops = slices.DeleteFunc(stops, func(v float64) bool {
		return v < p.Min || v > p.Max || math.IsInf(v, 0) || p.Type == algos.Int && v != math.Trunc(v)
	})
	slices.Sort(stops)
	return slices.Compact(stops)
}

func number(p algos.Param, value any) (float64, bool) {
	parsed, _ := p.Parse(value)
	n, ok := parsed.(float64)
	return n, ok
}

func logStops(p algos.Param) []float64 {
	usual, _ := number(p, p.Default)
	if paper, given := number(p, p.Paper); given && p.Default == algos.Auto {
		usual = paper
	}
	low, high := p.Min, min(p.Max, 1e12)
	if low <= 0 {
		if low = min(1e-4, high/1e4); usual > 0 {
			low = min(low, usual/100)
		}
	}
	base, factors := 10.0, []float64{1, 2, 5}
	if fraction, _ := math.Frexp(usual); p.Type == algos.Int && usual >= 16 && fraction == 0.5 {
		base, factors = 2, []float64{1} // code lengths and the like double
	} else if p.Type == algos.Int || high/low <= 1e3 {
		factors = []float64{1, 1.5, 2, 3, 5, 7}
	}
	var stops []float64
	for power := math.Floor(math.Log(low)/math.Log(base) + 1e-9); math.Pow(base, power) <= high; power++ {
		for _, factor := range factors {
			stops = append(stops, factor*math.Pow(base, power))
		}
	}
	return stops
}

func evenStops(p algos.Param) []float64 {
	const most = 2000
	span := min(p.Max-p.Min, 1e12)
	rough := span / 20
	if usual, _ := number(p, p.Default); usual > 0 {
		rough = max(min(rough, usual/4), span/most)
	}
	step := math.Pow(10, math.Floor(math.Log10(rough)+1e-9))
	if 5*step <= rough*(1+1e-9) {
		step *= 5
	}
	if p.Type == algos.Int && (step < 1 || span <= 100) {
		step = 1
	}
	var stops []float64
	for i := math.Ceil(p.Min / step); i*step <= p.Min+span && len(stops) <= 5*most; i++ {
		stops = append(stops, i*step)
	}
	return stops
}

// step returns the value after (by = 1) or before (by = −1) a value. Auto steps
// from the number it came to, if that is known.
func step(p algos.Param, value any, resolved float64, by int) any {
	switch p.Type {
	case algos.Bool:
		return value != true
	case algos.Choice:
		if len(p.Choices) == 0 { // any word, which must be typed
			return value
		}
		name, _ := value.(string)
		return p.Choices[(slices.Index(p.Choices, name)+by+len(p.Choices))%len(p.Choices)]
	}
	stops := Stops(p)
	from, ok := value.(float64)
	if !ok {
		from = resolved
	}
	if math.IsNaN(from) {
		if paper, ok := number(p, p.Paper); ok {
			return paper
		}
		if len(stops) == 0 {
			return p.Min
		}
		return stops[len(stops)/2]
	}
	if len(stops) == 0 {
		return min(max(math.Round(from)+float64(by), p.Min), p.Max)
	}
	i, exact := slices.BinarySearch(stops, from)
	if exact || by < 0 {
		i += by
	}
	return stops[min(max(i, 0), len(stops)-1)]
}
