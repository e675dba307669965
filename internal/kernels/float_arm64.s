//go:build !purego

#include "textflag.h"

// Go's assembler lacks most floating-point vector instructions, so they are
// encoded here. Operands are register numbers, the destination last; sz is 0
// for four float32 lanes and 1 for two float64 lanes.
#define ENCODE(op, sz, m, n, d) WORD $((op) | (sz)<<22 | (m)<<16 | (n)<<5 | (d))
#define FADD(sz, m, n, d)  ENCODE(0x4e20d400, sz, m, n, d)
#define FADDP(sz, m, n, d) ENCODE(0x6e20d400, sz, m, n, d)
#define FMLA(sz, m, n, d)  ENCODE(0x4e20cc00, sz, m, n, d)

// These multiply by one lane of m.
#define LANE(sz, i) ((((i)<<(sz))&1)<<21 | (((i)<<(sz))>>1)<<11)
#define FMLA_LANE(sz, m, i, n, d) ENCODE(0x4f801000 | LANE(sz, i), sz, m, n, d)
#define FMUL_LANE(sz, m, i, n, d) ENCODE(0x4f809000 | LANE(sz, i), sz, m, n, d)

#define ZERO4(a, b, c, d) \
	VEOR a.B16, a.B16, a.B16; \
	VEOR b.B16, b.B16, b.B16; \
	VEOR c.B16, c.B16, c.B16; \
	VEOR d.B16, d.B16, d.B16

// A tile keeps row r of C in V(4r) to V(4r+3), entries of A's six rows in V24
// to V29, and half a row of B in V30 and V31. R0 holds rows and R1 depth; R2
// to R7 point into A, R9 into B and R11 into C; R8, R10 and R12 are the strides.

// NEXT_ROW points at row r of A, or at the last row again if there are fewer.
#define NEXT_ROW(r, previous, next) \
	ADD  R8, previous, next; \
	CMP  $r, R0; \
	CSEL GT, next, previous, next

#define ROW_PAIR(sz, i, r, j) \
	FMLA_LANE(sz, 24+r, i, 30, 4*r+j); \
	FMLA_LANE(sz, 24+r, i, 31, 4*r+j+1)

#define HALF_STEP(sz, i, j) \
	FLDPQ (16*j)(R9), (F30, F31); \
	ROW_PAIR(sz, i, 0, j); \
	ROW_PAIR(sz, i, 1, j); \
	ROW_PAIR(sz, i, 2, j); \
	ROW_PAIR(sz, i, 3, j); \
	ROW_PAIR(sz, i, 4, j); \
	ROW_PAIR(sz, i, 5, j)

// STEP adds lane i of A's registers times the next row of B.
#define STEP(sz, i) \
	HALF_STEP(sz, i, 0); \
	HALF_STEP(sz, i, 2); \
	ADD R10, R9

#define LOAD_A(move, bytes) \
	move bytes(R2), F24; \
	move bytes(R3), F25; \
	move bytes(R4), F26; \
	move bytes(R5), F27; \
	move bytes(R6), F28; \
	move bytes(R7), F29

#define BEGIN_TILE(sz) \
	LSL $(2+sz), R8; \
	LSL $(2+sz), R10; \
	LSL $(2+sz), R12; \
	NEXT_ROW(1, R2, R3); \
	NEXT_ROW(2, R3, R4); \
	NEXT_ROW(3, R4, R5); \
	NEXT_ROW(4, R5, R6); \
	NEXT_ROW(5, R6, R7); \
	ZERO4(V0, V1, V2, V3); \
	ZERO4(V4, V5, V6, V7); \
	ZERO4(V8, V9, V10, V11); \
	ZERO4(V12, V13, V14, V15); \
	ZERO4(V16, V17, V18, V19); \
	ZERO4(V20, V21, V22, V23)

// STORE_ROW takes alpha in V24 and beta in V25; R13 is zero if beta is.
#define STORE_ROW(sz, r) \
	FMUL_LANE(sz, 24, 0, 4*r, 26); \
	FMUL_LANE(sz, 24, 0, 4*r+1, 27); \
	FMUL_LANE(sz, 24, 0, 4*r+2, 28); \
	FMUL_LANE(sz, 24, 0, 4*r+3, 29); \
	CBZ  R13, 6(PC); \
	VLD1 (R11), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	FMLA_LANE(sz, 25, 0, 0, 26); \
	FMLA_LANE(sz, 25, 0, 1, 27); \
	FMLA_LANE(sz, 25, 0, 2, 28); \
	FMLA_LANE(sz, 25, 0, 3, 29); \
	VST1 [V26.B16, V27.B16, V28.B16, V29.B16], (R11); \
	ADD  R12, R11; \
	SUB  $1, R0; \
	CBZ  R0, done

