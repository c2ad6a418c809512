/* One relocatable object, with a section for each kind of content. */
SECTIONS
{
	.text : { *(.text .text.*) }
	.rodata : { *(.rodata .rodata.*) }
	.data : { *(.data .data.* run_state) }
	.bss : { *(.bss .bss.*) }
	exports : { KEEP(*(exports)) }
	set_sysinit_set : { KEEP(*(set_sysinit_set)) }
	/DISCARD/ : { *(.comment .note.*) }
}
