/*
 * The stand-in shares no text with FreeBSD, so a change is placed by what its
 * lines are (directives, definitions, fields or statements) and by the names
 * in the statements on either side of it.  When in doubt, it is refused.
 */
#include "harness/subject/place.h"

#include <string.h>

#include "harness/subject/ctext.h"
#include "harness/subject/seams.h"

#define NEARBY_STATEMENTS 4
#define MAX_SLIDE 8

enum shape {
	DIRECTIVES,
	DEFINITIONS, /* can only stand at file scope, or may as well */
	VARIABLES,   /* globals, locals or fields */
	STATEMENTS,
	ELSE_IF,
	FRAGMENT,
};

/* What the old text around a change says of its place. */
struct surroundings {
	const char *scope; /* the function or structure, if it is named */
	const char *seam;  /* if the hunk's heading names one */
	bool is_certain;   /* and the change is surely inside it */
	bool has_context;
	GPtrArray *above; /* the nearest statement's words, or NULL */
	GPtrArray *below;
	GPtrArray *nearby;
	GPtrArray *with_own; /* those, and the change's own words */
};

static bool
is_definition(const struct statement *s)
{
	static char *const forms[] = { "^static", "^extern", "^typedef",
		"^DPCPU_DE*", "^SYSCTL_*", "^TUNABLE_*", "^MALLOC_DE*",
		"^SYSINIT", "^SYSUNINIT", "^MTX_SYSINIT", "^SX_SYSINIT",
		"^MODULE_*", "^DECLARE_MODULE", "^CTASSERT", "^_Static_assert",
		"^__BEGIN_DECLS",
		"^enum { !=", "^struct { !=", "^union { !=", NULL };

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

/* diff(1) may cut a new function after its `static void', or a comment's top.
 */
static enum shape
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

static bool
is_neutral(const struct statement *s)
{
	static char *const forms[] = { "^PMCDBG*", "^KASSERT", "^MPASS", NULL };

	return (s->truncated || words_match_any(s->words, forms));
}

static void
add_words(GPtrArray *to, const struct statement *s)
{
	g_ptr_array_extend(to, s->words, NULL, NULL);
}

/* The words of the first telling statement from index i in this direction. */
static GPtrArray *
nearest(const struct ctext *t, int i, int step)
{
	GPtrArray *words = NULL;
	const struct statement *s;

	for (; i >= 0 && i < (int)t->statements->len; i += step) {
		if (is_neutral(s = STATEMENT(t, i)))
			continue;
		if (words != NULL) {
			add_words(words, s);
			break;
		}
		add_words(words = g_ptr_array_new(), s);
		if (s->is_declaration && s->end == ';')
			g_ptr_array_add(words, "DECL");
		if (s->end == '{' && step < 0 &&
		    (s->words->len == 1 || s->is_declaration))
			g_ptr_array_add(words, "OPEN");
		if (s->end != '}')
			break;
	}
	return (words);
}

/* The function or structure that the text opens and does not close. */
static const char *
open_scope(const struct ctext *t)
{
	static char *const loops[] = { "^if", "^else", "^for", "^while",
		"^switch", "^CPU_FOREACH", "^LIST_*", "^CK_LIST_*", "^TAILQ_*",
		NULL };
	const struct statement *s;
	int depth = t->depth;

	for (int i = (int)t->statements->len - 1; i >= 0; i--) {
		s = STATEMENT(t, i);
		if (s->end != '{' || s->depth >= depth)
			continue;
		depth = s->depth;
		if (!s->truncated && (s->has_parameters || s->is_declaration) &&
		    !words_match_any(s->words, loops))
			return (s->name);
	}
	return (NULL);
}

/* `name(...', `struct name {', `name' or `name.seam'. */
static void
read_heading(struct surroundings *at, const char *heading)
{
	g_autoptr(GRegex) form = g_regex_new(
	    "^(?|(\\w+)(\\.\\w+)?\\s*$|struct\\s+(\\w+)\\s*\\{?\\s*$|"
	    "[\\w\\s*]*?(\\w+)\\s*\\()",
	    G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *name = NULL;

	if (!g_regex_match(form, heading, 0, &match))
		return;
	name = g_match_info_fetch(match, 1);
	at->scope = g_intern_string(name);
	if (heading[strlen(name)] == '.')
		at->seam = heading;
}

static bool
is_indented(const GArray *lines)
{
	const char *text;

	for (unsigned i = 0; i < lines->len; i++) {
		text = LINE(lines, i).text;
		if (text[strspn(text, " \t")] != '\0' && *text != '#')
			return (*text == ' ' || *text == '\t');
	}
	return (false);
}

static struct surroundings
look_around(const struct change *c, const char *heading)
{
	AUTO_CTEXT before = ctext_read(c->before, false);
	AUTO_CTEXT added = ctext_read(c->added, false);
	AUTO_CTEXT after = ctext_read(c->after, false);
	int n = (int)before.statements->len;
	struct surroundings at = {
		.scope = open_scope(&before),
		.has_context = c->before->len + c->after->len > 0,
		.above = nearest(&before, n - 1, -1),
		.below = nearest(&after, 0, 1),
		.nearby = g_ptr_array_new(),
	};

	at.is_certain = at.scope != NULL;
	if (at.scope == NULL)
		read_heading(&at, heading);
	/* An indented line with no brace near it is in what the heading names.
	 */
	at.is_certain |= at.scope != NULL && is_indented(c->added) &&
	    before.depth == 0 && before.lowest_depth == 0;
	for (int i = 0; i < NEARBY_STATEMENTS; i++) {
		if (i < n)
			add_words(at.nearby, STATEMENT(&before, n - 1 - i));
		if (i < (int)after.statements->len)
			add_words(at.nearby, STATEMENT(&after, i));
	}
	at.with_own = g_ptr_array_copy(at.nearby, NULL, NULL);
	for (unsigned i = 0; i < added.statements->len; i++)
		add_words(at.with_own, STATEMENT(&added, i));
	return (at);
}

static void
surroundings_clear(struct surroundings *at)
{
	g_clear_pointer(&at->above, g_ptr_array_unref);
	g_clear_pointer(&at->below, g_ptr_array_unref);
	g_ptr_array_unref(at->nearby);
	g_ptr_array_unref(at->with_own);
}

/* A brace changes a statement's meaning, so a pattern must ask for it. */
static bool
is_landmark(const GPtrArray *words, char *const *patterns)
{
	for (; words != NULL && patterns != NULL && *patterns != NULL;
	     patterns++)
		if (words_match(words, *patterns) &&
		    (strcmp(*patterns, "OPEN") == 0 ||
			words_match(words, "!{ !}") ||
			strpbrk(*patterns, "{}") != NULL))
			return (true);
	return (false);
}

static bool
seam_fits(const struct scope *scope, const struct seam *seam,
    const struct surroundings *at, enum shape shape)
{
	if (seam->continues_if != (shape == ELSE_IF) ||
	    (scope->fields != NULL && shape != VARIABLES))
		return (false);
	if (at->seam != NULL)
		return (strcmp(at->seam, seam->name) == 0);
	if (at->scope != NULL &&
	    (!at->has_context || (at->is_certain && scope->fields != NULL)))
		return (true);
	if (words_match_any(at->with_own, seam->unless) ||
	    (seam->only_with != NULL &&
		!words_match_any(at->with_own, seam->only_with)))
		return (false);
	if (scope->fields != NULL)
		return ((is_landmark(at->above, seam->after) &&
			    words_match(at->above, "!=")) ||
		    (is_landmark(at->below, seam->before) &&
			words_match(at->below, "!=")));
	return (is_landmark(at->above, seam->after) ||
	    is_landmark(at->below, seam->before));
}

static GPtrArray *
fitting_seams(const char *path, const struct surroundings *at, enum shape shape)
{
	const GPtrArray *scopes = seam_table()->scopes;
	GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	const struct scope *scope;
	const struct seam *seam;

	for (unsigned i = 0; i < scopes->len; i++) {
		scope = scopes->pdata[i];
		if (strcmp(scope->file, path) != 0 ||
		    (at->scope != NULL ? strcmp(scope->name, at->scope) != 0 :
					 scope->fields == NULL &&
				!words_match_any(at->nearby, scope->known_by)))
			continue;
		for (unsigned j = 0; j < scope->seams->len; j++)
			if (seam_fits(scope, seam = scope->seams->pdata[j], at,
				shape))
				g_ptr_array_add(names, seam->name);
	}
	return (names);
}

static bool
find_seam(const char *path, const char *heading, const struct change *c,
    enum shape shape, const char **seam, GError **err)
{
	__attribute__((cleanup(surroundings_clear))) struct surroundings at =
	    look_around(c, heading);
	g_autoptr(GPtrArray) names = fitting_seams(path, &at, shape);
	g_autofree char *list = NULL;

	if (names->len == 1) {
		*seam = names->pdata[0];
		return (true);
	}
	if (names->len > 1) {
		list = g_strjoinv(", ", (char **)names->pdata);
		return (bad_input(err,
		    "it fits more than one seam (%s); give it more context, "
		    "or name the seam after the hunk's second @@",
		    list));
	}
	if (shape == VARIABLES && !at.is_certain && !is_indented(c->added)) {
		*seam = SEAM_BODY;
		return (true);
	}
	if (at.scope == NULL)
		return (bad_input(err,
		    "its context shows no place where the stand-in has a "
		    "seam"));
	return (bad_input(err, "the stand-in has no seam at that place in %s",
	    at.seam != NULL ? at.seam : at.scope));
}

bool
place_change(const char *path, const char *heading, struct change *c,
    const char **seam, GError **err)
{
	AUTO_CTEXT before = ctext_read(c->before, false);
	AUTO_CTEXT removed = ctext_read(c->removed, before.opens_comment);
	AUTO_CTEXT added = ctext_read(c->added, before.opens_comment);
	enum shape shape;

	*seam = NULL;
	if (g_string_equal(removed.tokens, added.tokens) &&
	    (added.opens_comment == removed.opens_comment ||
		(c->removed->len == 0 && added.closes_comment)))
		return (true);
	if (removed.tokens->len > 0)
		return (
		    bad_input(err, "it removes or changes hwpmc's own code"));
	shape = slide_to_whole(c);
	if (shape == FRAGMENT)
		return (bad_input(err,
		    "it does not add whole statements or declarations, so it "
		    "changes the meaning of hwpmc's own code"));
	if (shape <= DEFINITIONS) {
		*seam = shape == DIRECTIVES ? SEAM_HEAD : SEAM_BODY;
		return (true);
	}
	return (find_seam(path, heading, c, shape, seam, err));
}
