/*
 * The root file system, as ISO 9660 (ECMA-119): an empty /dev, and an /init
 * that does what the probe tells it.  This file is assembled to a flat image.
 */
#include "harness/engine/qemu/guest/freebsd/user.h"

#define SECTOR 2048
#define ROOT 18
#define DEV 19
#define INIT 20
#define SECTORS 64 /* mounting looks for more descriptors */

#define SYS_exit 1
#define SYS_open 5
#define SYS_wait4 7
#define SYS_getpid 20 /* the probe takes its place */
#define SYS_rfork 251
#define RFFDG_RFPROC_RFMEM 0x34

	.macro	both16 value
	.byte	\value & 0xFF, \value >> 8, \value >> 8, \value & 0xFF
	.endm

	.macro	both32 value
	.long	\value
	.byte	0, \value >> 16, (\value >> 8) & 0xFF, \value & 0xFF
	.endm

	.macro	entry sector, flags, name
1:	.byte	3f - 1b, 0
	both32	\sector
	both32	SECTOR
	.byte	100, 1, 1, 0, 0, 0, 0, \flags, 0, 0
	both16	1
	.byte	2f - 4f
4:	.ascii	"\name"
2:	.balign	2, 0
3:
	.endm

	.macro	call_kernel number
	mov	$\number, %eax
	syscall
	.endm

	.text
	.org	16 * SECTOR
	.ascii	"\1CD001\1"
	.org	16 * SECTOR + 80
	both32	SECTORS
	.org	16 * SECTOR + 120
	both16	1
	both16	1
	both16	SECTOR
	.org	16 * SECTOR + 156
	entry	ROOT, 2, "\0"
	.org	17 * SECTOR
	.ascii	"\377CD001\1"

	.org	ROOT * SECTOR
	entry	ROOT, 2, "\0"
	entry	ROOT, 2, "\1"
	entry	DEV, 2, "DEV"
	entry	INIT, 0, "INIT"
	.org	DEV * SECTOR
	entry	DEV, 2, "\0"
	entry	ROOT, 2, "\1"

	.org	INIT * SECTOR
elf:	.ascii	"\177ELF\2\1\1\11\0\0\0\0\0\0\0\0"
	.word	2, 62
	.long	1
	.quad	USER_TEXT + (start - elf), segments - elf, 0
	.long	0
	.word	64, 56, 2, 0, 0, 0
segments:
	.long	1, 5
	.quad	0, USER_TEXT, 0, SECTOR, SECTOR, 4096
	.long	1, 6
	.quad	0, USER_SLOTS, 0, 0, USER_END - USER_SLOTS, 4096

	/* Descriptor 3 is pmcstat's log.  No stack is used: forks share it. */
start:	mov	$4, %ebx
1:	lea	null(%rip), %rdi
	mov	$2, %esi
	call_kernel SYS_open
	dec	%ebx
	jnz	1b
	mov	$USER_SLOTS, %ebp

obey:	call_kernel SYS_getpid
	cmp	$ORDER_SPIN, %eax
	je	spin
	cmp	$ORDER_WAIT, %eax
	je	wait
	cmp	$ORDER_FORK, %eax
	je	fork
	xor	%edi, %edi
	call_kernel SYS_exit

fork:	add	$USER_SLOT_SIZE, %ebp
	mov	$RFFDG_RFPROC_RFMEM, %edi
	call_kernel SYS_rfork
	jmp	obey

wait:	mov	$-1, %edi
	xor	%esi, %esi
	xor	%edx, %edx
	xor	%r10d, %r10d
	call_kernel SYS_wait4
	jmp	obey

	/* PAUSE gives the other CPUs their turn, and is slow in QEMU. */
spin:	mov	$1000, %ecx
1:	dec	%ecx
	jnz	1b
	pause
	rdtsc
	shl	$32, %rdx
	or	%rdx, %rax
	cmp	(%rbp), %rax
	jb	spin
	jmp	obey

null:	.asciz	"/dev/null"
	.org	SECTORS * SECTOR
