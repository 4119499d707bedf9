#include "textflag.h"

#define SPLAT(value, x, y) \
	MOVQ         value, AX; \
	VMOVQ        AX, x;     \
	VPBROADCASTQ x, y

// BEGIN readies a kernel that selects: DI is the places and DX those kept, CX counts up to BX, and
// Y8 is CX in each lane. AVX2 compares only as signed, so the range's ends, in Y10 and Y11, are less
// the sign bit in Y12.
#define BEGIN(low, span) \
	MOVQ     places_base+0(FP), DI; \
	MOVQ     places_len+8(FP), BX;  \
	XORL     DX, DX;                \
	XORL     CX, CX;                \
	TESTQ    BX, BX;                \
	JZ       done;                  \
	LEAQ     ·setBits(SB), R11;     \
	VPXOR    Y8, Y8, Y8;            \
	SPLAT($0x800000008, X9, Y9);    \
	SPLAT(low, X10, Y10);           \
	SPLAT(span, X11, Y11);          \
	VPCMPEQQ Y12, Y12, Y12;         \
	VPSLLQ   $63, Y12, Y12;         \
	VPXOR    Y12, Y10, Y10;         \
	VPXOR    Y12, Y11, Y11

#define OUTSIDE(y) \
	VPSUBQ   Y10, y, y; \
	VPCMPGTQ Y11, y, y

// KEEP writes the places of those of Y0 and Y1 that are not outside, and goes on.
#define KEEP \
	VMOVMSKPD Y0, AX;             \
	VMOVMSKPD Y1, R8;             \
	SHLL      $4, R8;             \
	ORL       R8, AX;             \
	XORL      $0xff, AX;          \
	KEEP_SET

// KEEP_SET does so for the bits that are set in AX.
#define KEEP_SET \
	VPMOVZXBD (R11)(AX*8), Y0;    \
	VPADDD    Y8, Y0, Y0;         \
	VMOVDQU   Y0, (DI)(DX*4);     \
	POPCNTL   AX, AX;             \
	ADDQ      AX, DX;             \
	VPADDD    Y9, Y8, Y8;         \
	ADDQ      $8, CX;             \
	CMPQ      CX, BX;             \
	JB        next;               \
	VZEROUPPER

// func within(places []int32, values []int64, r Range) (kept int)
TEXT ·within(SB), NOSPLIT, $0-72
	MOVQ values_base+24(FP), SI
	BEGIN(r_Low+48(FP), r_Span+56(FP))

next:
	VMOVDQU (SI)(CX*8), Y0
	VMOVDQU 32(SI)(CX*8), Y1
	OUTSIDE(Y0)
	OUTSIDE(Y1)
	KEEP

done:
	MOVQ DX, kept+64(FP)
	RET

#define ORDER(at, y) \
	VMOVDQU  at(SI)(CX*8), Y2; \
	VMOVDQU  at(R9)(CX*8), Y3; \
	VPCMPGTQ Y2, Y3, y;        \
	VPCMPGTQ Y3, Y2, Y2;       \
	VPSUBQ   Y2, y, y;         \
	OUTSIDE(y)

// func ordered(places []int32, xs, ys []int64, r Range) (kept int)
TEXT ·ordered(SB), NOSPLIT, $0-96
	MOVQ xs_base+24(FP), SI
	MOVQ ys_base+48(FP), R9
	BEGIN(r_Low+72(FP), r_Span+80(FP))

next:
	ORDER(0, Y0)
	ORDER(32, Y1)
	KEEP

done:
	MOVQ DX, kept+88(FP)
	RET

// func members(places []int32, values []int64, r Range, blocks []Block) (kept int)
TEXT ·members(SB), NOSPLIT, $0-96
	MOVQ values_base+24(FP), SI
	MOVQ blocks_base+64(FP), R9
	BEGIN(r_Low+48(FP), r_Span+56(FP))
	SPLAT($0x1f0000001f, X13, Y13)

next:
	VMOVDQU (SI)(CX*8), Y0
	VMOVDQU 32(SI)(CX*8), Y1
	VPSUBQ  Y10, Y0, Y0
	VPSUBQ  Y10, Y1, Y1
	VPCMPGTQ Y11, Y0, Y2
	VPCMPGTQ Y11, Y1, Y3

	// The low halves of all eight, in order. Those outside are masked off, and so read no block.
	VSHUFPS    $0x88, Y1, Y0, Y0
	VSHUFPS    $0x88, Y3, Y2, Y2
	VPERMQ     $0xd8, Y0, Y0
	VPERMQ     $0xd8, Y2, Y2
	VPXOR      Y1, Y1, Y1
	VPCMPEQD   Y1, Y2, Y2
	VPSRLD     $5, Y0, Y3
	VPGATHERDD Y2, (R9)(Y3*8), Y1
	VPANDN     Y13, Y0, Y0
	VPSLLVD    Y0, Y1, Y1
	VMOVMSKPS  Y1, AX
	KEEP_SET

done:
	MOVQ DX, kept+88(FP)
	RET