#define STORE_TILE(sz) \
	CSET NE, R13; \
	STORE_ROW(sz, 0); \
	STORE_ROW(sz, 1); \
	STORE_ROW(sz, 2); \
	STORE_ROW(sz, 3); \
	STORE_ROW(sz, 4); \
	STORE_ROW(sz, 5)

TEXT ·tileNEONF32(SB), NOSPLIT, $0-80
	MOVD rows+0(FP), R0
	MOVD depth+8(FP), R1
	MOVD a+24(FP), R2
	MOVD lda+32(FP), R8
	MOVD b+40(FP), R9
	MOVD ldb+48(FP), R10
	MOVD c+64(FP), R11
	MOVD ldc+72(FP), R12
	BEGIN_TILE(0)

vectors:
	CMP $4, R1
	BLT scalars
	LOAD_A(FMOVQ.P, 16)
	STEP(0, 0)
	STEP(0, 1)
	STEP(0, 2)
	STEP(0, 3)
	SUB $4, R1
	B   vectors

scalars:
	CBZ R1, store
	LOAD_A(FMOVS.P, 4)
	STEP(0, 0)
	SUB $1, R1
	B   scalars

store:
	FMOVS alpha+16(FP), F24
	FMOVS beta+56(FP), F25
	FCMPS $(0.0), F25
	STORE_TILE(0)

done:
	RET

TEXT ·tileNEONF64(SB), NOSPLIT, $0-80
	MOVD rows+0(FP), R0
	MOVD depth+8(FP), R1
	MOVD a+24(FP), R2
	MOVD lda+32(FP), R8
	MOVD b+40(FP), R9
	MOVD ldb+48(FP), R10
	MOVD c+64(FP), R11
	MOVD ldc+72(FP), R12
	BEGIN_TILE(1)

vectors:
	CMP $2, R1
	BLT scalar
	LOAD_A(FMOVQ.P, 16)
	STEP(1, 0)
	STEP(1, 1)
	SUB $2, R1
	B   vectors

scalar:
	CBZ R1, store
	LOAD_A(FMOVD.P, 8)
	STEP(1, 0)

store:
	FMOVD alpha+16(FP), F24
	FMOVD beta+56(FP), F25
	FCMPD $(0.0), F25
	STORE_TILE(1)

done:
	RET

// TRANSPOSE runs SQUARE on every 4×4 square of R0 rows and R1 columns. SQUARE
// reads rows from R7 on, R3 apart, and writes them from R8 on, R5 apart.
#define TRANSPOSE(sz, SQUARE) \
	LSL  $(2+sz), R3; \
	LSL  $(2+sz), R5; \
strip: \
	MOVD R1, R6; \
	MOVD R2, R9; \
	MOVD R4, R8; \
square: \
	MOVD R9, R7; \
	SQUARE; \
	ADD  $(16<<sz), R9; \
	SUB  $4, R6; \
	CBNZ R6, square; \
	ADD  R3<<2, R2; \
	ADD  $(16<<sz), R4; \
	SUB  $4, R0; \
	CBNZ R0, strip

#define SQUARE32 \
	VLD1.P (R7)(R3), [V0.S4]; \
	VLD1.P (R7)(R3), [V1.S4]; \
	VLD1.P (R7)(R3), [V2.S4]; \
	VLD1.P (R7)(R3), [V3.S4]; \
	VZIP1  V2.S4, V0.S4, V4.S4; \
	VZIP2  V2.S4, V0.S4, V5.S4; \
	VZIP1  V3.S4, V1.S4, V6.S4; \
	VZIP2  V3.S4, V1.S4, V7.S4; \
	VZIP1  V6.S4, V4.S4, V0.S4; \
	VZIP2  V6.S4, V4.S4, V1.S4; \
	VZIP1  V7.S4, V5.S4, V2.S4; \
	VZIP2  V7.S4, V5.S4, V3.S4; \
	VST1.P [V0.S4], (R8)(R5); \
	VST1.P [V1.S4], (R8)(R5); \
	VST1.P [V2.S4], (R8)(R5); \
	VST1.P [V3.S4], (R8)(R5)

