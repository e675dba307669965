package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sweep calls body for each of n entries behind the named pointers: four
// vectors at a time, then one, then by scalars.
func sweep(s isa, names []string, body func(s isa, entry []Mem)) {
	n, pointers := argument("n"), make([]reg.GPVirtual, len(names))
	for i, name := range names {
		pointers[i] = argument(name)
	}
	pass := func(s isa, vectors int) {
		consume(n, vectors*s.lanes(), func() {
			for j := range vectors {
				entry := make([]Mem, len(pointers))
				for i, p := range pointers {
					entry[i] = at(p, j*s.width)
				}
				body(s, entry)
			}
			advance(vectors*s.width, pointers...)
		})
	}
	pass(s, unroll)
	pass(s, 1)
	pass(s.scalar(), 1)
	end()
}

func elementwise(s isa) {
	s.begin("axpy", "func(n int, alpha T, x, y *T)")
	alpha := s.broadcast(address("alpha"))
	sweep(s, []string{"x", "y"}, func(s isa, entry []Mem) {
		y := s.load(entry[1])
		s.fma(entry[0], s.view(alpha), y)
		s.move(y, entry[1])
	})

	s.begin("scale", "func(n int, alpha T, x *T)")
	alpha = s.broadcast(address("alpha"))
	sweep(s, []string{"x"}, func(s isa, entry []Mem) {
		x := s.vector()
		s.mul(entry[0], s.view(alpha), x)
		s.move(x, entry[0])
	})

	s.begin("axpby", "func(n int, alpha T, x *T, beta T, y *T)")
	alpha, beta := s.broadcast(address("alpha")), s.broadcast(address("beta"))
	sweep(s, []string{"x", "y"}, func(s isa, entry []Mem) {
		y := s.vector()
		s.mul(entry[1], s.view(beta), y)
		s.fma(entry[0], s.view(alpha), y)
		s.move(y, entry[1])
	})

	s.begin("mulElements", "func(n int, x, y *T)")
	sweep(s, []string{"x", "y"}, func(s isa, entry []Mem) {
		y := s.load(entry[1])
		s.mul(entry[0], y, y)
		s.move(y, entry[1])
	})

	s.begin("addProducts", "func(n int, x, y, z *T)")
	sweep(s, []string{"x", "y", "z"}, func(s isa, entry []Mem) {
		z := s.load(entry[2])
		s.fma(entry[0], s.load(entry[1]), z)
		s.move(z, entry[2])
	})

	sign(s)
}

func (s isa) constant(value float64) reg.VecVirtual {
	bits, v := GP64(), XMM()
	if s.size == 4 {
		MOVQ(U64(math.Float32bits(float32(value))), bits)
	} else {
		MOVQ(U64(math.Float64bits(value)), bits)
	}
	VMOVQ(bits, v)
	return s.broadcast(v)
}

// sign computes −1 + (2 where x > 0).
func sign(s isa) {
	s.begin("sign", "func(n int, x, dst *T)")
	origin, two, minusOne := s.zeros(1)[0], s.constant(2), s.constant(-1)
	sweep(s, []string{"x", "dst"}, func(s isa, entry []Mem) {
		x := s.load(entry[0])
		s.cmp(greater, s.view(origin), x, x)
		VANDPS(s.view(two), x, x)
		s.add(s.view(minusOne), x, x)
		s.move(x, entry[1])
	})
}

func dot(s isa) {
	s.begin("dot", "func(n int, x, y *T) T")
	n, x, y, sums := argument("n"), argument("x"), argument("y"), s.zeros(unroll)
	pass := func(s isa, vectors int) {
		consume(n, vectors*s.lanes(), func() {
			for j := range vectors {
				s.fma(at(x, j*s.width), s.load(at(y, j*s.width)), s.view(sums[j]))
			}
			advance(vectors*s.width, x, y)
		})
	}
	pass(s, unroll)
	pass(s, 1)
	s.add(sums[1], sums[0], sums[0])
	s.add(sums[3], sums[2], sums[2])
	s.add(sums[2], sums[0], sums[0])
	s.reduce(sums[0], isa.add)
	pass(s.scalar(), 1)
	s.scalar().move(sums[0].AsX(), result(0))
	end()
}

// argMin finds the minimum, then its first place. It needs a whole vector, as
// the last one overlaps its predecessor.
func argMin(s isa) {
	s.begin("argMin", "func(n int, x *T) int")
	n, x := argument("n"), argument("x")
	last := clone(n)
	SUBQ(U32(s.lanes()), last)
	least := []reg.VecVirtual{s.broadcast(at(x, 0)), s.broadcast(at(x, 0))}
	entry := func(i reg.Register) Mem { return Mem{Base: x, Index: i, Scale: uint8(s.size)} }
	p := clone(x)
	for _, vectors := range []int{2, 1} {
		consume(n, vectors*s.lanes(), func() {
			for j := range vectors {
				s.min(least[j], s.load(at(p, j*s.width)), least[j])
			}
			advance(vectors*s.width, p)
		})
	}
	s.min(least[1], s.load(entry(last)), least[1])
	s.min(least[1], least[0], least[0])
	s.reduce(least[0], isa.min)

	target, i, mask, same := s.broadcast(least[0].AsX()), zero(), GP64(), s.vector()
	Label("search")
	CMPQ(i, last)
	CMOVQGT(last, i)
	s.cmp(equal, entry(i), target, same)
	if s.size == 4 {
		VMOVMSKPS(same, mask.As32())
	} else {
		VMOVMSKPD(same, mask.As32())
	}
	TESTL(mask.As32(), mask.As32())
	JNZ(LabelRef("found"))
	advance(s.lanes(), i)
	CMPQ(i, address("n"))
	JL(LabelRef("search"))
	Store(zero(), ReturnIndex(0))
	end()
	Label("found")
	BSFL(mask.As32(), mask.As32())
	ADDQ(mask, i)
	Store(i, ReturnIndex(0))
	end()
}

// combineRows sums weighted rows of b, keeping a strip of the sum in registers.
func combineRows(s isa) {
	s.begin("combineRows", "func(n, terms int, index *int32, weight, b, dst *T)")
	n, b, dst, ldb := argument("n"), argument("b"), argument("dst"), s.stride("n")
	pass := func(s isa, vectors int) {
		consume(n, vectors*s.lanes(), func() {
			terms, index, weight, sums := argument("terms"), argument("index"), argument("weight"), s.zeros(vectors)
			consume(terms, 1, func() {
				row := GP64()
				MOVLQSX(at(index, 0), row)
				IMULQ(ldb, row)
				ADDQ(b, row)
				factor := s.vector()
				VBROADCASTSS(at(weight, 0), factor)
				for j, sum := range sums {
					s.fma(at(row, j*s.width), factor, sum)
				}
				advance(4, index, weight)
			})
			for j, sum := range sums {
				s.move(sum, at(dst, j*s.width))
			}
			advance(vectors*s.width, b, dst)
		})
	}
	for _, vectors := range []int{8, 4, 2, 1} {
		pass(s, vectors)
	}
	pass(s.scalar(), 1)
	end()
}
