/*
 * A module is a relocatable ELF object built for the kernel code model, so it
 * and all that it imports must lie in the low 2 GiB.  Modules get fixed slots
 * there, which keeps every address the same from run to run.
 *
 * An import that we lack is bound to an unmapped page of its own.  It costs
 * nothing until it is used, and the fault then gives its name.
 */
#include "harness/subject/module.h"

#include <sys/mman.h>

#include <errno.h>
#include <gelf.h>
#include <string.h>

#include "harness/subject/alias.h"
#include "harness/util/file.h"

#define FIRST_SLOT 0x60000000U
#define SLOT_SIZE (64 * MIB)
#define SLOTS 7
#define MISSING_OFFSET (SLOT_SIZE / 2)
#define MISSING_STRIDE ((size_t)8192)
#define PAGE 4096U

enum area {
	CODE,
	CONSTANTS,
	DATA,
	PCPU,
	NOT_LOADED
};

struct loader {
	struct module *m;
	Elf *elf;
	resolve_fn *resolve;
	uintptr_t next;
	GArray *values;	    /* of uintptr_t, by symbol index */
	GPtrArray *imports; /* names by symbol index; NULL if defined */
	GError **err;
};

#define SECTION(m, i) (&g_array_index((m)->sections, struct section, i))

static bool
damaged(struct loader *l, const char *what)
{
	return (bad_input(l->err, "damaged module: %s", what));
}

static enum area
area_of(const GElf_Shdr *h, const char *name)
{
	if ((h->sh_flags & SHF_ALLOC) == 0)
		return (NOT_LOADED);
	if (strcmp(name, "set_pcpu") == 0)
		return (PCPU);
	if ((h->sh_flags & SHF_EXECINSTR) != 0)
		return (CODE);
	return ((h->sh_flags & SHF_WRITE) != 0 ? DATA : CONSTANTS);
}

static bool
reserve(struct loader *l, size_t size, size_t alignment, struct range *r)
{
	alignment = CLAMP(alignment, 1, PAGE);
	r->start = (l->next + alignment - 1) / alignment * alignment;
	r->size = size;
	l->next = r->start + size;
	return ((size < MISSING_OFFSET &&
		    l->next < l->m->whole.start + MISSING_OFFSET - PAGE) ||
	    bad_input(l->err, "larger in memory than the limit of %zu MiB",
		MISSING_OFFSET / MIB));
}

static bool
load_area(struct loader *l, enum area area, struct range *whole)
{
	const Elf_Data *data;
	struct section *s;
	GElf_Shdr h;

	if (!reserve(l, area == PCPU ? KERNEL_PCPU_SIZE : 0, PAGE, whole))
		return (false);
	for (Elf_Scn *scn = nullptr;
	    (scn = elf_nextscn(l->elf, scn)) != nullptr;) {
		s = SECTION(l->m, elf_ndxscn(scn));
		if (area_of(gelf_getshdr(scn, &h), s->name) != area)
			continue;
		if (!reserve(l, h.sh_size, h.sh_addralign, &s->range))
			return (false);
		s->is_code = area == CODE;
		if (h.sh_type == SHT_NOBITS || h.sh_size == 0)
			continue;
		data = elf_rawdata(scn, nullptr);
		if (data == nullptr || data->d_size != h.sh_size)
			return (damaged(l, "a section lies outside the file"));
		memcpy((void *)s->range.start, data->d_buf, data->d_size);
	}
	if (area == CODE &&
	    !reserve(l, l->next - whole->start + PAGE, 16, &l->m->spare_code))
		return (false);
	whole->size = l->next - whole->start;
	return (true);
}

static bool
load_sections(struct loader *l)
{
	struct module *m = l->m;
	struct range constants;
	size_t count, names;
	const char *name;
	GElf_Shdr h;

	if (elf_getshdrnum(l->elf, &count) != 0 || count == 0 ||
	    elf_getshdrstrndx(l->elf, &names) != 0)
		return (
		    damaged(l, "no section headers; is the file cut short?"));
	g_array_set_size(m->sections, count);
	for (size_t i = 0; i < count; i++) {
		if (gelf_getshdr(elf_getscn(l->elf, i), &h) == nullptr ||
		    (name = elf_strptr(l->elf, names, h.sh_name)) == nullptr)
			return (damaged(l, elf_errmsg(-1)));
		if (strcmp(name, ".text") == 0 && h.sh_type == SHT_NOBITS)
			return (bad_input(l->err,
			    "holds only debug information; pass the hwpmc.ko "
			    "beside it"));
		SECTION(m, i)->name = g_strdup(name);
	}
	return (load_area(l, CODE, &m->code) &&
	    load_area(l, CONSTANTS, &constants) &&
	    load_area(l, DATA, &m->data) && load_area(l, PCPU, &m->pcpu));
}

