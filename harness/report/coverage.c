/*
 * A line's count is that of its busiest instruction.  Unicorn counts each one.
 * Natively a coverage build calls us at the top of each basic block; it is not
 * optimised, so a block is the code from its call to the next, and one that a
 * fault ends halfway counts as run.
 */
#include "harness/report/coverage.h"

#include "harness/engine/census.h"
#include "harness/kernel/kernel.h"

struct tally {
	const struct subject *subject;
	GTree *files; /* by name, trees of counts by line */
};

static void
on_block(void)
{
	step();
	census_instruction(CALLER);
}
EXPORT(__sanitizer_cov_trace_pc, on_block);

bool
coverage_begin(const struct subject *s, GError **err)
{
	if (s->graft == nullptr && engine_kind == ENGINE_NATIVE)
		return (bad_input(err,
		    "--coverage of a built module needs --engine unicorn"));
	return (census_count_places(s, err));
}

static uint64_t
count_of(uintptr_t address)
{
	return (census.places[address - census.code.start]);
}

static int
compare_numbers(const void *a, const void *b)
{
	return (((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b));
}

/*
 * Straight-line code leads from a row to its block's call, or else has come
 * from it: a function's prologue and a block's first spills precede the call.
 */
static uint64_t
count_at(const struct tally *t, uintptr_t address)
{
	const struct instruction *first = INSTRUCTION(t->subject->code, 0), *in;
	const struct instruction *row = instruction_at(
	    t->subject->code, address);
	const struct instruction *end = first + t->subject->code->len;

	if (row == nullptr)
		return (0);
	if (engine_kind == ENGINE_UNICORN)
		return (count_of(row->address));
	for (in = row; in >= first; in--) {
		if (in->target == (uintptr_t)on_block)
			return (count_of(in->address + in->length));
		if (in->is_entry ||
		    (in > first && in[-1].motion == MOVES_AS_BRANCH))
			break;
	}
	for (in = row; in < end; in++)
		if (in->target == (uintptr_t)on_block)
			return (count_of(in->address + in->length));
	return (0);
}

static void
on_row(uintptr_t address, struct source_line line, void *arg)
{
	struct tally *t = arg;
	const char *name = t->subject->graft != nullptr ?
	    subject_patch_file(t->subject, line.file) :
	    line.file;
	void *key = GUINT_TO_POINTER(line.number);
	GTree *lines;

	if (name == nullptr || line.number == 0)
		return;
	if ((lines = g_tree_lookup(t->files, name)) == nullptr)
		g_tree_insert(t->files, (void *)name,
		    lines = g_tree_new(compare_numbers));
	g_tree_insert(lines, key,
	    (void *)MAX(
		(uintptr_t)g_tree_lookup(lines, key), count_at(t, address)));
}

char *
coverage_lcov(const struct subject *s, char **summary)
{
	struct tally t = { s, .files = g_tree_new((GCompareFunc)strcmp) };
	unsigned all_found = 0, all_hit = 0, hit;
	GString *out = g_string_new(nullptr);
	GTree *lines;

	debug_each_row(s->debug, on_row, &t);
	for (GTreeNode *f = g_tree_node_first(t.files); f;
	    f = g_tree_node_next(f)) {
		g_autofree char *path = g_tree_node_key(f) == s->path ?
		    g_canonicalize_filename(s->path, nullptr) :
		    g_strdup(g_tree_node_key(f));

		lines = g_tree_node_value(f);
		hit = 0;
		g_string_append_printf(
		    out, "TN:\nSF:%s\n", g_strdelimit(path, "\r\n", '?'));
		for (GTreeNode *n = g_tree_node_first(lines); n;
		    n = g_tree_node_next(n)) {
			g_string_append_printf(out, "DA:%u,%zu\n",
			    GPOINTER_TO_UINT(g_tree_node_key(n)),
			    (size_t)g_tree_node_value(n));
			hit += g_tree_node_value(n) != nullptr;
		}
		g_string_append_printf(out, "LF:%d\nLH:%u\nend_of_record\n",
		    g_tree_nnodes(lines), hit);
		all_found += g_tree_nnodes(lines);
		all_hit += hit;
		g_tree_unref(lines);
	}
	g_tree_unref(t.files);
	*summary = g_strdup_printf(
	    "the scenarios reached %u of the %s's %u lines of code", all_hit,
	    s->graft != nullptr ? "patch" : "module", all_found);
	return (g_string_free(out, FALSE));
}
