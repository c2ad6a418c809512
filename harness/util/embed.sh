#!/bin/sh
# Print assembly for builtin_files[] (harness/util/file.h) from the files named.
set -eu

printf '\t.section .note.GNU-stack,"",@progbits\n'
printf '\t.section .data.rel.ro,"aw"\n\t.balign 8\n'
printf '\t.globl builtin_files\nbuiltin_files:\n'
for file in "$@"; do
	printf '\t.quad 1f, 2f\n\t.pushsection .rodata\n'
	printf '1:\t.asciz "%s"\n2:\t.incbin "%s"\n\t.byte 0\n' "$file" "$file"
	printf '\t.popsection\n'
done
printf '\t.quad 0, 0\n'