static uintptr_t
import(struct loader *l, const char *name)
{
	struct module *m = l->m;
	g_autofree char *alias = nullptr;
	uintptr_t address;
	struct range set;

	if (strcmp(name, "pcpu_entry_pmc_sampled") == 0)
		return (m->pcpu.start);
	if (g_str_has_prefix(name, "__start_"))
		return (module_section(m, name + strlen("__start_")).start);
	if (g_str_has_prefix(name, "__stop_")) {
		set = module_section(m, name + strlen("__stop_"));
		return (set.start + set.size);
	}
	if ((address = l->resolve(name)) != 0)
		return (address);
	alias = alias_of(name);
	if ((address = l->resolve(alias)) != 0)
		return (address);
	g_ptr_array_add(m->missing, g_strdup(name));
	return (m->whole.start + MISSING_OFFSET +
	    MIN((m->missing->len - 1) * MISSING_STRIDE, MISSING_OFFSET - 1));
}

static void
note_entry(struct module *m, uintptr_t address)
{
	if (range_has(m->code, address))
		g_array_append_val(m->entries, address);
}

static bool
load_symbols(struct loader *l, Elf_Scn *scn, const GElf_Shdr *h)
{
	Elf_Data *data = elf_getdata(scn, nullptr);
	struct module *m = l->m;
	const char *name;
	uintptr_t value;
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(data, i, &sym) != nullptr; i++) {
		if ((name = elf_strptr(l->elf, h->sh_link, sym.st_name)) ==
		    nullptr)
			return (damaged(l, "a symbol has no name"));
		value = sym.st_value;
		if (sym.st_shndx == SHN_UNDEF && i > 0) {
			value = import(l, name);
		} else if (sym.st_shndx < m->sections->len &&
		    value < SECTION(m, sym.st_shndx)->range.size + 1 &&
		    SECTION(m, sym.st_shndx)->range.start != 0) {
			value += SECTION(m, sym.st_shndx)->range.start;
			g_hash_table_insert(
			    m->symbols, g_strdup(name), (void *)value);
			note_entry(m, value);
		}
		g_array_append_val(l->values, value);
		g_ptr_array_add(l->imports,
		    sym.st_shndx == SHN_UNDEF ? (void *)g_intern_string(name) :
						nullptr);
	}
	return (true);
}

/* A place that holds this address, taken from the end of the spare room. */
static uintptr_t
table_slot(struct module *m, uintptr_t address)
{
	struct range *spare = &m->spare_code;

	spare->size -= MIN(spare->size, sizeof(address));
	memcpy((void *)(spare->start + spare->size), &address, sizeof(address));
	return (spare->start + spare->size);
}

static bool
relocate(struct loader *l, const struct section *s, const GElf_Rela *r)
{
	size_t size = sizeof(uint32_t), symbol = GELF_R_SYM(r->r_info);
	struct reference ref = { s->range.start + r->r_offset, nullptr,
		r->r_addend };
	uint64_t value;

	if (symbol >= l->values->len)
		return (damaged(l, "a relocation names no symbol"));
	value = g_array_index(l->values, uintptr_t, symbol) + r->r_addend;
	switch (GELF_R_TYPE(r->r_info)) {
	case R_X86_64_NONE:
		return (true);
	case R_X86_64_64:
		size = sizeof(uint64_t);
		[[fallthrough]];
	case R_X86_64_32:
	case R_X86_64_32S:
		note_entry(l->m, value);
		break;
	case R_X86_64_GOTPCREL:
	case R_X86_64_GOTPCRELX:
	case R_X86_64_REX_GOTPCRELX:
		value = table_slot(l->m, value - r->r_addend) + r->r_addend;
		[[fallthrough]];
	case R_X86_64_PC32:
	case R_X86_64_PLT32:
		value -= ref.address;
		break;
	default:
		return (bad_input(l->err,
		    "relocation type %u: not built as a kernel module",
		    (unsigned)GELF_R_TYPE(r->r_info)));
	}
	if (s->range.size < size || r->r_offset > s->range.size - size)
		return (damaged(l, "a relocation lies outside its section"));
	memcpy((void *)ref.address, &value, size);
	if (s->is_code && (ref.name = l->imports->pdata[symbol]) != nullptr)
		g_array_append_val(l->m->references, ref);
	return (true);
}

static bool
load_relocations(struct loader *l, Elf_Scn *scn, const GElf_Shdr *h)
{
	const struct section *target;
	Elf_Data *data;
	GElf_Rela r;

	if (h->sh_info >= l->m->sections->len ||
	    (target = SECTION(l->m, h->sh_info))->range.start == 0)
		return (true);
	if ((data = elf_getdata(scn, nullptr)) == nullptr)
		return (damaged(l, elf_errmsg(-1)));
	for (int i = 0; gelf_getrela(data, i, &r) != nullptr; i++)
		if (!relocate(l, target, &r))
			return (false);
	return (true);
}

