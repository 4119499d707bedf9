#include "textflag.h"

// func unpack32(dst []int32, data []byte, width int, how *unpacking)
TEXT ·unpack32(SB), NOSPLIT, $0-64
	MOVQ    dst_base+0(FP), DI
	MOVQ    dst_len+8(FP), BX
	MOVQ    data_base+24(FP), SI
	MOVQ    width+48(FP), CX
	MOVQ    how+56(FP), AX
	TESTQ   BX, BX
	JZ      done
	MOVQ    CX, DX
	SHRQ    $1, DX
	VMOVDQU (AX), Y1
	VMOVDQU 32(AX), Y2
	VMOVDQU 64(AX), Y3

next:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(DX*1), Y0, Y0
	VPSHUFB     Y1, Y0, Y0
	VPSRLVD     Y2, Y0, Y0
	VPAND       Y3, Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        CX, SI
	ADDQ        $32, DI
	SUBQ        $8, BX
	JNZ         next
	VZEROUPPER

done:
	RET

// func greatest(codes []int32) (most uint32)
TEXT ·greatest(SB), NOSPLIT, $0-28
	MOVQ  codes_base+0(FP), SI
	MOVQ  codes_len+8(FP), BX
	XORL  AX, AX
	TESTQ BX, BX
	JZ    done
	VPXOR Y0, Y0, Y0

next:
	VPMAXUD      (SI), Y0, Y0
	ADDQ         $32, SI
	SUBQ         $8, BX
	JNZ          next
	VEXTRACTI128 $1, Y0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPMAXUD      X1, X0, X0
	VMOVD        X0, AX
	VZEROUPPER

done:
	MOVL AX, most+24(FP)
	RET
