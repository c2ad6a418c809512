/* What runs in the guest, built into the program.  See mk/boot.mk. */
	.macro	part name, file
	.globl	\name, \name\()_end
	.balign	16
\name:	.incbin	"\file"
\name\()_end:
	.endm

	.section .rodata
	part	guest_stub, stub.elf
	part	guest_kernel, kernel.elf
	part	guest_probe, probe.ko
	part	guest_root, root.iso

	.section .note.GNU-stack, "", @progbits
