#include "go_asm.h"
#include "textflag.h"

#define SPLAT(x, y) \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

// func fillPlainTexts(cells []cell, stride int, text []byte, spans []vector.Span, delimiter, quote byte)
TEXT ·fillPlainTexts(SB), NOSPLIT, $0-82
	MOVQ    cells_base+0(FP), DI
	MOVQ    stride+24(FP), R10
	IMULQ   $const_cellSize, R10
	MOVQ    text_base+32(FP), R8
	MOVQ    text_cap+48(FP), R9
	SUBQ    $32, R9
	MOVQ    spans_base+56(FP), SI
	MOVQ    spans_len+64(FP), BX
	MOVBLZX delimiter+80(FP), AX
	SPLAT(X3, Y3)
	MOVBLZX quote+81(FP), AX
	SPLAT(X4, Y4)
	MOVL    $0x5c, AX // a backslash
	SPLAT(X5, Y5)
	MOVL    $0x0f, AX // with the next, the bytes from 8 to 15, among which are the line breaks
	SPLAT(X6, Y6)
	MOVL    $7, AX
	SPLAT(X7, Y7)

next:
	MOVQ (SI), AX
	MOVL AX, CX
	SHRQ $const_lengthBits, AX
	ANDL $const_longestText, CX
	XORL R11, R11 // the length to note
	CMPQ AX, R9
	JG   note
	CMPL CX, $(const_lengthAt-1)
	JA   note

	VMOVDQU   (R8)(AX*1), Y0
	VMOVDQU   14(R8)(AX*1), X1
	VMOVDQU   X0, 1(DI)
	VMOVDQU   X1, 15(DI)
	VPCMPEQB  Y3, Y0, Y1
	VPCMPEQB  Y4, Y0, Y2
	VPOR      Y2, Y1, Y1
	VPCMPEQB  Y5, Y0, Y2
	VPOR      Y2, Y1, Y1
	VPOR      Y7, Y0, Y0
	VPCMPEQB  Y6, Y0, Y0
	VPOR      Y0, Y1, Y1
	VPMOVMSKB Y1, DX
	TZCNTL    DX, DX
	CMPL      DX, CX
	CMOVLCC   CX, R11

note:
	MOVB R11, const_lengthAt(DI)
	ADDQ R10, DI
	ADDQ $8, SI
	DECQ BX
	JNZ  next
	VZEROUPPER
	RET
