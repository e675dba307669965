package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileRows = 6
	unroll   = 4
	line     = 64 // bytes of a cache line
)

// tile writes the product's micro-kernel, with a body for each number of
// vectors up to widest.
func tile(s isa, widest int) {
	signature := "func(rows, cols, depth int, alpha T, a *T, lda int, b *T, ldb int, beta T, c *T, ldc int"
	if prefetches(s) {
		signature += ", next *T, ldn int"
	}
	s.begin("tile", signature+")")
	for vectors := widest; vectors > 0; vectors-- {
		narrower := newLabel("narrower")
		CMPQ(argument("cols"), U32(vectors*s.lanes()))
		JL(LabelRef(narrower))
		prefetchTile(s, vectors)
		storeTile(s, accumulate(s, vectors))
		Label(narrower)
	}
	RET()
}

// prefetches says whether the loop has slots to spare for fetching the next
// rows of A, and a column of whatever is packed next.
func prefetches(s isa) bool { return s.width == 64 }

func prefetchTile(s isa, vectors int) {
	c, ldc := argument("c"), s.stride("ldc")
	for range tileRows {
		for offset := 0; offset < vectors*s.width; offset += line {
			PREFETCHT0(at(c, offset))
		}
		ADDQ(ldc, c)
	}
}

// rowPointers points at the rows of A. Rows past the last repeat it.
func rowPointers(s isa) []reg.GPVirtual {
	pointers, rows, lda := []reg.GPVirtual{argument("a")}, argument("rows"), s.stride("lda")
	for i := 1; i < tileRows; i++ {
		next := clone(pointers[i-1])
		ADDQ(lda, next)
		CMPQ(rows, U32(i))
		CMOVQLE(pointers[i-1], next)
		pointers = append(pointers, next)
	}
	return pointers
}

func accumulate(s isa, vectors int) [][]reg.VecVirtual {
	a := rowPointers(s)
	b, ldb, depth := argument("b"), s.stride("ldb"), argument("depth")
	var below, next, ldn reg.GPVirtual
	if prefetches(s) {
		below, next, ldn = s.stride("lda"), argument("next"), s.stride("ldn")
		IMUL3Q(U8(tileRows), below, below)
	}
	sums := make([][]reg.VecVirtual, tileRows)
	for i := range sums {
		sums[i] = s.zeros(vectors)
	}
	for _, steps := range []int{unroll, 1} {
		consume(depth, steps, func() {
			for step := range steps {
				row := make([]reg.VecVirtual, vectors)
				for j := range row {
					row[j] = s.load(at(b, j*s.width))
				}
				ADDQ(ldb, b)
				if prefetches(s) {
					PREFETCHT1(at(next, 0))
					ADDQ(ldn, next)
					for i := step; i < tileRows; i += unroll {
						PREFETCHT1(Mem{Base: a[i], Index: below, Scale: 1})
					}
				}
				for i := range sums {
					factor := s.broadcast(at(a[i], step*s.size))
					for j := range row {
						s.fma(row[j], factor, sums[i][j])
					}
				}
			}
			advance(steps*s.size, a...)
		})
	}
	return sums
}

func storeTile(s isa, sums [][]reg.VecVirtual) {
	c, ldc, rows := argument("c"), s.stride("ldc"), argument("rows")
	alpha, beta := s.broadcast(address("alpha")), s.broadcast(address("beta"))
	overwrite, done := newLabel("overwrite"), newLabel("done")
	store := func(add bool) {
		for _, row := range sums {
			for j, sum := range row {
				s.mul(alpha, sum, sum)
				if add {
					s.fma(at(c, j*s.width), beta, sum)
				}
				s.move(sum, at(c, j*s.width))
			}
			ADDQ(ldc, c)
			DECQ(rows)
			JZ(LabelRef(done))
		}
	}
	bits := GP64()
	if s.size == 4 {
		MOVL(address("beta"), bits.As32())
		SHLL(U8(1), bits.As32())
	} else {
		MOVQ(address("beta"), bits)
		SHLQ(U8(1), bits)
	}
	JZ(LabelRef(overwrite))
	store(true)
	Label(overwrite)
	store(false)
	Label(done)
	end()
}
