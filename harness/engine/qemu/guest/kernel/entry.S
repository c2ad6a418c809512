/* The stand-in guest's ways in: boot, the other CPUs, traps and threads. */
#include "harness/engine/qemu/layout.h"

#define BOOT_STACK_SIZE 8192
#define USER_CODE 0x1B
#define USER_DATA 0x23
#define FLAG_IF 0x200
#define TRAMPOLINE 0x8000
#define LOW(label) (TRAMPOLINE + label - trampoline)

	.macro	function name
	.globl	\name
	.type	\name, @function
\name:
	.endm

	.text
function start
	mov	4(%rsp), %edi
	mov	8(%rsp), %esi
	mov	%cr3, %rax
	mov	%eax, stub_tables
	mov	$boot_stacks + BOOT_STACK_SIZE, %rsp
	xor	%ebp, %ebp
	call	guest_main

function start_other
	mov	$1, %eax
	cpuid
	shr	$24, %ebx		/* the APIC id */
	mov	%ebx, %edi
	imul	$BOOT_STACK_SIZE, %ebx
	lea	boot_stacks + BOOT_STACK_SIZE(%rbx), %rsp
	xor	%ebp, %ebp
	call	other_main

	/* One stub for each vector up to WAKE_VECTOR, 16 bytes apart. */
	.balign	16
function trap_stubs
	vector = 0
	.rept	33
	.if	((1 << vector) & 0x227D00) == 0
	push	$0			/* It has no error code. */
	.endif
	push	$vector
	jmp	1f
	.balign	16
	vector = vector + 1
	.endr

	/* Build a struct trap, with a frame that leads to the interrupted code. */
1:	push	16(%rsp)
	incq	(%rsp)
	push	%rbp
	mov	%rsp, %rbp
	.irp	register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	push	%\register
	.endr
	mov	%rbp, %rdi
	call	trap
	.irp	register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp
	pop	%\register
	.endr
	add	$24, %rsp
	cmpb	$USER_CODE, 8(%rsp)
	je	2f
	iretq

	/* user_run(pc, &stack) returns after the next interrupt. */
function user_run
	push	%rbp
	mov	%rsp, %rbp
	and	$-16, %rsp
	push	%rbp
	push	%rbp
	mov	%rsp, (%rsi)
	xor	%ebp, %ebp
	push	$USER_DATA
	push	$0
	push	$FLAG_IF
	push	$USER_CODE
	push	%rdi
	iretq
2:	mov	40(%rsp), %rsp
	pop	%rbp
	ret

	/* stack_switch(&from, to) */
function stack_switch
	.irp	register, rbp, rbx, r12, r13, r14, r15
	push	%\register
	.endr
	mov	%rsp, (%rdi)
	mov	%rsi, %rsp
	.irp	register, r15, r14, r13, r12, rbx, rbp
	pop	%\register
	.endr
	ret

	/* All that a user process does.  PAUSE is slow in QEMU. */
	.section .rodata
	.globl	user_program, user_program_end
user_program:
	mov	$1000, %ecx
1:	dec	%ecx
	jnz	1b
	pause
	jmp	user_program
user_program_end:

	/* Copied to TRAMPOLINE.  It goes straight from real mode to long. */
	.data
	.globl	trampoline, trampoline_end
	.code16
trampoline:
	mov	$0x20, %eax		/* PAE */
	mov	%eax, %cr4
	mov	LOW(stub_tables), %eax
	mov	%eax, %cr3
	mov	$0xC0000080, %ecx	/* EFER */
	rdmsr
	or	$0x100, %eax		/* LME */
	wrmsr
	mov	$0x80000011, %eax	/* PG and PE */
	mov	%eax, %cr0
	lgdtl	LOW(1f)
	ljmpl	$8, $LOW(2f)
	.code64
2:	mov	$start_other, %rax
	jmp	*%rax
1:	.word	15
	.long	LOW(1b)
	.word	0
	.quad	0x00209A0000000000
stub_tables:
	.long	0
trampoline_end:

	.bss
	.balign	16
boot_stacks:
	.skip	GUEST_MAX_CPUS * BOOT_STACK_SIZE
