package draw

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// roundTicks labels up to so many multiples of 1, 2 or 5 times a power of ten.
type roundTicks int

func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	most := float64(r)
	power := math.Floor(math.Log10((high - low) / most))
	step := math.Pow(10, power)
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(factor*step) < most {
			step *= factor
			break
		}
	}
	digits := max(0, int(-math.Floor(math.Log10(step)+1e-9)))
	for i := range int(r) + 1 {
		value := (math.Ceil(low/step) + float64(i)) * step
		label := strconv.FormatFloat(value, 'f', digits, 64)
		if len(label) > 8 {
			label = strconv.FormatFloat(value, 'g', 7, 64)
		}
		if value <= high+step*1e-9 {
			ticks = append(ticks, plot.Tick{Value: min(value, high), Label: label})
		}
	}
	return ticks
}

// logTicks labels about so many powers of ten, and 2 and 5 times them on a short axis.
type logTicks int

func (most logTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	decades, factors := math.Log10(high/low), []float64{1}
	if decades < 1 {
		return roundTicks(most).Ticks(low, high)
	}
	if 3*decades < float64(most)+2 {
		factors = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high)+1e-9; power += math.Ceil(decades / float64(most)) {
		for _, factor := range factors {
			if value := factor * math.Pow(10, power); value >= low*(1-1e-9) && value <= high*(1+1e-9) {
				ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: strconv.FormatFloat(value, 'g', 5, 64)})
			}
		}
	}
	return ticks
}
