#include "textflag.h"

// BEGIN loads the arguments that the two kernels share. DX is the bytes that two narrow values take.
#define BEGIN \
	MOVQ           values_base+0(FP), SI; \
	MOVQ           values_len+8(FP), BX;  \
	MOVQ           data_base+24(FP), DI;  \
	MOVQ           width+56(FP), DX;      \
	MOVQ           how+64(FP), AX;        \
	TESTQ          BX, BX;                \
	JZ             done;                  \
	VPBROADCASTQ   least+48(FP), Y2;      \
	VBROADCASTI128 (AX), Y3;              \
	ADDQ           DX, DX

#define REPEAT \
	ADDQ $32, SI;        \
	LEAQ (DI)(DX*2), DI; \
	SUBQ $4, BX;         \
	JNZ  next;           \
	VZEROUPPER

// func narrow(values []int64, data []byte, least int64, width int, how *pairShuffle)
TEXT ·narrow(SB), NOSPLIT, $0-72
	BEGIN

next:
	VMOVDQU      (SI), Y0
	VPSUBQ       Y2, Y0, Y0
	VPSHUFB      Y3, Y0, Y0
	VMOVDQU      X0, (DI)
	VEXTRACTI128 $1, Y0, (DI)(DX*1)
	REPEAT

done:
	RET

// func widen(values []int64, data []byte, least int64, width int, how *pairShuffle)
TEXT ·widen(SB), NOSPLIT, $0-72
	BEGIN

next:
	VMOVDQU     (DI), X0
	VINSERTI128 $1, (DI)(DX*1), Y0, Y0
	VPSHUFB     Y3, Y0, Y0
	VPADDQ      Y2, Y0, Y0
	VMOVDQU     Y0, (SI)
	REPEAT

done:
	RET
