package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an element size and a register width, both in bytes. A width equal to
// the size stands for scalar code.
type isa struct{ size, width int }

func (s isa) lanes() int  { return s.width / s.size }
func (s isa) scalar() isa { return isa{s.size, s.size} }

// begin starts a function, named after the instruction set and the element
// type, which T stands for in the signature.
func (s isa) begin(name, signature string) {
	bits := fmt.Sprint(8 * s.size)
	function(name+s.set()+"F"+bits, strings.ReplaceAll(signature, "T", "float"+bits))
}

func (s isa) set() string { return map[int]string{32: "AVX2", 64: "AVX512"}[s.width] }

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (s isa) vector() reg.VecVirtual {
	switch s.width {
	case 64:
		return ZMM()
	case 32:
		return YMM()
	}
	return XMM()
}

// view returns the part of a wider register that s works on.
func (s isa) view(v reg.VecVirtual) reg.Register {
	switch s.width {
	case 64:
		return v.AsZ()
	case 32:
		return v.AsY()
	}
	return v.AsX()
}

func (s isa) zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = s.vector()
		VXORPS(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

type instruction = func(...Op)

// pick chooses among the packed and scalar, single and double forms.
func (s isa) pick(ps, pd, ss, sd instruction) instruction {
	if s.width == s.size {
		ps, pd = ss, sd
	}
	if s.size == 4 {
		return ps
	}
	return pd
}

func (s isa) move(ops ...Op) { s.pick(VMOVUPS, VMOVUPD, VMOVSS, VMOVSD)(ops...) }
func (s isa) add(ops ...Op)  { s.pick(VADDPS, VADDPD, VADDSS, VADDSD)(ops...) }
func (s isa) sub(ops ...Op)  { s.pick(VSUBPS, VSUBPD, VSUBSS, VSUBSD)(ops...) }
func (s isa) mul(ops ...Op)  { s.pick(VMULPS, VMULPD, VMULSS, VMULSD)(ops...) }
func (s isa) min(ops ...Op)  { s.pick(VMINPS, VMINPD, VMINSS, VMINSD)(ops...) }
func (s isa) cmp(ops ...Op)  { s.pick(VCMPPS, VCMPPD, VCMPSS, VCMPSD)(ops...) }
func (s isa) fma(ops ...Op) {
	s.pick(VFMADD231PS, VFMADD231PD, VFMADD231SS, VFMADD231SD)(ops...)
}

// Predicates of cmp(predicate, b, a, mask), false where either is NaN.
const (
	equal   = U8(0x00)
	less    = U8(0x11)
	greater = U8(0x1e)
)

func (s isa) load(from Mem) reg.VecVirtual {
	v := s.vector()
	s.move(from, v)
	return v
}

func (s isa) broadcast(from Op) reg.VecVirtual {
	v := s.vector()
	s.pick(VBROADCASTSS, VBROADCASTSD, nil, nil)(from, v)
	return v
}

// reduce folds the lanes of v into its lowest.
func (s isa) reduce(v reg.VecVirtual, fold func(isa, ...Op)) {
	half, x := s.vector(), isa{s.size, 16}
	if s.width == 64 {
		VEXTRACTF64X4(U8(1), v, half.AsY())
		fold(isa{s.size, 32}, half.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), half.AsX())
	fold(x, half.AsX(), v.AsX(), v.AsX())
	VUNPCKHPD(v.AsX(), v.AsX(), half.AsX())
	fold(x, half.AsX(), v.AsX(), v.AsX())
	if s.size == 4 {
		VMOVSHDUP(v.AsX(), half.AsX())
		fold(x, half.AsX(), v.AsX(), v.AsX())
	}
}

func address(name string) Mem {
	component, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return component.Addr
}

func result(i int) Mem {
	component, err := ReturnIndex(i).Resolve()
	if err != nil {
		panic(err)
	}
	return component.Addr
}

// argument loads an integer or a pointer.
func argument(name string) reg.GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

// stride loads a count of elements as bytes.
func (s isa) stride(name string) reg.GPVirtual {
	r := argument(name)
	SHLQ(U8(1+s.size/4), r)
	return r
}

func clone(from reg.Register) reg.GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}

func zero() reg.GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func advance(bytes int, pointers ...reg.GPVirtual) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// consume repeats body while count is at least step, taking step off each time.
func consume(count reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U32(step))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(loop))
	Label(done)
}