#define COLUMN64(zip, a, b, c, d) \
	zip    b.D2, a.D2, V8.D2; \
	zip    d.D2, c.D2, V9.D2; \
	VST1.P [V8.D2, V9.D2], (R8)(R5)

#define SQUARE64 \
	VLD1.P (R7)(R3), [V0.D2, V1.D2]; \
	VLD1.P (R7)(R3), [V2.D2, V3.D2]; \
	VLD1.P (R7)(R3), [V4.D2, V5.D2]; \
	VLD1.P (R7)(R3), [V6.D2, V7.D2]; \
	COLUMN64(VZIP1, V0, V2, V4, V6); \
	COLUMN64(VZIP2, V0, V2, V4, V6); \
	COLUMN64(VZIP1, V1, V3, V5, V7); \
	COLUMN64(VZIP2, V1, V3, V5, V7)

TEXT ·transposeNEONF32(SB), NOSPLIT, $0-48
	MOVD rows+0(FP), R0
	MOVD cols+8(FP), R1
	MOVD src+16(FP), R2
	MOVD lds+24(FP), R3
	MOVD dst+32(FP), R4
	MOVD ldd+40(FP), R5
	TRANSPOSE(0, SQUARE32)
	RET

TEXT ·transposeNEONF64(SB), NOSPLIT, $0-48
	MOVD rows+0(FP), R0
	MOVD cols+8(FP), R1
	MOVD src+16(FP), R2
	MOVD lds+24(FP), R3
	MOVD dst+32(FP), R4
	MOVD ldd+40(FP), R5
	TRANSPOSE(1, SQUARE64)
	RET

// DOT sums the products of R0 lines at R1 and R2 into neighbouring pairs of V0.
#define DOT(sz) \
	ZERO4(V0, V1, V2, V3); \
line: \
	VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]; \
	VLD1.P 64(R2), [V8.B16, V9.B16, V10.B16, V11.B16]; \
	FMLA(sz, 4, 8, 0); \
	FMLA(sz, 5, 9, 1); \
	FMLA(sz, 6, 10, 2); \
	FMLA(sz, 7, 11, 3); \
	SUB    $1, R0; \
	CBNZ   R0, line; \
	FADD(sz, 1, 0, 0); \
	FADD(sz, 3, 2, 2); \
	FADD(sz, 2, 0, 0); \
	FADDP(sz, 0, 0, 0)

TEXT ·dotNEONF32(SB), NOSPLIT, $0-28
	MOVD  lines+0(FP), R0
	MOVD  x+8(FP), R1
	MOVD  y+16(FP), R2
	DOT(0)
	FADDP(0, 0, 0, 0)
	FMOVS F0, ret+24(FP)
	RET

TEXT ·dotNEONF64(SB), NOSPLIT, $0-32
	MOVD  lines+0(FP), R0
	MOVD  x+8(FP), R1
	MOVD  y+16(FP), R2
	DOT(1)
	FMOVD F0, ret+24(FP)
	RET

// AXPY adds F8 times R0 lines at R1 to those at R2.
#define AXPY(sz) \
line: \
	VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]; \
	VLD1   (R2), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	FMLA_LANE(sz, 8, 0, 4, 0); \
	FMLA_LANE(sz, 8, 0, 5, 1); \
	FMLA_LANE(sz, 8, 0, 6, 2); \
	FMLA_LANE(sz, 8, 0, 7, 3); \
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R2); \
	SUB    $1, R0; \
	CBNZ   R0, line

TEXT ·axpyNEONF32(SB), NOSPLIT, $0-32
	MOVD  lines+0(FP), R0
	FMOVS alpha+8(FP), F8
	MOVD  x+16(FP), R1
	MOVD  y+24(FP), R2
	AXPY(0)
	RET

TEXT ·axpyNEONF64(SB), NOSPLIT, $0-32
	MOVD  lines+0(FP), R0
	FMOVD alpha+8(FP), F8
	MOVD  x+16(FP), R1
	MOVD  y+24(FP), R2
	AXPY(1)
	RET
