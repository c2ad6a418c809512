/* Lines are compared without their white space, and blank ones not at all. */
#include "harness/subject/edit.h"

#define CONTEXT_LINES 3
#define MISMATCH (-1)

/* Less than this at the edge of an addition may be hwpmc's own `}'. */
#define LEAST_EVIDENCE 16

/* The number of characters in two equal lines, or MISMATCH. */
static long
compare(const char *a, const char *b)
{
	for (long n = 0;; n++, a++, b++) {
		while (*a == ' ' || *a == '\t')
			a++;
		while (*b == ' ' || *b == '\t')
			b++;
		if (*a != *b)
			return (MISMATCH);
		if (*a == '\0')
			return (n);
	}
}

static bool
is_blank_at(const GArray *lines, long i)
{
	return (LINE(lines, i).text[0] == '\0');
}

static long
skip_blank(const GArray *lines, long i, int step)
{
	while (i >= 0 && i < lines->len && is_blank_at(lines, i))
		i += step;
	return (i);
}

/*
 * Match up to `most' of the wanted lines from *at in one direction, and leave
 * *at past them.  Returns the characters matched, or MISMATCH.
 */
static long
match(const GArray *lines, long *at, const GArray *want, int step, long most,
    bool may_run_off)
{
	long i, n, total = 0;

	for (long w = step > 0 ? 0 : (long)want->len - 1;
	    (w = skip_blank(want, w, step)) >= 0 && w < want->len && most-- > 0;
	    w += step) {
		i = skip_blank(lines, *at, step);
		if (i < 0 || i >= lines->len)
			return (may_run_off ? total : MISMATCH);
		if ((n = compare(LINE(lines, i).text, LINE(want, w).text)) < 0)
			return (MISMATCH);
		total += n;
		*at = i + step;
	}
	return (total);
}

/* How well the change applies at this line, and where its old text ends. */
static long
evidence_at(const GArray *lines, long start, const struct change *c,
    bool is_whole_file, long *end)
{
	long above, at = start - 1, below, removed;

	*end = start;
	if ((removed = match(lines, end, c->removed, 1, G_MAXLONG, false)) <
		0 ||
	    (above = match(
		 lines, &at, c->before, -1, CONTEXT_LINES, !is_whole_file)) < 0)
		return (MISMATCH);
	at = *end;
	if ((below = match(
		 lines, &at, c->after, 1, CONTEXT_LINES, !is_whole_file)) < 0)
		return (MISMATCH);
	if (is_whole_file)
		return (removed + above + below + 1);
	if (removed + above + below < LEAST_EVIDENCE &&
	    (above == 0 || below == 0))
		return (MISMATCH);
	return (removed + above + below);
}

/* Whether the change applies at its own line, blank lines and all. */
static bool
applies_as_numbered(const GArray *lines, const struct change *c)
{
	long end, start = (long)c->old_line - 1;

	if (start < 0 || start + c->removed->len > lines->len)
		return (false);
	for (long i = 0; i < c->removed->len; i++)
		if (compare(LINE(lines, start + i).text,
			LINE(c->removed, i).text) == MISMATCH)
			return (false);
	return (evidence_at(lines, start, c, true, &end) > 0);
}

static struct edit
edit_at(GArray *lines, long start, const struct change *c, bool is_whole_file)
{
	long end, evidence;

	if (start < 0 || start > lines->len ||
	    (start < lines->len && is_blank_at(lines, start)) ||
	    (evidence = evidence_at(lines, start, c, is_whole_file, &end)) <= 0)
		return ((struct edit){});
	return ((struct edit){ lines, (unsigned)start, (unsigned)(end - start),
	    (size_t)evidence });
}

/* The place that is nearest to the change's own line, as with patch(1). */
struct edit
edit_find_in_file(GArray *lines, const struct change *c)
{
	long own = MIN((long)c->old_line - 1, lines->len);
	struct edit e = {};

	if (applies_as_numbered(lines, c))
		return ((struct edit){
		    lines, (unsigned)own, c->removed->len, .evidence = 1 });
	for (long away = 0; e.evidence == 0 && away <= lines->len + 1; away++)
		if ((e = edit_at(lines, own + away, c, true)).evidence == 0)
			e = edit_at(lines, own - away, c, true);
	return (e);
}

/*
 * Improve on `best' with a place among these lines.  The change's context may
 * go on into text that we do not hold.
 */
void
edit_find_in_part(struct edit *best, GArray *lines, const struct change *c)
{
	struct edit e;

	for (long i = 0; i <= lines->len; i++) {
		e = edit_at(lines, i, c, false);
		if (e.evidence > best->evidence)
			*best = e;
		else if (e.evidence > 0 && e.evidence == best->evidence)
			best->is_tied = true;
	}
}

void
edit_apply(const struct edit *e, const struct change *c)
{
	g_array_remove_range(e->lines, e->start, e->length);
	g_array_insert_vals(e->lines, e->start, c->added->data, c->added->len);
}

/*
 * Returns the hunk that does not apply, with the lines unchanged, or NULL.
 * Every change is found first, since its context is the file as it was.
 */
const struct hunk *
edit_file(GArray *lines, const struct file_diff *file)
{
	g_autoptr(GArray) edits = g_array_new(FALSE, TRUE, sizeof(struct edit));
	g_autoptr(GPtrArray) order = g_ptr_array_new();
	unsigned reached = 0;
	GArray *changes;
	struct edit e;

	for (unsigned i = 0; i < file->hunks->len; i++) {
		changes = hunk_changes(HUNK(file, i));
		for (unsigned j = 0; j < changes->len; j++) {
			e = edit_find_in_file(lines, CHANGE_AT(changes, j));
			if (e.evidence == 0 || e.start < reached)
				return (HUNK(file, i));
			reached = e.start + e.length;
			g_array_append_val(edits, e);
			g_ptr_array_add(order, CHANGE_AT(changes, j));
		}
	}
	for (unsigned i = edits->len; i-- > 0;)
		edit_apply(
		    &g_array_index(edits, struct edit, i), order->pdata[i]);
	return (nullptr);
}
