#include "go_asm.h"
#include "textflag.h"

// STEP moves the place p on by CX bytes if the head before the new place is less than the nth of four keys' own.
#define STEP(n, p) \
	LEAQ    (p)(CX*1), R12;                 \
	MOVQ    (head_low-head__size)(R12), AX;  \
	MOVQ    (head_high-head__size)(R12), DX; \
	CMPQ    AX, (n*head__size+head_low)(SI); \
	SBBQ    (n*head__size+head_high)(SI), DX; \
	CMOVQCS R12, p

#define COUNT(n, p) \
	SUBQ R13, p; \
	SHRQ $4, p;  \
	MOVL p, (4*n)(DI)

// func searchHeads(counts []int32, own, heads []head)
TEXT ·searchHeads(SB), NOSPLIT, $0-72
	MOVQ counts_base+0(FP), DI
	MOVQ counts_len+8(FP), BX
	MOVQ own_base+24(FP), SI
	MOVQ heads_base+48(FP), R13
	JMP  more

four:
	MOVQ R13, R8
	MOVQ R13, R9
	MOVQ R13, R10
	MOVQ R13, R11
	MOVQ heads_len+56(FP), CX
	SHLQ $4, CX
	JMP  halve

step:
	STEP(0, R8)
	STEP(1, R9)
	STEP(2, R10)
	STEP(3, R11)

halve:
	SHRQ $1, CX
	CMPQ CX, $head__size
	JAE  step

	COUNT(0, R8)
	COUNT(1, R9)
	COUNT(2, R10)
	COUNT(3, R11)
	ADDQ $16, DI
	ADDQ $(4*head__size), SI

more:
	SUBQ $4, BX
	JGE  four
	RET
