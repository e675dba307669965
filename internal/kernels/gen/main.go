// Command gen writes the amd64 assembly of package kernels. It is a module of
// its own so that avo is no dependency of ranklab.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	ConstraintExpr("!purego")
	for _, size := range []int{4, 8} {
		narrow, wide := isa{size, 32}, isa{size, 64}
		tile(narrow, 2)
		tile(wide, 4)
		copyRows(narrow)
		transpose(narrow)
		elementwise(narrow)
		dot(narrow)
		argMin(narrow)
		squaredDistances(narrow)
	}
	single := isa{4, 32}
	combineRows(single)
	cosineDistances(single)
	sumRoots(single)
	skipFloats(single)
	signBits(single)
	harmonic(single)
	harmonic(isa{4, 64})
	double := isa{8, 32}
	fourRows(double, "dotFour", true, false)
	fourRows(double, "axpyFour", false, true)
	fourRows(double, "dotAxpyFour", true, true)
	rotate(double)
	poleSums(double)
	skipCounts()
	hammings()
	tableSums(single)
	tableSums(isa{4, 64})
	decay(double)
	decay(isa{8, 64})
	Generate()
}