static bool
each_section(struct loader *l, unsigned type,
    bool (*load)(struct loader *, Elf_Scn *, const GElf_Shdr *))
{
	GElf_Shdr h;

	for (Elf_Scn *scn = nullptr;
	    (scn = elf_nextscn(l->elf, scn)) != nullptr;)
		if (gelf_getshdr(scn, &h)->sh_type == type && !load(l, scn, &h))
			return (false);
	return (true);
}

static bool
check_kind(struct loader *l)
{
	GElf_Ehdr h;

	if (gelf_getehdr(l->elf, &h) == nullptr)
		return (damaged(l, "no ELF header"));
	if (h.e_machine != EM_X86_64 || h.e_ident[EI_CLASS] != ELFCLASS64)
		return (bad_input(l->err, "not built for amd64"));
	return (h.e_type == ET_REL ||
	    bad_input(l->err,
		"a linked program, library or kernel, not a module; pass "
		"hwpmc.ko"));
}

static bool
map_slot(struct loader *l)
{
	static unsigned used;
	struct range *r = &l->m->whole;

	*r = (struct range){ FIRST_SLOT + used++ % SLOTS * SLOT_SIZE,
		SLOT_SIZE };
	l->next = r->start;
	if (used > SLOTS)
		munmap((void *)r->start, r->size);
	if (mmap((void *)r->start, r->size, PROT_NONE,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		0) == MAP_FAILED ||
	    mprotect((void *)r->start, MISSING_OFFSET, PROT_READ | PROT_WRITE))
		return (our_failure(l->err, "cannot map it at %#lx: %s",
		    r->start, g_strerror(errno)));
	return (true);
}

/* The code stays writable until module_protect().  Only SLOTS modules last. */
struct module *
module_load(
    const GString *image, const char *name, resolve_fn *resolve, GError **err)
{
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(uintptr_t));
	g_autoptr(GPtrArray) imports = g_ptr_array_new();
	struct module *m = g_new0(struct module, 1);
	struct loader l = { m, .resolve = resolve, .values = values,
		.imports = imports, .err = err };
	bool ok;

	m->sections = g_array_new(FALSE, TRUE, sizeof(struct section));
	m->symbols = g_hash_table_new(g_str_hash, g_str_equal);
	m->entries = g_array_new(FALSE, FALSE, sizeof(uintptr_t));
	m->references = g_array_new(FALSE, FALSE, sizeof(struct reference));
	m->missing = g_ptr_array_new();
	elf_version(EV_CURRENT);
	l.elf = elf_memory(image->str, image->len);
	ok = check_kind(&l) && map_slot(&l) && load_sections(&l) &&
	    each_section(&l, SHT_SYMTAB, load_symbols) &&
	    each_section(&l, SHT_RELA, load_relocations);
	elf_end(l.elf);
	if (!ok)
		g_prefix_error(err, "%s: ", name);
	return (ok ? m : nullptr);
}

/* Writing to code or constants, or far past the data, then faults. */
void
module_protect(const struct module *m)
{
	uintptr_t end = (m->pcpu.start + m->pcpu.size + PAGE - 1) / PAGE * PAGE;

	mprotect(
	    (void *)m->code.start, m->data.start - m->code.start, PROT_READ);
	mprotect((void *)m->code.start, m->code.size, PROT_READ | PROT_EXEC);
	mprotect((void *)end, m->whole.start + MISSING_OFFSET - end, PROT_NONE);
}

uintptr_t
module_symbol(const struct module *m, const char *name)
{
	return ((uintptr_t)g_hash_table_lookup(m->symbols, name));
}

/* Whether its code refers to this symbol of the kernel's. */
bool
module_imports(const struct module *m, const char *name)
{
	const char *interned = g_quark_to_string(g_quark_try_string(name));

	for (unsigned i = 0; interned != nullptr && i < m->references->len; i++)
		if (g_array_index(m->references, struct reference, i).name ==
		    interned)
			return (true);
	return (false);
}

struct range
module_section(const struct module *m, const char *name)
{
	for (unsigned i = 0; i < m->sections->len; i++)
		if (strcmp(SECTION(m, i)->name, name) == 0)
			return (SECTION(m, i)->range);
	return ((struct range){});
}

const char *
module_missing_at(const struct module *m, uintptr_t address)
{
	size_t i = (address - m->whole.start - MISSING_OFFSET) / MISSING_STRIDE;

	return (i < m->missing->len ? m->missing->pdata[i] : nullptr);
}
