#include "go_asm.h"
#include "textflag.h"

// func moveShortTexts(spans []Span, from, to []byte, at int) (done, next int)
TEXT ·moveShortTexts(SB), NOSPLIT, $0-96
	MOVQ spans_base+0(FP), SI
	MOVQ spans_len+8(FP), R11
	MOVQ from_base+24(FP), R8
	MOVQ from_cap+40(FP), R9
	MOVQ to_base+48(FP), DI
	MOVQ at+72(FP), DX
	SUBQ $const_shortText, R9
	XORL BX, BX
	JMP  test

move:
	MOVQ    (SI)(BX*8), AX
	MOVL    AX, CX
	SHRQ    $const_LengthBits, AX
	ANDL    $const_MaxLength, CX
	CMPL    CX, $const_shortText
	JA      stop
	CMPQ    AX, R9
	JG      stop
	VMOVDQU (R8)(AX*1), Y0
	VMOVDQU Y0, (DI)(DX*1)
	MOVQ    DX, AX
	SHLQ    $const_LengthBits, AX
	ORQ     CX, AX
	MOVQ    AX, (SI)(BX*8)
	ADDQ    CX, DX
	INCQ    BX

test:
	CMPQ BX, R11
	JL   move

stop:
	VZEROUPPER
	MOVQ BX, done+80(FP)
	MOVQ DX, next+88(FP)
	RET
