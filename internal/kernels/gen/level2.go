package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fourRows passes once over four rows of A, whose length is a multiple of the
// lanes. With dots it adds A·x to sums; with update it adds Aᵀ·weights to y.
func fourRows(s isa, name string, dots, update bool) {
	signature := "func(n int, a *T, lda int"
	if dots {
		signature += ", x, sums *T"
	}
	if update {
		signature += ", weights, y *T"
	}
	s.begin(name, signature+")")
	n, lda, rows := argument("n"), s.stride("lda"), []reg.GPVirtual{argument("a")}
	for i := range 3 {
		rows = append(rows, clone(rows[i]))
		ADDQ(lda, rows[i+1])
	}
	var (
		x, y          reg.GPVirtual
		sums, weights []reg.VecVirtual
	)
	if dots {
		x, sums = argument("x"), s.zeros(8)
	}
	if update {
		from := argument("weights")
		y = argument("y")
		for i := range rows {
			weights = append(weights, s.broadcast(at(from, i*s.size)))
		}
	}
	offset := zero()
	for _, vectors := range []int{2, 1} {
		consume(n, vectors*s.lanes(), func() {
			for j := range vectors {
				entry := func(base reg.Register) Mem { return Mem{Base: base, Index: offset, Scale: 1, Disp: j * s.width} }
				var xs, ys reg.VecVirtual
				if dots {
					xs = s.load(entry(x))
				}
				if update {
					ys = s.load(entry(y))
				}
				for i, row := range rows {
					a := s.load(entry(row))
					if dots {
						s.fma(a, xs, sums[4*j+i])
					}
					if update {
						s.fma(a, weights[i], ys)
					}
				}
				if update {
					s.move(ys, entry(y))
				}
			}
			advance(vectors*s.width, offset)
		})
	}
	if dots {
		addTotals(s, sums, at(argument("sums"), 0))
	}
	end()
}

// addTotals adds the lanes of sums[i] and sums[4+i] to the ith float64 at to.
func addTotals(s isa, sums []reg.VecVirtual, to Mem) {
	for i := range 4 {
		s.add(sums[4+i], sums[i], sums[i])
	}
	VHADDPD(sums[1], sums[0], sums[0])
	VHADDPD(sums[3], sums[2], sums[2])
	VPERM2F128(U8(0x20), sums[2], sums[0], sums[1])
	VPERM2F128(U8(0x31), sums[2], sums[0], sums[3])
	s.add(sums[3], sums[1], sums[1])
	s.add(to, sums[1], sums[1])
	s.move(sums[1], to)
}

func rotate(s isa) {
	s.begin("rotate", "func(n int, x, y *T, c, s T)")
	cos, sin := s.broadcast(address("c")), s.broadcast(address("s"))
	sweep(s, []string{"x", "y"}, func(s isa, entry []Mem) {
		x, y, newX, newY := s.load(entry[0]), s.load(entry[1]), s.vector(), s.vector()
		s.mul(s.view(cos), x, newX)
		s.mul(s.view(cos), y, newY)
		s.fma(s.view(sin), y, newX)
		s.pick(VFNMADD231PS, VFNMADD231PD, VFNMADD231SS, VFNMADD231SD)(s.view(sin), x, newY)
		s.move(newX, entry[0])
		s.move(newY, entry[1])
	})
}

func poleSums(s isa) {
	s.begin("poleSums", "func(n int, poles, weights *T, origin, offset T) (value, slope T)")
	n, poles, weights := argument("n"), argument("poles"), argument("weights")
	origin, offset, one, sums := s.broadcast(address("origin")), s.broadcast(address("offset")), s.constant(1), s.zeros(2)
	pass := func(s isa) {
		consume(n, s.lanes(), func() {
			inverse, term := s.load(at(poles, 0)), s.vector()
			s.sub(s.view(origin), inverse, inverse)
			s.sub(s.view(offset), inverse, inverse)
			s.pick(VDIVPS, VDIVPD, VDIVSS, VDIVSD)(inverse, s.view(one), inverse)
			s.mul(at(weights, 0), inverse, term)
			s.add(term, s.view(sums[0]), s.view(sums[0]))
			s.fma(term, inverse, s.view(sums[1]))
			advance(s.width, poles, weights)
		})
	}
	pass(s)
	s.reduce(sums[0], isa.add)
	s.reduce(sums[1], isa.add)
	pass(s.scalar())
	for i, sum := range sums {
		s.scalar().move(sum.AsX(), result(i))
	}
	end()
}
