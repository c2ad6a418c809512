/*
 * What loader(8) does last.  The firmware enters here by the PVH protocol, in
 * 32-bit mode, with everything already in memory.  A FreeBSD kernel expects
 * long mode, the first GiB mapped at every GiB, and three words on the stack.
 */
#include "harness/engine/qemu/layout.h"

#define XEN_ELFNOTE_PHYS32_ENTRY 18

	.section .note.Xen, "a", @note
	.balign	4
	.long	4, 8, XEN_ELFNOTE_PHYS32_ENTRY
	.asciz	"Xen"
	.quad	start

	.text
	.code32
	.globl	start
start:
	cli
	mov	%cr4, %eax
	or	$0x20, %eax		/* PAE */
	mov	%eax, %cr4
	mov	$level4, %eax
	mov	%eax, %cr3
	mov	$0xC0000080, %ecx	/* EFER */
	rdmsr
	or	$0x100, %eax		/* LME */
	wrmsr
	mov	%cr0, %eax
	or	$0x80000000, %eax	/* PG */
	mov	%eax, %cr0
	lgdt	gdt
	ljmp	$8, $1f

	.code64
1:	mov	$STUB_PARAMETERS + 4, %esp
	jmp	*STUB_PARAMETERS + 16

	.balign	8
gdt:	.word	15			/* The null entry holds the pointer. */
	.long	gdt
	.word	0
	.quad	0x00209A0000000000

	.balign	4096
level4:	.rept	512
	.quad	level3 + 0x7
	.endr
level3:	.rept	512
	.quad	level2 + 0x7
	.endr
level2:	.rept	512
	.quad	(. - level2) / 8 * 0x200000 + 0x87
	.endr
