//go:build !purego

#include "textflag.h"

// Instructions that Go's assembler lacks, on register numbers.
#define UADDLP_BYTES(n, d) WORD $(0x6e202800 | (n)<<5 | (d))
#define UADALP_BYTES(n, d) WORD $(0x6e206800 | (n)<<5 | (d))
#define UMINV_HALVES(n, d) WORD $(0x6e71a800 | (n)<<5 | (d))

#define COUNT(query, v) \
	VEOR query.B16, v.B16, v.B16; \
	VCNT v.B16, v.B16

// LINE counts the bits in which the next 64 bytes differ from the query, repeated
// in V30 and V31, and leaves the sums of each four bytes in out.
#define LINE(out) \
	VLD1.P 64(R3), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	COUNT(V30, V0); \
	COUNT(V31, V1); \
	COUNT(V30, V2); \
	COUNT(V31, V3); \
	VADDP  V1.B16, V0.B16, V0.B16; \
	VADDP  V3.B16, V2.B16, V2.B16; \
	VADDP  V2.B16, V0.B16, out.B16

// EMIT stores the sums of V4's pairs of bytes as eight distances, and loops.
#define EMIT(loop) \
	UADDLP_BYTES(4, 4); \
	VST1.P [V4.H8], 16(R4); \
	SUB    $8, R0; \
	CBNZ   R0, loop

// The number of rows is a positive multiple of eight.
TEXT ·hammingNEON(SB), NOSPLIT, $0-40
	MOVD rows+0(FP), R0
	MOVD width+8(FP), R1
	MOVD query+16(FP), R2
	MOVD codes+24(FP), R3
	MOVD dst+32(FP), R4
	CMP  $2, R1
	BEQ  two
	CMP  $4, R1
	BEQ  four
	CMP  $1, R1
	BNE  row

	VLD1R (R2), [V30.D2]
	VMOV  V30.B16, V31.B16

ones:
	LINE(V4)
	EMIT(ones)
	RET

two:
	VLD1 (R2), [V30.B16]
	VMOV V30.B16, V31.B16

twos:
	LINE(V4)
	LINE(V5)
	VADDP V5.B16, V4.B16, V4.B16
	EMIT(twos)
	RET

four:
	VLD1 (R2), [V30.B16, V31.B16]

fours:
	LINE(V4)
	LINE(V5)
	LINE(V6)
	LINE(V7)
	VADDP V5.B16, V4.B16, V4.B16
	VADDP V7.B16, V6.B16, V6.B16
	VADDP V6.B16, V4.B16, V4.B16
	EMIT(fours)
	RET

row:
	MOVD R2, R5
	LSR  $1, R1, R6
	VEOR V4.B16, V4.B16, V4.B16
	CBZ  R6, odd

pair:
	VLD1.P 16(R3), [V0.B16]
	VLD1.P 16(R5), [V1.B16]
	COUNT(V1, V0)
	UADALP_BYTES(0, 4)
	SUB    $1, R6
	CBNZ   R6, pair

odd:
	TBZ     $0, R1, total
	FMOVD.P 8(R3), F0
	FMOVD   (R5), F1
	COUNT(V1, V0)
	UADALP_BYTES(0, 4)

total:
	VADDV  V4.H8, V4
	VMOV   V4.H[0], R7
	MOVH.P R7, 2(R4)
	SUB    $1, R0
	CBNZ   R0, row
	RET

// skipNEONU16 passes over whole runs of 32 entries that all exceed most.
TEXT ·skipNEONU16(SB), NOSPLIT, $0-32
	MOVD  n+0(FP), R0
	MOVD  x+8(FP), R1
	MOVHU most+16(FP), R2
	AND   $~31, R0
	MOVD  ZR, R3

run:
	CMP    R0, R3
	BEQ    done
	VLD1.P 64(R1), [V0.H8, V1.H8, V2.H8, V3.H8]
	VUMIN  V1.H8, V0.H8, V0.H8
	VUMIN  V3.H8, V2.H8, V2.H8
	VUMIN  V2.H8, V0.H8, V0.H8
	UMINV_HALVES(0, 0)
	VMOV   V0.H[0], R4
	CMP    R2, R4
	BLS    done
	ADD    $32, R3
	B      run

done:
	MOVD R3, ret+24(FP)
	RET
