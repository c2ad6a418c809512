/*
 * libdwfl relocates the DWARF to addresses of its own choosing.  They
 * are translated to ours section by section.
 */
#include "harness/subject/debug.h"

#include <dwarf.h>
#include <string.h>

static Dwarf_Word
number_of(Dwarf_Die *die, int attribute)
{
	Dwarf_Attribute a;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, attribute, &a), &value);
	return (value);
}

static void
index_structure(struct debug *d, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	if (name != nullptr && !dwarf_hasattr(die, DW_AT_declaration) &&
	    !g_hash_table_contains(d->structures, name))
		g_hash_table_insert(
		    d->structures, (void *)name, g_memdup2(die, sizeof(*die)));
}

/* Only hwpmc's are wanted, and each only once. */
static void
index_enumeration(struct debug *d, Dwarf_Die *type)
{
	const char *name = dwarf_diename(type);
	Dwarf_Die die;

	if (name == nullptr || !g_str_has_prefix(name, "pmc_") ||
	    !g_hash_table_insert(d->enumerators, (void *)name, nullptr))
		return;
	for (int end = dwarf_child(type, &die); end == 0;
	    end = dwarf_siblingof(&die, &die))
		if ((name = dwarf_diename(&die)) != nullptr)
			g_hash_table_insert(d->enumerators, (void *)name,
			    (void *)number_of(&die, DW_AT_const_value));
}

static void
index_unit(struct debug *d, Dwarf_Die *unit)
{
	Dwarf_Die die;

	g_array_append_val(d->units, *unit);
	for (int end = dwarf_child(unit, &die); end == 0;
	    end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_structure_type)
			index_structure(d, &die);
		else if (dwarf_tag(&die) == DW_TAG_enumeration_type)
			index_enumeration(d, &die);
	}
}

struct debug *
debug_open(const struct module *m, const GString *image, const char *path,
    GError **err)
{
	g_autofree struct debug *d = g_new0(struct debug, 1);
	Dwarf_Die *unit = nullptr;

	d->module = m;
	if (!debug_file_open(d, image, path, err))
		return (nullptr);
	d->units = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
	d->structures = g_hash_table_new(g_str_hash, g_str_equal);
	d->enumerators = g_hash_table_new(g_str_hash, g_str_equal);
	while ((unit = dwfl_module_nextcu(d->file, unit, &d->bias)) != nullptr)
		index_unit(d, unit);
	return (g_steal_pointer(&d));
}

/* Replace *type by its member's type, and add the member's offset. */
static bool
enter_member(Dwarf_Die *type, const char *name, uint32_t *offset, int depth)
{
	Dwarf_Die inner, member;
	Dwarf_Attribute a;
	const char *found;

	for (int end = dwarf_child(type, &member); end == 0 && depth < 8;
	    end = dwarf_siblingof(&member, &member)) {
		if (dwarf_tag(&member) != DW_TAG_member ||
		    dwarf_formref_die(dwarf_attr(&member, DW_AT_type, &a),
			&inner) == nullptr ||
		    dwarf_peel_type(&inner, &inner) != 0)
			continue;
		found = dwarf_diename(&member);
		if (found != nullptr ?
			strcmp(found, name) == 0 :
			enter_member(&inner, name, offset, depth + 1)) {
			*offset += number_of(
			    &member, DW_AT_data_member_location);
			*type = inner;
			return (true);
		}
	}
	return (false);
}

/* "thread" or "thread.td_proc".  A flexible array has one element's size. */
struct layout
debug_layout(const struct debug *d, const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, ".", -1);
	const Dwarf_Die *found = g_hash_table_lookup(d->structures, names[0]);
	struct layout layout = {};
	Dwarf_Word size = 0;
	Dwarf_Attribute a;
	Dwarf_Die type;

	if (found == nullptr)
		return (layout);
	type = *found;
	for (char **name = names + 1; *name != nullptr; name++)
		if (!enter_member(&type, *name, &layout.offset, 0))
			return ((struct layout){});
	if (dwarf_tag(&type) == DW_TAG_array_type)
		dwarf_formref_die(dwarf_attr(&type, DW_AT_type, &a), &type);
	dwarf_aggregate_size(&type, &size);
	layout.size = (uint32_t)size;
	return (layout);
}

