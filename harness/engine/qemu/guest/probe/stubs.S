/*
 * The gates of the sites.  Each stacks a struct site_registers, whose last two
 * words are a frame that leads back to the driver.
 */
#include "harness/engine/qemu/layout.h"

	.text
	.globl	site_stubs
	.type	site_stubs, @function
	.balign	16
site_stubs:
	kind = 0
	.rept	SITE_GATES
	push	%rbp
	mov	%rsp, %rbp
	push	%rax
	push	$kind
	jmp	1f
	.balign	16
	kind = kind + 1
	.endr

1:	.irp	register, rcx, rdx, rbx, rsi, rdi, r8, r9, r10, r11
	push	%\register
	.endr
	mov	%rsp, %rdi
	call	gate_serve

	/*
	 * IRET would let NMIs in, in the middle of the driver's handler.  So
	 * move the flags and the address to the interrupted stack, over the
	 * last two words of the processor's frame, and return from there.
	 */
	mov	32(%rbp), %rax
	sub	$16, %rax
	mov	24(%rbp), %rcx
	mov	%rcx, (%rax)
	mov	8(%rbp), %rcx
	mov	%rcx, 8(%rax)
	mov	%rax, 8(%rbp)
	.irp	register, r11, r10, r9, r8, rdi, rsi, rbx, rdx, rcx, rax, rax, rbp
	pop	%\register
	.endr
	mov	(%rsp), %rsp
	popfq
	ret
	.size	site_stubs, . - site_stubs
