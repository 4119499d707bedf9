#include "textflag.h"

// func matchBlock(block *[64]byte, c byte) (found uint64)
TEXT ·matchBlock(SB), NOSPLIT, $0-24
	MOVQ         block+0(FP), SI
	MOVBLZX      c+8(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	VPCMPEQB     (SI), Y0, Y1
	VPCMPEQB     32(SI), Y0, Y0
	VPMOVMSKB    Y1, AX
	VPMOVMSKB    Y0, DX
	SHLQ         $32, DX
	ORQ          DX, AX
	MOVQ         AX, found+16(FP)
	VZEROUPPER
	RET