bool
debug_enumerator(const struct debug *d, const char *name, uint64_t *value)
{
	*value = (uintptr_t)g_hash_table_lookup(d->enumerators, name);
	return (g_hash_table_contains(d->enumerators, name));
}

/* Between our address of some code and the DWARF's.  0 if it is no code. */
static uintptr_t
translate(const struct debug *d, uintptr_t address, bool to_dwarf)
{
	const GArray *sections = d->module->sections;
	const struct section *s;
	struct range theirs;
	Dwarf_Addr bias;
	GElf_Shdr h;
	Elf *elf = dwfl_module_getelf(d->file, &bias);

	for (unsigned i = 0; i < sections->len; i++) {
		s = &g_array_index(sections, struct section, i);
		if (!s->is_code ||
		    gelf_getshdr(elf_getscn(elf, i), &h) == nullptr)
			continue;
		theirs = (struct range){ h.sh_addr + bias - d->bias,
			h.sh_size };
		if (to_dwarf && range_has(s->range, address))
			return (address - s->range.start + theirs.start);
		if (!to_dwarf && range_has(theirs, address))
			return (address - theirs.start + s->range.start);
	}
	return (0);
}

static struct source_line
line_of(Dwarf_Line *row)
{
	const char *file = dwarf_linesrc(row, nullptr, nullptr);
	int number = 0;

	dwarf_lineno(row, &number);
	return ((struct source_line){ file != nullptr ? file : "", number });
}

/* Append the calls that were inlined at pc within this scope, innermost first.
 */
static int
add_callers(Dwarf_Die *scope, Dwarf_Files *files, Dwarf_Addr pc,
    struct source_line *lines, int depth)
{
	const char *file;
	Dwarf_Die child;
	int n;

	for (int end = dwarf_child(scope, &child); end == 0 && depth < 64;
	    end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, pc) <= 0)
			continue;
		n = add_callers(&child, files, pc, lines, depth + 1);
		file = dwarf_filesrc(files, number_of(&child, DW_AT_call_file),
		    nullptr, nullptr);
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
		    file != nullptr && n < MAX_INLINED)
			lines[n++] = (struct source_line){ file,
				number_of(&child, DW_AT_call_line) };
		return (n);
	}
	return (1);
}

/* The line of the instruction at pc, then those it was inlined from. */
int
debug_locate(
    const struct debug *d, uintptr_t pc, struct source_line lines[MAX_INLINED])
{
	Dwarf_Addr address = translate(d, pc, true);
	Dwarf_Files *files;
	Dwarf_Die *unit;
	Dwarf_Line *row;

	for (unsigned i = 0; address != 0 && i < d->units->len; i++) {
		unit = &g_array_index(d->units, Dwarf_Die, i);
		if (dwarf_haspc(unit, address) <= 0 ||
		    (row = dwarf_getsrc_die(unit, address)) == nullptr ||
		    dwarf_getsrcfiles(unit, &files, nullptr) != 0)
			continue;
		lines[0] = line_of(row);
		return (add_callers(unit, files, address, lines, 0));
	}
	return (0);
}

void
debug_each_row(const struct debug *d, line_row_fn *visit, void *arg)
{
	Dwarf_Addr address;
	Dwarf_Lines *rows;
	Dwarf_Line *row;
	size_t count;
	bool is_end;

	for (unsigned i = 0; i < d->units->len; i++) {
		if (dwarf_getsrclines(&g_array_index(d->units, Dwarf_Die, i),
			&rows, &count) != 0)
			continue;
		for (size_t j = 0; j < count; j++) {
			row = dwarf_onesrcline(rows, j);
			if (dwarf_lineendsequence(row, &is_end) == 0 &&
			    !is_end && dwarf_lineaddr(row, &address) == 0)
				visit(translate(d, address, false),
				    line_of(row), arg);
		}
	}
}
