/*
 * The stand-in shares no text with FreeBSD, so a change is placed by what its
 * lines are (directives, definitions, fields or statements) and by the names
 * in the statements on either side of it.  When in doubt, it is refused.
 */
#include "harness/subject/place.h"

#include <string.h>

#include "harness/subject/ctext.h"
#include "harness/subject/seams.h"
#include "harness/subject/shape.h"

#define NEARBY_STATEMENTS 4

/* What the old text around a change says of its place. */
struct surroundings {
	const char *scope; /* the function or structure, if it is named */
	const char *seam;  /* if the hunk's heading names one */
	bool is_certain;   /* and the change is surely inside it */
	bool has_context;
	bool is_named_alone; /* by a heading that no tool would write */
	GPtrArray *above;    /* the nearest statement's words, or NULL */
	GPtrArray *below;
	GPtrArray *nearby;
	GPtrArray *with_own; /* those, and the change's own words */
};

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
			if (s->end == 0)
				g_ptr_array_add(words, "CUT");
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
	at->is_named_alone = strcmp(heading, name) == 0;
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
	/* An indented line with no brace near is in the heading's scope. */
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

#define AUTO_SURROUNDINGS \
	__attribute__((cleanup(surroundings_clear))) struct surroundings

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
	/* With no context, git's heading leaves the place in a function open.
	 */
	if (at->scope != NULL &&
	    (scope->fields != NULL ? !at->has_context || at->is_certain :
				     !at->has_context && at->is_named_alone))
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
	AUTO_SURROUNDINGS at = look_around(c, heading);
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
	if (!at.has_context && at.seam == NULL && !at.is_named_alone)
		return (bad_input(err,
		    "it has no context; give it some, or name the seam after "
		    "the hunk's second @@"));
	if (at.scope == NULL)
		return (bad_input(err,
		    "its context shows no place where the stand-in has a "
		    "seam"));
	return (bad_input(err, "the stand-in has no seam at that place in %s",
	    at.seam != NULL ? at.seam : at.scope));
}

/* Whether the change, or a statement near it, has one of the patterns. */
bool
place_shows(const struct change *c, char *const *patterns)
{
	AUTO_SURROUNDINGS at = look_around(c, "");

	return (words_match_any(at.with_own, patterns));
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
