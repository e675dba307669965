package sweep

import (
	"math"
	"slices"
	"strconv"

	"ranklab/algos"
)

// dimension maps [0, 1) onto an axis, so that every search works in a unit cube.
type dimension struct {
	Axis
	declared algos.Param
}

// around gives an open axis a range about a value: a factor of ten each way for
// a real number, and of three for a count. Without a positive value to go by, or
// for a real on a linear scale, it is the declared range.
func (d dimension) around(centre float64) dimension {
	p := d.declared
	d.Min, d.Max = p.Min, p.Max
	switch {
	case centre > 0 && p.Type == algos.Int:
		d.Min, d.Max = max(p.Min, math.Floor(centre/3)), min(p.Max, centre*3)
	case centre > 0 && p.Log:
		d.Min, d.Max = max(p.Min, centre/10), min(p.Max, centre*10)
	}
	return d
}

// logarithmic reports whether the range is searched by factors.
func (d dimension) logarithmic() bool { return d.declared.Log && d.Min > 0 }

func (d dimension) value(u float64) any {
	if n := len(d.Values); n > 0 {
		return d.Values[min(n-1, int(u*float64(n)))]
	}
	v := d.Min + u*(d.Max-d.Min)
	if d.logarithmic() {
		v = d.Min * math.Pow(d.Max/d.Min, u)
	}
	// An open parameter is only guessed to be whole, and a range may say otherwise.
	if d.declared.Type == algos.Int && (!d.declared.Open || d.Min == math.Trunc(d.Min) && d.Max == math.Trunc(d.Max) && d.Max-d.Min > 1) {
		return math.Round(v)
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64) // three digits are enough to type
	return min(d.Max, max(d.Min, v))
}

// position is the inverse of value. It reports false for a value off the axis.
func (d dimension) position(value any) (float64, bool) {
	if n := len(d.Values); n > 0 {
		i := slices.Index(d.Values, value)
		return (float64(i) + 0.5) / float64(n), i >= 0
	}
	v, _ := value.(float64)
	u := (v - d.Min) / (d.Max - d.Min)
	if d.logarithmic() {
		u = math.Log(v/d.Min) / math.Log(d.Max/d.Min)
	}
	return u, u >= 0 && u <= 1
}

type space []dimension

// draw returns the setting at the point whose coordinates pick gives.
func (s space) draw(pick func(dimension) float64) algos.Params {
	setting := algos.Params{}
	for _, d := range s {
		setting[d.Param] = d.value(pick(d))
	}
	return setting
}

// grid lists every combination, the last axis varying fastest.
func (s space) grid(size int) []algos.Params {
	settings := make([]algos.Params, size)
	for i := range settings {
		settings[i] = algos.Params{}
		rest := i
		for _, d := range slices.Backward(s) {
			settings[i][d.Param], rest = d.Values[rest%len(d.Values)], rest/len(d.Values)
		}
	}
	return settings
}
