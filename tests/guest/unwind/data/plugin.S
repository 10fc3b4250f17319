/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A library whose entry spins, one call down, for as many rounds as it is given.
 * Builds differ in NAME and FRAME, but their code lies at the same offsets, so
 * that one's table or symbols would mislead about the other.
 */
#define JOIN(a, b)  a##b
#define NAMED(a, b) JOIN(a, b)
#define WORK	    NAMED(NAME, _work)
#define SPIN	    NAMED(NAME, _spin)

	.text
	.globl entry
	.type WORK, @function
entry:
WORK:	.cfi_startproc
	sub $FRAME, %rsp
	.cfi_adjust_cfa_offset FRAME
	call SPIN
	add $FRAME, %rsp
	.cfi_adjust_cfa_offset -FRAME
	ret
	.cfi_endproc
	.size WORK, . - WORK

	.type SPIN, @function
SPIN:	.cfi_startproc
1:	dec %rdi
	jnz 1b
	ret
	.cfi_endproc
	.size SPIN, . - SPIN

/* MORE_ROWS adds CFI, to make the table large or worth caching. */
#ifdef MORE_ROWS
	.cfi_startproc
	.rept MORE_ROWS / 2
	push %rax
	.cfi_adjust_cfa_offset 8
	pop %rax
	.cfi_adjust_cfa_offset -8
	.endr
	ret
	.cfi_endproc
#endif
	.section .note.GNU-stack, "", @progbits
