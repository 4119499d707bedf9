#include "go_asm.h"
#include "textflag.h"

// func findEnds(answers []int64, spans []Span, bytes []byte, gap int, first, last byte)
TEXT ·findEnds(SB), NOSPLIT, $0-82
	MOVQ         answers_base+0(FP), DI
	MOVQ         spans_base+24(FP), SI
	MOVQ         bytes_base+48(FP), R8
	MOVQ         bytes_cap+64(FP), R9
	MOVQ         gap+72(FP), R10
	MOVBLZX      first+80(FP), AX
	MOVBLZX      last+81(FP), DX
	VMOVD        AX, X2
	VMOVD        DX, X3
	VPBROADCASTB X2, Y2
	VPBROADCASTB X3, Y3
	LEAQ         (R8)(R10*1), R11
	SUBQ         R10, R9
	SUBQ         $32, R9          // the last place from which both vectors can be read
	XORL         BX, BX
	JMP          test

row:
	MOVQ (SI)(BX*8), AX
	MOVL AX, CX
	SHRQ $const_LengthBits, AX
	ANDL $const_MaxLength, CX
	SUBQ R10, CX // the places at which the part could begin

block:
	MOVL      $1, R12
	CMPQ      AX, R9
	JG        answer
	VPCMPEQB  (R8)(AX*1), Y2, Y0
	VPCMPEQB  (R11)(AX*1), Y3, Y1
	VPAND     Y0, Y1, Y0
	VPMOVMSKB Y0, DX
	TZCNTL    DX, DX
	CMPQ      CX, $32
	JG        long
	CMPQ      DX, CX
	SETLT     R12

answer:
	MOVQ R12, (DI)(BX*8)
	INCQ BX

test:
	CMPQ BX, answers_len+8(FP)
	JL   row
	VZEROUPPER
	RET

long:
	CMPL DX, $32
	JB   answer
	ADDQ $32, AX
	SUBQ $32, CX
	JMP  block
