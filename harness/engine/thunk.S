/*
 * What a rewritten site calls.  The module expects every register and flag to
 * survive, apart from the instruction's results; see struct site_registers.
 * Kernel code has no red zone and no vector state.
 */
	.text

	.macro	THUNK kind
	.balign	64
	pushq	%rbp
	movq	%rsp, %rbp
	pushq	%rax
	lahf			/* POPF is slow, and only these flags change. */
	seto	%al
	pushq	%rax
	pushq	%rcx
	pushq	%rdx
	pushq	%rbx
	pushq	%rsi
	pushq	%rdi
	movl	$\kind, %edi
	jmp	site
	.endm

	/* One for each enum site_kind that is served, 64 bytes apart. */
	.balign	64
	.globl	site_thunks
site_thunks:
	.irp	kind, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	THUNK	\kind
	.endr

site:
	pushq	%r8
	pushq	%r9
	pushq	%r10
	pushq	%r11
	movq	%rsp, %rsi
	andq	$-16, %rsp
	call	machine_site
	leaq	-88(%rbp), %rsp
	popq	%r11
	popq	%r10
	popq	%r9
	popq	%r8
	popq	%rdi
	popq	%rsi
	popq	%rbx
	popq	%rdx
	popq	%rcx
	popq	%rax
	addb	$127, %al	/* Overflows if OF was set. */
	sahf
	popq	%rax
	popq	%rbp
	ret

/*
 * jump_fcontext() leaves by an indirect jump.  Reached by a call, it would put
 * the processor's return predictions out of step for each frame above it.
 */
	.globl	fiber_jump
fiber_jump:
	pushq	$1f
	jmp	jump_fcontext
1:	ret

	.section .note.GNU-stack, "", @progbits
