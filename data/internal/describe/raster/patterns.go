package raster

// TernaryCodes is the number of codes that TernaryPatterns gives.
const TernaryCodes = 3 * 3 * 3 * 3

// TernaryPatterns computes SILTP codes with τ = 0.3: a neighbour's digit is 1
// below (1 − τ) times the centre, 2 above (1 + τ) times it, and otherwise 0.
func TernaryPatterns(grey []int32, size Size, radius int, codes []uint16) {
	for y := range size.H {
		row := grey[y*size.W:][:size.W]
		above := grey[max(y-radius, 0)*size.W:][:size.W]
		below := grey[min(y+radius, size.H-1)*size.W:][:size.W]
		for x, centre := range row {
			digit := func(neighbour int32) uint32 {
				return uint32(10*neighbour-7*centre)>>31 + 2*(uint32(13*centre-10*neighbour)>>31)
			}
			right, left := row[min(x+radius, size.W-1)], row[max(x-radius, 0)]
			codes[y*size.W+x] = uint16(digit(right) + 3*digit(above[x]) + 9*digit(left) + 27*digit(below[x]))
		}
	}
}
