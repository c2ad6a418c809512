/* Lines are compared without their white space, and blank ones not at all. */
#include "harness/subject/edit.h"

#include <stdlib.h>
#include <string.h>

#define CONTEXT_LINES 3
#define MISMATCH (-1)

/* Less than this at the edge of an addition may be hwpmc's own `}'. */
#define LEAST_EVIDENCE 16

/* The number of characters in two equal lines, or MISMATCH. */
static long
compare(const char *a, const char *b)
{
	for (long n = 0;; n++, a++, b++) {
		a += strspn(a, " \t");
		b += strspn(b, " \t");
		if (*a != *b)
			return (MISMATCH);
		if (*a == '\0')
			return (n);
	}
}

static bool
is_blank_at(const GArray *lines, long i)
{
	return (compare(LINE(lines, i).text, "") == 0);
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
	     (w = skip_blank(want, w, step)) >= 0 && w < want->len &&
	     most-- > 0;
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

static long
distance(const GArray *lines, long start, const struct change *c)
{
	unsigned number = start < lines->len ? LINE(lines, start).number :
					       lines->len + 1;

	return (labs((long)number - c->old_line));
}

/*
 * Improve on `best' with a place among these lines.  Unless they are a whole
 * file, the change's context may go on into text that we do not hold.
 */
void
edit_find(struct edit *best, GArray *lines, const struct change *c,
    bool is_whole_file)
{
	long end, evidence;

	for (long i = 0; i <= lines->len; i++) {
		if ((i < lines->len && is_blank_at(lines, i)) ||
		    (evidence = evidence_at(lines, i, c, is_whole_file, &end)) <
			(long)MAX(best->evidence, 1))
			continue;
		if (evidence == (long)best->evidence) {
			best->is_tied = !is_whole_file;
			if (distance(lines, i, c) >=
			    distance(best->lines, best->start, c))
				continue;
		}
		*best = (struct edit){ lines, (unsigned)i, (unsigned)(end - i),
			(size_t)evidence,
			best->is_tied && evidence == (long)best->evidence };
	}
}

void
edit_apply(const struct edit *e, const struct change *c)
{
	g_array_remove_range(e->lines, e->start, e->length);
	g_array_insert_vals(e->lines, e->start, c->added->data, c->added->len);
}
