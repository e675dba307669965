package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// popcounter holds what an instruction set needs to count the bits of words.
type popcounter struct {
	isa
	native                bool           // whether the processor counts bits itself
	even, odd             reg.VecVirtual // AVX-512: the permutations that unzip two vectors
	table, nibble, origin reg.VecVirtual // unless native: the bits of each nibble, 0x0f and zero
}

func words(name string, values ...uint64) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	for i, v := range values {
		DATA(8*i, U64(v))
	}
	return data
}

// hammings writes the kernel for AVX2, for AVX-512, and for AVX-512 with VPOPCNTDQ.
func hammings() {
	const low, high, nibble, all = 0x0302020102010100, 0x0403030203020201, 0x0f0f0f0f0f0f0f0f, ^uint64(0)
	unzip := words("unzip", 0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15)
	nibbles := words("nibbles", low, high, low, high, nibble, nibble, nibble, nibble, all, all, all, all, 0, 0, 0, 0)
	hamming("hammingAVX2", popcounter{isa: isa{8, 32}}, unzip, nibbles)
	hamming("hammingAVX512", popcounter{isa: isa{8, 64}}, unzip, nibbles)
	hamming("hammingVPOPCNT", popcounter{isa: isa{8, 64}, native: true}, unzip, nibbles)
}

// hamming writes the distances from a query to codes of any width in words, a
// vector's worth of rows at a time.
func hamming(name string, p popcounter, unzip, nibbles Mem) {
	function(name, "func(rows, width int, query, codes *uint64, dst *uint16)")
	if p.width == 64 {
		p.even, p.odd = p.load(unzip), p.load(unzip.Offset(64))
	}
	if !p.native {
		p.table, p.nibble, p.origin = p.vector(), p.vector(), p.zeros(1)[0]
		repeat := map[int]instruction{32: func(o ...Op) { VBROADCASTI128(o[0], o[1]) }, 64: VBROADCASTI32X4}[p.width]
		repeat(nibbles, p.table)
		repeat(nibbles.Offset(32), p.nibble)
	}
	for _, width := range []int{1, 2, 4} {
		other := fmt.Sprint("not", width)
		CMPQ(argument("width"), U8(width))
		JNE(LabelRef(other))
		p.short(width)
		Label(other)
	}
	p.long(nibbles.Offset(96))
}

// count returns the bits in which each word of v differs from that of query.
func (p popcounter) count(v Op, query reg.VecVirtual) reg.VecVirtual {
	low := p.vector()
	if p.native {
		VPXORQ(v, query, low)
		VPOPCNTQ(low, low)
		return low
	}
	high := p.vector()
	VXORPS(v, query, low)
	VPSRLW(U8(4), low, high)
	for _, half := range []reg.VecVirtual{low, high} {
		VANDPS(p.nibble, half, half)
		VPSHUFB(half, p.table, half)
	}
	VPADDB(high, low, low)
	VPSADBW(p.origin, low, low)
	return low
}

// fold sums each run of n neighbouring lanes of the next n vectors into one lane.
func (p popcounter) fold(n int, next func() reg.VecVirtual) reg.VecVirtual {
	if n == 1 {
		return next()
	}
	a, b, even := p.fold(n/2, next), p.fold(n/2, next), p.vector()
	if p.width == 64 {
		VMOVDQA64(a, even)
		VPERMT2Q(b, p.even, even)
		VPERMT2Q(b, p.odd, a)
		VPADDQ(even, a, a)
		return a
	}
	VPUNPCKLQDQ(b, a, even)
	VPUNPCKHQDQ(b, a, a)
	VPADDQ(even, a, a)
	VPERMQ(U8(0xd8), a, a)
	return a
}

// store narrows the lanes to 16 bits.
func (p popcounter) store(v reg.VecVirtual, to Mem) {
	if p.width == 64 {
		narrow := XMM()
		VPMOVQW(v, narrow)
		VMOVDQU(narrow, to)
		return
	}
	high := XMM()
	VEXTRACTI128(U8(1), v, high)
	VPACKUSDW(high, v.AsX(), high)
	VPACKUSDW(high, high, high)
	VMOVQ(high, to)
}

// short handles codes of which a vector holds a whole number.
func (p popcounter) short(width int) {
	rows, codes, dst, query := argument("rows"), argument("codes"), argument("dst"), p.vector()
	switch from := at(argument("query"), 0); {
	case width == 1:
		VPBROADCASTQ(from, query)
	case width == p.lanes():
		p.move(from, query)
	case p.width == 32:
		VBROADCASTI128(from, query)
	case width == 2:
		VBROADCASTI64X2(from, query)
	default:
		VBROADCASTI64X4(from, query)
	}
	for _, groups := range []int{unroll, 1} {
		consume(rows, groups*p.lanes(), func() {
			offset := 0
			for group := range groups {
				p.store(p.fold(width, func() reg.VecVirtual {
					offset += p.width
					return p.count(at(codes, offset-p.width), query)
				}), at(dst, 2*group*p.lanes()))
			}
			advance(offset, codes)
			advance(2*groups*p.lanes(), dst)
		})
	}
	end()
}

// long handles any width: whole vectors, then one under a mask. For AVX2, zeros
// is the end of a vector of ones that is followed by one of zeros.
func (p popcounter) long(zeros Mem) {
	rows, codes, dst, query := argument("rows"), argument("codes"), argument("dst"), argument("query")
	spare := argument("width")
	ANDQ(U8(p.lanes()-1), spare)
	var masked func(from Mem) reg.VecVirtual
	if p.width == 64 {
		bits, mask := zero(), K()
		BTSQ(spare, bits)
		DECQ(bits)
		KMOVB(bits.As32(), mask)
		masked = func(from Mem) reg.VecVirtual {
			v := p.vector()
			VMOVDQU64_Z(from, mask, v)
			return v
		}
	} else {
		base, back := GP64(), clone(spare)
		LEAQ(zeros, base)
		NEGQ(back)
		mask := p.load(Mem{Base: base, Index: back, Scale: 8})
		masked = func(from Mem) reg.VecVirtual {
			v := p.vector()
			VPMASKMOVQ(from, mask, v)
			return v
		}
	}
	consume(rows, p.lanes(), func() {
		p.store(p.fold(p.lanes(), func() reg.VecVirtual {
			left, q, sum := argument("width"), clone(query), p.zeros(1)[0]
			consume(left, p.lanes(), func() {
				VPADDQ(p.count(at(codes, 0), p.load(at(q, 0))), sum, sum)
				advance(p.width, codes, q)
			})
			whole := newLabel("whole")
			TESTQ(spare, spare)
			JZ(LabelRef(whole))
			VPADDQ(p.count(masked(at(codes, 0)), masked(at(q, 0))), sum, sum)
			LEAQ(Mem{Base: codes, Index: spare, Scale: 8}, codes)
			Label(whole)
			return sum
		}), at(dst, 0))
		advance(2*p.lanes(), dst)
	})
	end()
}
