#include "textflag.h"

// BEGIN readies a kernel that spreads. CX counts the places up to BX. DX counts the values taken, and stops before a
// whole group can no longer be read. AX gets a bit for each place of the group that has a value.
#define BEGIN \
	MOVQ      nulls_base+0(FP), R10; \
	MOVQ      nulls_len+8(FP), BX;   \
	MOVQ      dst+24(FP), DI;        \
	MOVQ      src+32(FP), SI;        \
	MOVQ      values+40(FP), R9;     \
	XORL      CX, CX;                \
	XORL      DX, DX;                \
	SUBQ      $8, R9;                \
	JL        finished;              \
	TESTQ     BX, BX;                \
	JZ        finished;              \
	LEAQ      ·sources(SB), R11;     \
	VPXOR     Y7, Y7, Y7;            \
next:                                \
	VMOVQ     (R10)(CX*1), X1;       \
	VPCMPEQB  X7, X1, X2;            \
	VPMOVMSKB X2, AX;                \
	MOVBLZX   AX, AX

#define END \
	ADDQ $8, CX; \
	CMPQ CX, BX; \
	JAE  left;   \
	CMPQ DX, R9; \
	JLE  next;   \
left:            \
	VZEROUPPER

// func spread32(nulls []bool, dst, src unsafe.Pointer, values int) (done, taken int)
TEXT ·spread32(SB), NOSPLIT, $0-64
	BEGIN
	VPMOVZXBD (R11)(AX*8), Y0
	VPERMD    (SI)(DX*4), Y0, Y0
	VPMOVZXBD X1, Y1
	VPSUBD    Y1, Y7, Y1
	VPOR      Y1, Y0, Y0
	VMOVDQU   Y0, (DI)(CX*4)
	POPCNTL   AX, AX
	ADDQ      AX, DX
	END

finished:
	MOVQ CX, done+48(FP)
	MOVQ DX, taken+56(FP)
	RET

// HALF spreads four values by the bits of a mask, and clears the places whose bytes in X2 are clear.
#define HALF(mask, offset) \
	VPMOVZXBD (R11)(mask*8), Y0;    \
	VPERMD    (SI)(DX*8), Y0, Y0;   \
	VPMOVSXBQ X2, Y3;               \
	VPAND     Y3, Y0, Y0;           \
	VMOVDQU   Y0, offset(DI)(CX*8); \
	POPCNTL   mask, mask;           \
	ADDQ      mask, DX

// func spread64(nulls []bool, dst, src unsafe.Pointer, values int) (done, taken int)
TEXT ·spread64(SB), NOSPLIT, $0-64
	BEGIN
	LEAQ    ·wideSources(SB), R11
	MOVL    AX, R8
	ANDL    $15, AX
	SHRL    $4, R8
	HALF(AX, 0)
	VPSRLDQ $4, X2, X2
	HALF(R8, 32)
	END

finished:
	MOVQ CX, done+48(FP)
	MOVQ DX, taken+56(FP)
	RET

// func absent(nulls []bool, levels []uint8, defined uint8) (present int)
TEXT ·absent(SB), NOSPLIT, $0-64
	MOVQ         nulls_base+0(FP), DI
	MOVQ         nulls_len+8(FP), BX
	MOVQ         levels_base+24(FP), SI
	XORL         DX, DX
	XORL         CX, CX
	TESTQ        BX, BX
	JZ           done
	MOVBLZX      defined+48(FP), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	VPCMPEQB     Y2, Y2, Y2

next:
	VPCMPEQB  (SI)(CX*1), Y1, Y0
	VPMOVMSKB Y0, AX
	POPCNTL   AX, AX
	ADDQ      AX, DX
	VPSUBB    Y2, Y0, Y0
	VMOVDQU   Y0, (DI)(CX*1)
	ADDQ      $32, CX
	CMPQ      CX, BX
	JB        next
	VZEROUPPER

done:
	MOVQ DX, present+56(FP)
	RET
