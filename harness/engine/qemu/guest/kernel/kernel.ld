/* Placed as a FreeBSD kernel is: at 2 MiB, and seen from the top 2 GiB. */
ENTRY(start)
PHDRS
{
	text PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
}
SECTIONS
{
	. = 0xFFFFFFFF80200000;
	.text : { *(.text .text.*) } :text
	.rodata : { *(.rodata .rodata.*) }
	exports : { KEEP(*(exports)) }
	. = ALIGN(4096);
	.data : { *(.data .data.* run_state) } :data
	.bss : { *(.bss .bss.*) }
	/DISCARD/ : { *(.comment .note.*) }
}
