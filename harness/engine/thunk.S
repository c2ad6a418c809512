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
	pushfq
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
	.irp	kind, 0, 1, 2, 3, 4, 5, 6, 7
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
	popfq
	popq	%rbp
	ret

	.section .note.GNU-stack, "", @progbits
