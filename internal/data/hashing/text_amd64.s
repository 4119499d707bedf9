#include "go_asm.h"
#include "textflag.h"

// The 16 bytes that begin n before the zeros are a mask of n bytes.
DATA textMask<>+0(SB)/8, $-1
DATA textMask<>+8(SB)/8, $-1
DATA textMask<>+16(SB)/8, $0
DATA textMask<>+24(SB)/8, $0
GLOBL textMask<>(SB), RODATA|NOPTR, $32

// func addShortTexts(hashes []uint64, spans []vector.Span, bytes []byte, nulls []bool, i int) int
TEXT ·addShortTexts(SB), NOSPLIT, $0-112
	MOVQ hashes_base+0(FP), DI
	MOVQ spans_base+24(FP), SI
	MOVQ bytes_base+48(FP), R8
	MOVQ bytes_cap+64(FP), R9
	MOVQ nulls_base+72(FP), R10
	MOVQ i+96(FP), BX
	SUBQ $16, R9
	LEAQ textMask<>+16(SB), R11
	MOVQ $const_spreadA, R12
	MOVQ $const_spreadB, R13
	JMP  test

next:
	MOVQ (SI)(BX*8), AX
	MOVL AX, CX
	SHRQ $const_lengthBits, AX
	ANDL $const_longestText, CX
	CMPL CX, $16
	JA   done
	CMPQ AX, R9
	JG   done
	NEGQ CX
	MOVQ 8(R8)(AX*1), DX
	MOVQ (R8)(AX*1), AX
	ANDQ (R11)(CX*1), AX
	ANDQ 8(R11)(CX*1), DX
	XORQ R12, DX
	SUBQ CX, DX
	SUBQ CX, DX
	CMPQ BX, nulls_len+80(FP)
	JGE  mix
	MOVQ $const_nullWord, CX
	CMPB (R10)(BX*1), $0
	CMOVQNE CX, AX
	CMOVQNE R12, DX

mix:
	XORQ  (DI)(BX*8), AX
	MULQ  DX
	XORQ  DX, AX
	IMULQ R13, AX
	MOVQ  AX, (DI)(BX*8)
	INCQ  BX

test:
	CMPQ BX, hashes_len+8(FP)
	JL   next

done:
	MOVQ BX, ret+104(FP)
	RET

// func sameShortTexts(numbers []int32, spans []vector.Span, bytes []byte, keys []vector.Span, keyBytes []byte, i int) int
TEXT ·sameShortTexts(SB), NOSPLIT, $0-136
	MOVQ numbers_base+0(FP), DI
	MOVQ spans_base+24(FP), SI
	MOVQ bytes_base+48(FP), R8
	MOVQ bytes_cap+64(FP), R9
	MOVQ keys_base+72(FP), R10
	MOVQ keyBytes_base+96(FP), R11
	MOVQ keyBytes_cap+112(FP), R12
	MOVQ i+120(FP), BX
	SUBQ $32, R9
	SUBQ $32, R12
	JMP  test

next:
	MOVLQSX (DI)(BX*4), DX
	TESTQ   DX, DX
	JS      same
	MOVQ    (SI)(BX*8), AX
	MOVQ    (R10)(DX*8), DX
	MOVL    AX, CX
	MOVL    DX, R13
	SHRQ    $const_lengthBits, AX
	SHRQ    $const_lengthBits, DX
	ANDL    $const_longestText, CX
	ANDL    $const_longestText, R13
	CMPL    CX, R13
	JNE     done
	CMPQ    AX, R9
	JG      done
	CMPQ    DX, R12
	JG      done

	// The bits above the 32 that were compared count as differences.
	VMOVDQU   (R8)(AX*1), Y0
	VPCMPEQB  (R11)(DX*1), Y0, Y0
	VPMOVMSKB Y0, AX
	NOTQ      AX
	TZCNTQ    AX, AX
	CMPL      AX, CX
	JB        done

same:
	INCQ BX

test:
	CMPQ BX, numbers_len+8(FP)
	JL   next

done:
	VZEROUPPER
	MOVQ BX, ret+128(FP)
	RET
