#include "textflag.h"

// func skipText(line []byte, at int) (stop int, slashed bool)
TEXT ·skipText(SB), NOSPLIT, $0-41
	MOVQ line_base+0(FP), SI
	MOVQ line_len+8(FP), DI
	MOVQ at+24(FP), AX
	SUBQ $16, DI                   // the last place at which sixteen bytes are left

	MOVOU quotes<>(SB), X0
	MOVOU slashes<>(SB), X1
	PXOR  X5, X5                   // marks every backslash that was seen

loop:
	CMPQ     AX, DI
	JGT      done
	MOVOU    (SI)(AX*1), X2
	MOVOU    -1(SI)(AX*1), X3
	MOVOU    -2(SI)(AX*1), X4
	PCMPEQB  X0, X2                // the quotes
	PCMPEQB  X1, X3                // the bytes after a backslash
	PCMPEQB  X1, X4                // those that are two after one
	POR      X3, X5
	PANDN    X3, X4                // those after exactly one
	PANDN    X2, X4                // the quotes that are not among them
	PMOVMSKB X4, BX
	ADDQ     $16, AX
	TESTL    BX, BX
	JZ       loop
	BSFL     BX, BX
	LEAQ     -16(AX)(BX*1), AX

done:
	MOVQ     AX, stop+32(FP)
	PMOVMSKB X5, BX
	TESTL    BX, BX
	SETNE    slashed+40(FP)
	RET

DATA  quotes<>+0(SB)/8, $0x2222222222222222
DATA  quotes<>+8(SB)/8, $0x2222222222222222
GLOBL quotes<>(SB), RODATA|NOPTR, $16

DATA  slashes<>+0(SB)/8, $0x5c5c5c5c5c5c5c5c
DATA  slashes<>+8(SB)/8, $0x5c5c5c5c5c5c5c5c
GLOBL slashes<>(SB), RODATA|NOPTR, $16
