#include "textflag.h"

// TAKE moves four values into the least, or the greatest, that each lane has seen, except where a mask is set.
#define TAKE(values, mask, least, greatest) \
	VPCMPGTQ  values, least, Y8;         \
	VPCMPGTQ  greatest, values, Y9;      \
	VPANDN    Y8, mask, Y8;              \
	VPANDN    Y9, mask, Y9;              \
	VBLENDVPD Y8, values, least, least;  \
	VBLENDVPD Y9, values, greatest, greatest

// func bounds(values []int64, nulls []bool, ends *[2][4]int64)
TEXT ·bounds(SB), NOSPLIT, $0-56
	MOVQ     values_base+0(FP), SI
	MOVQ     values_len+8(FP), BX
	MOVQ     nulls_base+24(FP), R9
	MOVQ     nulls_len+32(FP), R10
	MOVQ     ends+48(FP), DI
	XORL     CX, CX
	VPCMPEQQ Y1, Y1, Y1
	VPSRLQ   $1, Y1, Y0
	VPSLLQ   $63, Y1, Y1
	VMOVDQA  Y0, Y2
	VMOVDQA  Y1, Y3
	VPXOR    Y6, Y6, Y6
	VPXOR    Y7, Y7, Y7

next:
	TESTQ     R10, R10
	JZ        masked
	VPMOVZXBQ (R9)(CX*1), Y6
	VPMOVZXBQ 4(R9)(CX*1), Y7
	VPSLLQ    $63, Y6, Y6
	VPSLLQ    $63, Y7, Y7

masked:
	VMOVDQU (SI)(CX*8), Y4
	VMOVDQU 32(SI)(CX*8), Y5
	TAKE(Y4, Y6, Y0, Y1)
	TAKE(Y5, Y7, Y2, Y3)
	ADDQ    $8, CX
	CMPQ    CX, BX
	JB      next

	VPCMPGTQ  Y2, Y0, Y8
	VBLENDVPD Y8, Y2, Y0, Y0
	VPCMPGTQ  Y1, Y3, Y9
	VBLENDVPD Y9, Y3, Y1, Y1
	VMOVDQU   Y0, (DI)
	VMOVDQU   Y1, 32(DI)
	VZEROUPPER
	RET
