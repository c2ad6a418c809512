/* Stacks are counted as bytes, and become text once each. */
#include "harness/trace/folded.h"

#include <inttypes.h>
#include <string.h>

struct stack {
	uint64_t count;
	size_t size; /* of the chain, which the process's name follows */
	char bytes[];
};

struct folded {
	GHashTable *stacks; /* a set */
	GByteArray *probe;
};

static unsigned
hash(const void *key)
{
	const struct stack *s = key;
	uint64_t h = g_str_hash(s->bytes + s->size), address;

	for (size_t i = 0; i < s->size; i += sizeof(address)) {
		memcpy(&address, s->bytes + i, sizeof(address));
		h = (h ^ address ^ h >> 32) * UINT64_C(0x9E3779B97F4A7C15);
	}
	return ((unsigned)(h >> 32));
}

static int
equal(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	return (a->size == b->size &&
	    memcmp(a->bytes, b->bytes, a->size) == 0 &&
	    strcmp(a->bytes + a->size, b->bytes + b->size) == 0);
}

struct folded *
folded_new(void)
{
	struct folded *f = g_new(struct folded, 1);

	*f = (struct folded){ g_hash_table_new_full(
				  hash, equal, g_free, nullptr),
		g_byte_array_new() };
	return (f);
}

void
folded_free(struct folded *f)
{
	g_hash_table_unref(f->stacks);
	g_byte_array_unref(f->probe);
	g_free(f);
}

void
folded_add(
    struct folded *f, const char *process, const void *chain, size_t frames)
{
	size_t size = frames * sizeof(uint64_t);
	struct stack *probe, *s;

	g_byte_array_set_size(
	    f->probe, sizeof(*s) + size + strlen(process) + 1);
	probe = (struct stack *)(void *)f->probe->data;
	*probe = (struct stack){ 0, size };
	if (size > 0)
		memcpy(probe->bytes, chain, size);
	strcpy(probe->bytes + size, process);
	if ((s = g_hash_table_lookup(f->stacks, probe)) == nullptr)
		g_hash_table_add(
		    f->stacks, s = g_memdup2(probe, f->probe->len));
	s->count++;
}

/* A name must not pass for the end of a frame or of a line. */
static char *
format_line(const struct stack *s)
{
	g_autofree char *name = g_utf8_make_valid(s->bytes + s->size, -1);
	GString *line = g_string_new(name);
	uint64_t address;

	for (char *c = line->str; *c != '\0'; c++)
		if (*c == ';' || g_ascii_iscntrl(*c))
			*c = '_';
	for (size_t i = s->size; i > 0; i -= sizeof(address)) {
		memcpy(
		    &address, s->bytes + i - sizeof(address), sizeof(address));
		g_string_append_printf(line, ";0x%" PRIx64, address);
	}
	g_string_append_printf(line, " %" PRIu64 "\n", s->count);
	return (g_string_free(line, FALSE));
}

static int
compare(const void *a, const void *b)
{
	return (strcmp(*(char *const *)a, *(char *const *)b));
}

GPtrArray *
folded_lines(const struct folded *f)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter each;
	void *stack;

	g_hash_table_iter_init(&each, f->stacks);
	while (g_hash_table_iter_next(&each, &stack, nullptr))
		g_ptr_array_add(lines, format_line(stack));
	g_ptr_array_sort(lines, compare);
	return (lines);
}
