#include "harness/subject/surroundings.h"

#include <string.h>

#include "harness/subject/ctext.h"

#define NEARBY_STATEMENTS 4

static bool
is_neutral(const struct statement *s)
{
	static char *const forms[] = { "^PMCDBG*", "^KASSERT !pmc_ss_*",
		"^MPASS", nullptr };

	return (s->truncated || words_match_any(s->words, forms));
}

static void
add_words(GPtrArray *to, const struct statement *s)
{
	g_ptr_array_extend(to, s->words, nullptr, nullptr);
}

/* The words of the first telling statement from index i in this direction. */
static GPtrArray *
nearest(const struct ctext *t, int i, int step)
{
	GPtrArray *words = nullptr;
	const struct statement *s;

	for (; i >= 0 && i < (int)t->statements->len; i += step) {
		if (is_neutral(s = STATEMENT(t, i)))
			continue;
		if (words != nullptr) {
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

static GPtrArray *
gap_between(const struct ctext *before, const struct ctext *after)
{
	GPtrArray *words = g_ptr_array_copy(before->remarks, nullptr, nullptr);
	const struct statement *s;

	for (unsigned i = before->statements->len;
	    i-- > 0 && is_neutral(s = STATEMENT(before, i));) {
		add_words(words, s);
		g_ptr_array_extend(words, s->remarks, nullptr, nullptr);
	}
	for (unsigned i = 0; i < after->statements->len; i++) {
		s = STATEMENT(after, i);
		g_ptr_array_extend(words, s->remarks, nullptr, nullptr);
		if (!is_neutral(s))
			return (words);
		add_words(words, s);
	}
	g_ptr_array_extend(words, after->remarks, nullptr, nullptr);
	return (words);
}

/* The function or structure that the text opens and does not close. */
static const char *
open_scope(const struct ctext *t)
{
	static char *const loops[] = { "^if", "^else", "^for", "^while",
		"^switch", "^CPU_FOREACH", "^LIST_*", "^CK_LIST_*", "^TAILQ_*",
		nullptr };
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
	return (nullptr);
}

/* `name(...', `struct name {', `name' or `name.seam'. */
static void
read_heading(struct surroundings *at, const char *heading)
{
	g_autoptr(GRegex) form = g_regex_new(
	    "^(?|(\\w+)(\\.\\w+)?\\s*$|struct\\s+(\\w+)\\s*\\{?\\s*$|"
	    "[\\w\\s*]*?(\\w+)\\s*\\()",
	    G_REGEX_RAW, 0, nullptr);
	g_autoptr(GMatchInfo) match = nullptr;
	g_autofree char *name = nullptr;

	if (!g_regex_match(form, heading, 0, &match))
		return;
	name = g_match_info_fetch(match, 1);
	at->scope = g_intern_string(name);
	at->is_named_alone = strcmp(heading, name) == 0;
	if (heading[strlen(name)] == '.')
		at->seam = heading;
}

bool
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

struct surroundings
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
		.gap = gap_between(&before, &after),
		.nearby = g_ptr_array_new(),
	};

	at.is_certain = at.scope != nullptr;
	if (at.scope == nullptr)
		read_heading(&at, heading);
	/* An indented line with no brace near is in the heading's scope. */
	at.is_certain |= at.scope != nullptr && is_indented(c->added) &&
	    before.depth == 0 && before.lowest_depth == 0;
	for (int i = 0; i < NEARBY_STATEMENTS; i++) {
		if (i < n)
			add_words(at.nearby, STATEMENT(&before, n - 1 - i));
		if (i < (int)after.statements->len)
			add_words(at.nearby, STATEMENT(&after, i));
	}
	at.with_own = g_ptr_array_copy(at.nearby, nullptr, nullptr);
	for (unsigned i = 0; i < added.statements->len; i++)
		add_words(at.with_own, STATEMENT(&added, i));
	return (at);
}

void
surroundings_clear(struct surroundings *at)
{
	g_clear_pointer(&at->above, g_ptr_array_unref);
	g_clear_pointer(&at->below, g_ptr_array_unref);
	g_ptr_array_unref(at->gap);
	g_ptr_array_unref(at->nearby);
	g_ptr_array_unref(at->with_own);
}
