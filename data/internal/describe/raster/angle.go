package raster

import "math"

const arcSteps = 512

// arcTable gives the direction of (1 − t, t), in turns, for t from 0 to 1.
var arcTable = func() (table [arcSteps + 2]float32) {
	for i := range table {
		table[i] = float32(math.Atan2(float64(i), float64(arcSteps-i)) / (2 * math.Pi))
	}
	return table
}()

// Turn returns the direction of (x, y) as a share of a whole turn, in [0, 1] and
// good to 10⁻⁶. The zero vector has direction 0.
func Turn(x, y float32) float32 {
	const sign = 1 << 31
	xBits, yBits := math.Float32bits(x), math.Float32bits(y)
	absX, absY := math.Float32frombits(xBits&^sign), math.Float32frombits(yBits&^sign)
	t := absY / (absX + absY + 1e-30) * arcSteps
	i := int(t)
	arc := arcTable[i] + (t-float32(i))*(arcTable[i+1]-arcTable[i])
	quadrant := &quadrants[xBits>>31+2*(yBits>>31)]
	return quadrant.start + quadrant.sense*arc
}

// quadrants is indexed by the sign bits of x and y.
var quadrants = [4]struct{ start, sense float32 }{{0, 1}, {0.5, -1}, {1, -1}, {0.5, 1}}
