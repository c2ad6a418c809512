#include "harness/subject/shape.h"

#include <string.h>

#include "harness/subject/ctext.h"

#define MAX_SLIDE 8

static bool
is_definition(const struct statement *s)
{
	static char *const forms[] = { "^static", "^extern", "^typedef",
		"^DPCPU_DE*", "^SYSCTL_*", "^TUNABLE_*", "^MALLOC_DE*",
		"^SYSINIT", "^SYSUNINIT", "^MTX_SYSINIT", "^SX_SYSINIT",
		"^MODULE_*", "^DECLARE_MODULE", "^CTASSERT", "^static_assert",
		"^__BEGIN_DECLS",
		"^enum { !=", "^struct { !=", "^union { !=", nullptr };

	return (words_match_any(s->words, forms) ||
	    (s->is_declaration && s->has_parameters) ||
	    (s->words->len == 2 && words_match(s->words, "^struct")));
}

static bool
is_balanced(const struct ctext *t)
{
	return (t->depth == 0 && t->conditionals == 0 && !t->opens_comment &&
	    !t->closes_comment);
}

static enum shape
shape_of(const struct ctext *t)
{
	enum shape shape = t->includes_c_file ? DEFINITIONS : DIRECTIVES;
	const struct statement *s;
	char previous_end = ';';
	unsigned n = t->statements->len;

	if (!is_balanced(t) || (n > 0 && STATEMENT(t, n - 1)->end == 0))
		return (FRAGMENT);
	if (t->lowest_depth < 0)
		return (t->lowest_depth == -1 && STATEMENT(t, 0)->end == '}' &&
			    words_match(STATEMENT(t, 1)->words, "^else if {") ?
			ELSE_IF :
			FRAGMENT);
	for (unsigned i = 0; i < n; previous_end = s->end, i++) {
		s = STATEMENT(t, i);
		if (s->truncated || (i == 0 && words_match(s->words, "^else")))
			return (FRAGMENT);
		if (s->depth == 0 && s->end == '{' && s->is_declaration &&
		    s->has_parameters)
			return (DEFINITIONS);
		/* What follows a closing brace may end a declaration. */
		if (s->depth > 0 ||
		    (previous_end == '}' && shape < STATEMENTS &&
			s->words->len <= 1))
			continue;
		if (is_definition(s))
			shape = MAX(shape, DEFINITIONS);
		else if (s->is_declaration ||
		    words_match(s->words, "^LIST_ENTRY"))
			shape = MAX(shape, VARIABLES);
		else
			shape = STATEMENTS;
	}
	return (shape);
}

static bool
same_text(const struct line *a, const struct line *b)
{
	return (strcmp(a->text + strspn(a->text, " \t"),
		    b->text + strspn(b->text, " \t")) == 0);
}

/* The same change, told as starting one line earlier or later. */
static bool
slide(struct change *c, bool up)
{
	struct line first, last, moved;

	if (c->removed->len > 0 || (up ? c->before : c->after)->len == 0)
		return (false);
	first = LINE(c->added, 0);
	last = LINE(c->added, c->added->len - 1);
	moved = up ? LINE(c->before, c->before->len - 1) : LINE(c->after, 0);
	if (!same_text(&moved, up ? &last : &first))
		return (false);
	if (up) {
		g_array_remove_index(c->before, c->before->len - 1);
		g_array_prepend_val(c->added, moved);
		g_array_remove_index(c->added, c->added->len - 1);
		g_array_prepend_val(c->after, last);
	} else {
		g_array_remove_index(c->after, 0);
		g_array_append_val(c->added, moved);
		g_array_remove_index(c->added, 0);
		g_array_append_val(c->before, first);
	}
	return (true);
}

/* FRAGMENT also if the change begins in the middle of something. */
static enum shape
shape_in_place(const struct change *c)
{
	AUTO_CTEXT before = ctext_read(c->before, false);
	AUTO_CTEXT added = ctext_read(c->added, before.opens_comment);
	unsigned n = before.statements->len;
	enum shape shape = shape_of(&added);

	if (shape != DIRECTIVES && n > 0 &&
	    STATEMENT(&before, n - 1)->end == 0 &&
	    (shape != DEFINITIONS || n > 1 ||
		!STATEMENT(&before, 0)->truncated))
		return (FRAGMENT);
	return (shape);
}

/* diff(1) may cut a new function after `static void', or a comment's top. */
enum shape
slide_to_whole(struct change *c)
{
	enum shape shape = shape_in_place(c);

	for (int i = 0; shape == FRAGMENT && i < MAX_SLIDE && slide(c, true);
	    i++)
		shape = shape_in_place(c);
	for (int i = 0;
	    shape == FRAGMENT && i < 2 * MAX_SLIDE && slide(c, false); i++)
		shape = shape_in_place(c);
	return (shape);
}
