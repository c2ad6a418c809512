/*
 * A kernel's own hwpmc, as a subject.  A subject's addresses have 32 bits, so
 * the kernel's text is mapped here at the low halves of its own.
 */
#include <sys/mman.h>

#include <errno.h>

#include "harness/engine/qemu/qemu.h"

static bool
map_text(const struct binary *b, const Elf64_Shdr *h, GError **err)
{
	uintptr_t start = (uint32_t)h->sh_addr;
	size_t before = start % BSD_PAGE_SIZE;
	char *pages = mmap((void *)(start - before), before + h->sh_size,
	    PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (pages == MAP_FAILED)
		return (our_failure(err, "cannot map %s at %#lx: %s", b->name,
		    start, g_strerror(errno)));
	memcpy(pages + before, elf_rawfile(b->elf, nullptr) + h->sh_offset,
	    h->sh_size);
	return (true);
}

static struct module *
module_of(const struct binary *b, const Elf64_Sym *function, GError **err)
{
	static const char *const wanted[] = { "pmc_sample_start",
		"pmc_sample_stop", "pmclog_configure_log" };
	const Elf64_Sym *sym;
	struct module *m = g_new0(struct module, 1);
	struct section s = { "" };
	const Elf64_Shdr *h;

	m->sections = g_array_new(FALSE, FALSE, sizeof(struct section));
	m->symbols = g_hash_table_new(g_str_hash, g_str_equal);
	m->entries = g_array_new(FALSE, FALSE, sizeof(uintptr_t));
	m->references = g_array_new(FALSE, FALSE, sizeof(struct reference));
	m->missing = g_ptr_array_new();
	for (size_t i = 0; i < b->header->e_shnum; i++) {
		h = binary_section(b, i);
		s.range = (struct range){ (uint32_t)h->sh_addr,
			h->sh_addr != 0 ? h->sh_size : 0 };
		s.is_code = i == function->st_shndx &&
		    h->sh_type == SHT_PROGBITS;
		if (s.is_code && !map_text(b, h, err))
			return (nullptr);
		m->code = s.is_code ? s.range : m->code;
		g_array_append_val(m->sections, s);
	}
	for (size_t i = 0; i < nitems(wanted); i++)
		if ((sym = binary_find(b, wanted[i])) != nullptr)
			g_hash_table_insert(m->symbols, (void *)wanted[i],
			    (void *)(uintptr_t)(uint32_t)sym->st_value);
	return (m);
}

static int
compare_sections(const void *a, const void *b)
{
	const struct section *x = a, *y = b;

	return ((x->range.start > y->range.start) -
	    (x->range.start < y->range.start));
}

/* Only the code from hwpmc's own source files talks to the model. */
static GArray *
scan_driver(const struct subject *s)
{
	struct module part = *s->module;
	struct section piece = { .is_code = true };
	Dwarf_Addr base, end, start;
	Dwarf_Die *unit;
	const char *name;

	part.sections = g_array_new(FALSE, FALSE, sizeof(struct section));
	for (unsigned i = 0; i < s->debug->units->len; i++) {
		unit = &g_array_index(s->debug->units, Dwarf_Die, i);
		if ((name = dwarf_diename(unit)) == nullptr ||
		    strstr(name, "dev/hwpmc/") == nullptr)
			continue;
		for (ptrdiff_t at = 0;
		    (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
			piece.range = (struct range){ (uint32_t)start,
				end - start };
			if (range_has(part.code, (uint32_t)start) &&
			    range_has(part.code, (uint32_t)(end - 1)))
				g_array_append_val(part.sections, piece);
		}
	}
	g_array_sort(part.sections, compare_sections);
	return (sites_scan(&part));
}

struct subject *
resident_subject(const struct binary *kernel, GError **err)
{
	const Elf64_Sym *function = binary_find(
	    kernel, "pmc_process_interrupt");
	struct subject *s = g_new(struct subject, 1);

	*s = (struct subject){ SUBJECT_MODULE, kernel->name,
		g_strdup(kernel->name), .kernel_path = kernel->name };
	if (function == nullptr) {
		(void)bad_input(err,
		    "%s has no hwpmc compiled in; pass its hwpmc.ko as well",
		    kernel->name);
		return (nullptr);
	}
	if ((s->module = module_of(kernel, function, err)) == nullptr ||
	    !subject_describe(s, err))
		return (nullptr);
	if ((s->code = scan_driver(s))->len > 0)
		return (s);
	(void)bad_input(err,
	    "%s: its debug information does not cover sys/dev/hwpmc",
	    kernel->name);
	return (nullptr);
}
