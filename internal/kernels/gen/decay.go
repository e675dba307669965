package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// decay sets x = exp(scale·min(0, x − own − norms)) for whole groups of vectors. The
// differences are single and the rest double, so the result rounds as math.Exp's does.
// With y = k·ln 2 + r and |r| ≤ (ln 2)/2, exp y is 2^k times Taylor's series in r.
func decay(s isa) {
	const (
		degree, group = 12, 3
		least         = -200.0         // single precision holds nothing so small
		shifter       = 0x1.8p52       // adding it leaves the nearest whole number in the low bits
		ln2High       = 0x1.62e42fep-1 // short enough for k·ln2High to be exact
	)
	values := []float64{least, math.Log2E, shifter, -ln2High, ln2High - math.Ln2}
	for k, term := 0, 1.0; k <= degree; k, term = k+1, term/float64(k+1) {
		values = append(values, term)
	}
	var raw []uint64
	for _, v := range values {
		raw = append(raw, math.Float64bits(v))
	}
	table := words("decay"+s.set(), raw...)
	function("decay"+s.set(), "func(n int, scale float64, own float32, norms, x *float32)")
	half, constant := isa{4, s.width / 2}, func(i int) reg.VecVirtual { return s.broadcast(table.Offset(8 * i)) }
	n, norms, x := argument("n"), argument("norms"), argument("x")
	scale, own := s.broadcast(address("scale")), half.broadcast(address("own"))
	for _, count := range []int{group, 1} {
		consume(n, count*s.lanes(), func() {
			r, k, series := s.zeros(count), make([]reg.VecVirtual, count), make([]reg.VecVirtual, count)
			for i := range r {
				d := half.load(at(x, i*half.width))
				half.sub(own, d, d)
				half.sub(at(norms, i*half.width), d, d)
				half.min(d, half.view(r[i]), d) // in this order NaN stays
				VCVTPS2PD(d, r[i])
				s.mul(scale, r[i], r[i])
				VMAXPD(r[i], constant(0), r[i])
				k[i] = constant(2)
				s.fma(constant(1), r[i], k[i])
				whole := s.vector()
				s.sub(constant(2), k[i], whole)
				s.fma(constant(3), whole, r[i])
				s.fma(constant(4), whole, r[i])
				series[i] = constant(5 + degree)
			}
			for power := degree - 1; power >= 0; power-- {
				coefficient := constant(5 + power)
				for i := range r {
					VFMADD213PD(coefficient, r[i], series[i])
				}
			}
			for i := range r {
				VPSLLQ(U8(52), k[i], k[i])
				VPADDQ(constant(5), k[i], k[i]) // k in the exponent of 1
				s.mul(k[i], series[i], series[i])
				rounded := half.vector()
				if s.width == 64 {
					VCVTPD2PS(series[i], rounded)
				} else {
					VCVTPD2PSY(series[i], rounded)
				}
				half.move(rounded, at(x, i*half.width))
			}
			advance(count*half.width, norms, x)
		})
	}
	end()
}
