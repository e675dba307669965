// Command gen writes the amd64 assembly of the χ² kernel. It is a module of its
// own so that avo is no dependency of ranklab.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A strip of anchors is 64 float32, which is 1<<stripShift bytes.
const stripShift = 8

func main() {
	ConstraintExpr("!purego")
	harmonic("harmonicAVX2", 32, YMM)
	harmonic("harmonicAVX512", 64, ZMM)
	Generate()
}

// harmonic keeps a strip's sums in registers of the given width in bytes.
func harmonic(name string, width int, vector func() reg.VecVirtual) {
	TEXT(name, NOSPLIT, "func(count int, columns *int32, inverses, strip, sums *float32)")
	Pragma("noescape")
	argument := func(name string) reg.Register { return Load(Param(name), GP64()) }
	count, columns, inverses := argument("count"), argument("columns"), argument("inverses")
	strip, out := argument("strip"), argument("sums")

	bits, ones := GP32(), vector()
	MOVL(U32(0x3f800000), bits)
	VMOVD(bits, ones.AsX())
	VBROADCASTSS(ones.AsX(), ones)
	sums := make([]reg.VecVirtual, 1<<stripShift/width)
	for j := range sums {
		sums[j] = vector()
		VXORPS(sums[j], sums[j], sums[j])
	}

	Label("next")
	offset, inverse := GP64(), vector()
	MOVLQSX(Mem{Base: columns}, offset)
	SHLQ(U8(stripShift), offset)
	VBROADCASTSS(Mem{Base: inverses}, inverse)
	for j, sum := range sums {
		term := vector()
		VADDPS(Mem{Base: strip, Index: offset, Scale: 1, Disp: j * width}, inverse, term)
		VDIVPS(term, ones, term)
		VADDPS(term, sum, sum)
	}
	ADDQ(U8(4), columns)
	ADDQ(U8(4), inverses)
	DECQ(count)
	JNZ(LabelRef("next"))

	for j, sum := range sums {
		VMOVUPS(sum, Mem{Base: out, Disp: j * width})
	}
	VZEROUPPER()
	RET()
}
