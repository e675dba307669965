package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tableSums looks up the eight bytes of one word of each code, for 16 lanes at
// once. It adds their sum, taken in pairs, to the lanes of that code.
func tableSums(s isa) {
	const entry, entryShift = 64, 6 // bytes
	s.begin("tableSums", "func(n int, codes *uint64, stride int, tables, sums *T)")
	n, codes, stride := argument("n"), argument("codes"), isa{size: 8}.stride("stride")
	tables, out := argument("tables"), argument("sums")
	var sum func(first, count int) []reg.VecVirtual
	sum = func(first, count int) (parts []reg.VecVirtual) {
		if count > 2 {
			parts = sum(first, count/2)
			for i, other := range sum(first+count/2, count/2) {
				s.add(other, parts[i], parts[i])
			}
			return parts
		}
		var entries [2]Mem
		for k := range entries {
			offset := GP64()
			MOVBQZX(at(codes, first+k), offset)
			SHLQ(U8(entryShift), offset)
			entries[k] = Mem{Base: tables, Index: offset, Scale: 1, Disp: (first + k) * 256 * entry}
		}
		for part := 0; part < entry; part += s.width {
			v := s.load(entries[0].Offset(part))
			s.add(entries[1].Offset(part), v, v)
			parts = append(parts, v)
		}
		return parts
	}
	consume(n, 1, func() {
		for i, part := range sum(0, 8) {
			s.add(at(out, i*s.width), part, part)
			s.move(part, at(out, i*s.width))
		}
		ADDQ(stride, codes)
		advance(entry, out)
	})
	end()
}
