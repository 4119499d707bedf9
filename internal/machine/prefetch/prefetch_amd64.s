#include "textflag.h"

// func byIndex(base unsafe.Pointer, size uintptr, indexes []int32)
TEXT ·byIndex(SB), NOSPLIT, $0-40
	MOVQ base+0(FP), DI
	MOVQ size+8(FP), DX
	MOVQ indexes_base+16(FP), SI
	MOVQ indexes_len+24(FP), BX
	TESTQ BX, BX
	JZ   done

next:
	MOVLQSX    (SI), AX
	IMULQ      DX, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $4, SI
	DECQ       BX
	JNZ        next

done:
	RET

// func byShift(base unsafe.Pointer, size uintptr, words *uint64, count int, shift uint)
TEXT ·byShift(SB), NOSPLIT, $0-40
	MOVQ base+0(FP), DI
	MOVQ size+8(FP), DX
	MOVQ words+16(FP), SI
	MOVQ count+24(FP), BX
	MOVQ shift+32(FP), CX

next:
	MOVQ       (SI), AX
	SHRQ       CX, AX
	IMULQ      DX, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $8, SI
	DECQ       BX
	JNZ        next
	RET

// func textsByShift(base *byte, words *uint64, count int, shift uint)
TEXT ·textsByShift(SB), NOSPLIT, $0-32
	MOVQ base+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ count+16(FP), BX
	MOVQ shift+24(FP), CX

next:
	MOVQ       (SI), AX
	SHRQ       CX, AX
	PREFETCHT0 (DI)(AX*1)
	PREFETCHT0 31(DI)(AX*1)
	ADDQ       $8, SI
	DECQ       BX
	JNZ        next
	RET
