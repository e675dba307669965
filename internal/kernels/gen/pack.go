package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const blockSignature = "func(rows, cols int, src *T, lds int, dst *T, ldd int)"

// copyRows copies a block whose width is a multiple of the lanes.
func copyRows(s isa) {
	s.begin("copyRows", blockSignature)
	rows, src, dst := argument("rows"), argument("src"), argument("dst")
	lds, ldd := s.stride("lds"), s.stride("ldd")
	consume(rows, 1, func() {
		cols, from, to := argument("cols"), clone(src), clone(dst)
		for _, vectors := range []int{2, 1} {
			consume(cols, vectors*s.lanes(), func() {
				PREFETCHT0(Mem{Base: from, Index: lds, Scale: 8})
				for j := range vectors {
					s.move(s.load(at(from, j*s.width)), at(to, j*s.width))
				}
				advance(vectors*s.width, from, to)
			})
		}
		ADDQ(lds, src)
		ADDQ(ldd, dst)
	})
	end()
}

// transpose transposes a block whose sides are multiples of the lanes.
func transpose(s isa) {
	s.begin("transpose", blockSignature)
	rows, src, dst := argument("rows"), argument("src"), argument("dst")
	lds, ldd := s.stride("lds"), s.stride("ldd")
	consume(rows, s.lanes(), func() {
		cols, left, to := argument("cols"), clone(src), clone(dst)
		consume(cols, s.lanes(), func() {
			from, square := clone(left), make([]reg.VecVirtual, s.lanes())
			for i := range square {
				square[i] = s.load(at(from, 0))
				PREFETCHT1(Mem{Base: from, Index: lds, Scale: 8})
				ADDQ(lds, from)
			}
			for _, column := range transposeSquare(s, square) {
				s.move(column, at(to, 0))
				ADDQ(ldd, to)
			}
			advance(s.width, left)
		})
		LEAQ(Mem{Base: src, Index: lds, Scale: uint8(s.lanes())}, src)
		advance(s.width, dst)
	})
	end()
}

// transposeSquare interleaves elements, then pairs, then halves of registers.
func transposeSquare(s isa, rows []reg.VecVirtual) []reg.VecVirtual {
	stage := func(gap int, low, high instruction, place func(i int) (int, int)) {
		next := make([]reg.VecVirtual, len(rows))
		for i := range rows {
			if i&gap == 0 {
				l, h := place(i)
				next[l], next[h] = YMM(), YMM()
				low(rows[i+gap], rows[i], next[l])
				high(rows[i+gap], rows[i], next[h])
			}
		}
		rows = next
	}
	halves := func(which U8) instruction {
		return func(ops ...Op) { VPERM2F128(which, ops[0], ops[1], ops[2]) }
	}
	adjacent, half := func(i int) (int, int) { return i, i + 1 }, len(rows)/2
	if s.size == 4 {
		stage(1, VUNPCKLPS, VUNPCKHPS, adjacent)
		stage(2, VUNPCKLPD, VUNPCKHPD, func(i int) (int, int) { return i + i&1, i + i&1 + 1 })
	} else {
		stage(1, VUNPCKLPD, VUNPCKHPD, adjacent)
	}
	stage(half, halves(0x20), halves(0x31), func(i int) (int, int) { return i, i + half })
	return rows
}
