/* SPDX-License-Identifier: BSD-2-Clause */
/* This CFI would cost gigabytes if the compiler allocated all that it asks for. */
	.text
	.globl entry
entry:

	.balign 16
far_register:
	.cfi_startproc
	.cfi_offset 30000000, -16
	.cfi_register 2000000000, 3
	ret
	.cfi_endproc

	.balign 16
many_states:
	.cfi_startproc
	.cfi_offset 1000, -16
	nop
	.rept 100000
	.cfi_remember_state
	.endr
	ret
	.cfi_endproc

	.balign 16
sound:
	.cfi_startproc
	ret
	.cfi_endproc
	.section .note.GNU-stack, "", @progbits
