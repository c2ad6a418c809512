/* Linking the preloaded driver where it lies, as FreeBSD's kernel would. */
#include <elf.h>

#include "harness/engine/qemu/guest/kernel/standin.h"

#define MISSING_STRIDE 8192
#define MAX_PCPU_SET 4096

static const Elf64_Ehdr *header;
static Elf64_Shdr *sections;
static Elf64_Sym *symbols;
static const char *names;
static size_t nsymbols;

/* The template of each CPU's variables: the kernel's, then the driver's. */
static char pcpu_set[KERNEL_PCPU_SIZE + MAX_PCPU_SET]
    __attribute__((aligned(KERNEL_PCPU_SIZE)));

static void
read_metadata(const uint32_t *record)
{
	for (; record[0] != 0; record += 2 + wire_align(record[1]) / 4) {
		if (record[0] == MODINFO_ELFHDR)
			header = (const void *)&record[2];
		else if (record[0] == MODINFO_SHDR)
			sections = (void *)&record[2];
	}
}

static Elf64_Shdr *
section_named(const char *name)
{
	const char *table = (char *)sections[header->e_shstrndx].sh_addr;

	for (Elf64_Shdr *s = sections; s < sections + header->e_shnum; s++)
		if (strcmp(table + s->sh_name, name) == 0)
			return (s);
	return (sections); /* The first is empty. */
}

struct range
module_section(const struct module *m, const char *name)
{
	const Elf64_Shdr *s = section_named(name);

	return ((struct range){ s->sh_addr, s->sh_size });
}

const char *
module_missing_at(const struct module *m, uintptr_t address)
{
	size_t i = (address - NOWHERE) / MISSING_STRIDE;

	return (i < nsymbols ? names + symbols[i].st_name : nullptr);
}

/* The host has bound the rest.  An import that we lack costs nothing until it
 * is used. */
static uintptr_t
import(const char *name, size_t index)
{
	const Elf64_Shdr *set;

	if (strcmp(name, "pcpu_entry_pmc_sampled") == 0)
		return ((uintptr_t)pcpu_set);
	if (g_str_has_prefix(name, "__start_"))
		return (section_named(name + strlen("__start_"))->sh_addr);
	if (g_str_has_prefix(name, "__stop_")) {
		set = section_named(name + strlen("__stop_"));
		return (set->sh_addr + set->sh_size);
	}
	return (NOWHERE + index * MISSING_STRIDE);
}

static void
relocate(const Elf64_Shdr *target, const Elf64_Rela *r)
{
	const Elf64_Sym *sym = &symbols[ELF64_R_SYM(r->r_info)];
	uint64_t value = sym->st_value + r->r_addend;
	uintptr_t place = target->sh_addr + r->r_offset;

	switch (ELF64_R_TYPE(r->r_info)) {
	case R_X86_64_NONE:
		break;
	case R_X86_64_64:
		*(uint64_t *)place = value;
		break;
	case R_X86_64_GOTPCREL:
	case R_X86_64_GOTPCRELX:
	case R_X86_64_REX_GOTPCRELX: /* The symbol table serves as the GOT. */
		value = (uintptr_t)&sym->st_value + r->r_addend;
		[[fallthrough]];
	case R_X86_64_PC32:
	case R_X86_64_PLT32:
		value -= place;
		[[fallthrough]];
	case R_X86_64_32S:
		*(uint32_t *)place = (uint32_t)value;
		break;
	default:
		run_cannot("the stand-in guest lacks relocation type %lu",
		    ELF64_R_TYPE(r->r_info));
	}
}

static void
move_pcpu_set(Elf64_Shdr *s)
{
	if (s->sh_size > MAX_PCPU_SET)
		run_cannot("more than %d bytes for each CPU", MAX_PCPU_SET);
	handover->play.subject->module->pcpu = (struct range){
		(uintptr_t)pcpu_set, KERNEL_PCPU_SIZE + s->sh_size
	};
	if (s->sh_addr != 0)
		s->sh_addr = (uintptr_t)memcpy(pcpu_set + KERNEL_PCPU_SIZE,
		    (void *)s->sh_addr, s->sh_size);
}

static void
bind_symbols(const Elf64_Shdr *table)
{
	Elf64_Sym *sym;

	symbols = (Elf64_Sym *)table->sh_addr;
	nsymbols = table->sh_size / sizeof(*symbols);
	names = (char *)sections[table->sh_link].sh_addr;
	for (size_t i = 1; i < nsymbols; i++) {
		sym = &symbols[i];
		if (sym->st_shndx == SHN_UNDEF) /* NOLINT: it is loaded. */
			sym->st_value = import(names + sym->st_name, i);
		else if (sym->st_shndx < header->e_shnum)
			sym->st_value += sections[sym->st_shndx].sh_addr;
	}
}

void
link_driver(const uint32_t *metadata)
{
	const Elf64_Rela *r;
	Elf64_Shdr *s;

	read_metadata(metadata);
	for (s = sections; s < sections + header->e_shnum; s++)
		s->sh_addr += s->sh_addr != 0 ? KERNBASE : 0;
	move_pcpu_set(section_named("set_pcpu"));
	bind_symbols(section_named(".symtab"));
	for (s = sections; s < sections + header->e_shnum; s++) {
		if (s->sh_type != SHT_RELA || s->sh_addr == 0)
			continue;
		r = (const Elf64_Rela *)s->sh_addr;
		for (size_t i = 0; i < s->sh_size / sizeof(*r); i++)
			relocate(&sections[s->sh_info], &r[i]);
	}
}
