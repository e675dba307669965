package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func squaredDistances(s isa) {
	s.begin("squaredDistances", "func(n int, norm T, norms, dots *T)")
	norm, minusTwo, origin := s.broadcast(address("norm")), s.constant(-2), s.zeros(1)[0]
	sweep(s, []string{"norms", "dots"}, func(s isa, entry []Mem) {
		d := s.vector()
		s.add(entry[0], s.view(norm), d)
		s.fma(entry[1], s.view(minusTwo), d)
		s.pick(VMAXPS, VMAXPD, VMAXSS, VMAXSD)(d, s.view(origin), d) // in this order NaN stays
		s.move(d, entry[1])
	})
}

func cosineDistances(s isa) {
	s.begin("cosineDistances", "func(n int, inverse T, inverses, dots *T)")
	inverse, one, origin := s.broadcast(address("inverse")), s.constant(1), s.zeros(1)[0]
	sweep(s, []string{"inverses", "dots"}, func(s isa, entry []Mem) {
		d := s.vector()
		s.mul(entry[1], s.view(inverse), d)
		s.mul(entry[0], d, d)
		s.sub(d, s.view(one), d)
		s.pick(VMAXPS, VMAXPD, VMAXSS, VMAXSD)(d, s.view(origin), d) // in this order NaN stays
		s.move(d, entry[1])
	})
}

// sumRoots adds up the square roots of the whole vectors of x.
func sumRoots(s isa) {
	s.begin("sumRoots", "func(n int, x *T) T")
	n, x, sum := argument("n"), argument("x"), s.zeros(1)[0]
	consume(n, s.lanes(), func() {
		root := s.vector()
		VSQRTPS(at(x, 0), root)
		s.add(root, sum, sum)
		advance(s.width, x)
	})
	s.reduce(sum, isa.add)
	s.scalar().move(sum.AsX(), result(0))
	end()
}

// search returns the first index that hits marks, two vectors at a time, or else
// where it stopped. Hits returns all ones in the lanes that it marks.
func search(s isa, hits func(Mem) reg.VecVirtual) {
	n, x, i := argument("n"), argument("x"), zero()
	first, second := GP64(), GP64()
	consume(n, 2*s.lanes(), func() {
		entry := Mem{Base: x, Index: i, Scale: uint8(s.size)}
		VPMOVMSKB(hits(entry), first.As32())
		VPMOVMSKB(hits(entry.Offset(s.width)), second.As32())
		SHLQ(U8(32), second)
		ORQ(second, first)
		JNZ(LabelRef("found"))
		advance(2*s.lanes(), i)
	})
	Store(i, ReturnIndex(0))
	end()
	Label("found")
	BSFQ(first, first)
	SHRQ(U8(s.size/2), first)
	ADDQ(first, i)
	Store(i, ReturnIndex(0))
	end()
}

func skipFloats(s isa) {
	s.begin("skip", "func(n int, x *T, limit T) int")
	limit := s.broadcast(address("limit"))
	search(s, func(entry Mem) reg.VecVirtual {
		below := s.vector()
		s.cmp(greater, entry, limit, below)
		return below
	})
}

func skipCounts() {
	function("skipAVX2U16", "func(n int, x *uint16, most uint16) int")
	most := YMM()
	VPBROADCASTW(address("most"), most)
	search(isa{2, 32}, func(entry Mem) reg.VecVirtual {
		within := YMM()
		VPMAXUW(entry, most, within)
		VPCMPEQW(most, within, within)
		return within
	})
}

// signBits writes a byte for each whole vector of x.
func signBits(s isa) {
	s.begin("signBits", "func(n int, x *T, dst *uint64)")
	n, x, dst, origin := argument("n"), argument("x"), argument("dst"), s.zeros(1)[0]
	consume(n, s.lanes(), func() {
		positive, mask := s.vector(), GP32()
		s.cmp(less, at(x, 0), origin, positive)
		VMOVMSKPS(positive, mask)
		MOVB(mask.As8(), at(dst, 0))
		advance(s.width, x)
		advance(1, dst)
	})
	end()
}

// harmonic keeps a strip's sums in registers.
func harmonic(s isa) {
	const stripShift = 8 // a row of the strip is 64 float32
	s.begin("harmonic", "func(count int, columns *int32, inverses, strip, sums *T)")
	count, columns, inverses := argument("count"), argument("columns"), argument("inverses")
	strip, out := argument("strip"), argument("sums")

	ones, sums := s.constant(1), s.zeros(1<<stripShift/s.width)

	Label("next")
	offset, inverse := GP64(), s.vector()
	MOVLQSX(Mem{Base: columns}, offset)
	SHLQ(U8(stripShift), offset)
	VBROADCASTSS(Mem{Base: inverses}, inverse)
	for j, sum := range sums {
		term := s.vector()
		VADDPS(Mem{Base: strip, Index: offset, Scale: 1, Disp: j * s.width}, inverse, term)
		VDIVPS(term, ones, term)
		VADDPS(term, sum, sum)
	}
	ADDQ(U8(4), columns)
	ADDQ(U8(4), inverses)
	DECQ(count)
	JNZ(LabelRef("next"))

	for j, sum := range sums {
		VMOVUPS(sum, Mem{Base: out, Disp: j * s.width})
	}
	end()
}
