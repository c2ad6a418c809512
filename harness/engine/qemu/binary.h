/* An ELF file that goes into the guest. */
#ifndef QEMU_BINARY_H
#define QEMU_BINARY_H

#include <gelf.h>

#include "harness/util/error.h"

/* A kernel.full, with its debug information, has a few hundred MiB. */
#define MAX_BINARY ((size_t)1 << 30)

struct binary {
	const char *name;
	Elf *elf;
	Elf64_Ehdr *header;
	size_t size;
	Elf64_Sym *symbols;
	size_t nsymbols;
	size_t symbol_section;
	const Elf_Data *strings;
	GHashTable *defined; /* Elf64_Sym * by name; a global hides a local */
};

struct binary *binary_open(
    const char *name, const void *bytes, size_t size, GError **err);
struct binary *binary_read(const char *path, GError **err);
Elf64_Shdr *binary_section(const struct binary *b, size_t index);
const char *binary_name_of(const struct binary *b, const Elf64_Sym *sym);
const Elf64_Sym *binary_find(const struct binary *b, const char *name);
bool binary_value(
    const struct binary *b, const char *name, void *value, size_t size);

/* The linker defines these itself. */
static inline bool
is_set_bound(const char *name)
{
	return (g_str_has_prefix(name, "__start_") ||
	    g_str_has_prefix(name, "__stop_"));
}

#endif
