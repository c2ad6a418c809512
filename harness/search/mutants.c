/*
 * Slips are found in text from which comments, strings and assertions have been
 * blanked.  Nothing is parsed: the compiler throws out those that are no C.
 */
#include "harness/search/mutants.h"

#include <inttypes.h>

#define BALANCED "(?<nest>\\((?:[^()]++|(?&nest))*+\\))"

/* Checks and messages have no effect on a run in which all is well. */
#define IGNORED                                                       \
	"/\\*(?s:.*?)\\*/|//.*|\"(?:[^\"\\\\\\n]|\\\\.)*\"|'\\\\?.'|" \
	"(?m:^\\s*#\\s*(?!define)\\w.*)|"                             \
	"\\b(?:KASSERT|MPASS|PMCDBG\\d|\\w+_assert|printf)\\s*" BALANCED ";?"

/* An operator after an operand; `*' and `&' have blanks on both sides or none.
 */
#define BINARY(op) "[\\w)\\]]\\s*\\K" op "(?![-+=<>&|])"
#define SPACED(op) "[\\w)\\]](?:\\s+\\K" op "(?=\\s)|\\K" op "(?=[\\w(]))"

/* An assignment, a call or a jump, where a statement can begin. */
#define STATEMENT                                                           \
	"(?:^|(?<=[;{}):]|else))\\s*\\K"                                    \
	"(?:(?:break|continue|return|goto \\w+);|"                          \
	"(?!(?:if|for|while|switch|return|sizeof)\\b)(?:\\(void\\))?[*+-]*" \
	"\\w+(?=\\s*(?:[-+*/|&]?=|[(\\[.]|->|\\+\\+|--))"                   \
	"(?:[^;{}()]++|" BALANCED "|(?<=[=)] |\\))\\{[^;{}]*\\})*+;)"

static const struct {
	const char *pattern;
	const char *with; /* NULL for the next number */
} slips[] = {
	{ BINARY("=="), "!=" },
	{ BINARY("!="), "==" },
	{ BINARY("<"), "<=" },
	{ BINARY("<="), "<" },
	{ BINARY(">"), ">=" },
	{ BINARY(">="), ">" },
	{ BINARY("&&"), "||" },
	{ BINARY("\\|\\|"), "&&" },
	{ BINARY("\\+"), "-" },
	{ BINARY("-"), "+" },
	{ SPACED("\\*"), "/" },
	{ BINARY("/"), "*" },
	{ BINARY("%"), "/" },
	{ BINARY("<<"), ">>" },
	{ BINARY(">>"), "<<" },
	{ SPACED("&"), "|" },
	{ BINARY("\\|"), "&" },
	{ "\\+=", "-=" },
	{ "-=", "+=" },
	{ "\\*=", "/=" },
	{ "\\|=", "&=" },
	{ "\\+\\+", "--" },
	{ "--", "++" },
	{ "!(?!=)", "" },
	{ "\\bMIN\\b", "MAX" },
	{ "\\bMAX\\b", "MIN" },
	{ "\\btrue\\b", "false" },
	{ "\\bfalse\\b", "true" },
	{ "(?<![\\w.])(?:0x[[:xdigit:]]+|\\d+)(?=[ULul]*\\b)", nullptr },
	{ STATEMENT, ";" },
};

static GString *
join(const GArray *lines)
{
	GString *text = g_string_new(nullptr);

	for (unsigned i = 0; i < lines->len; i++)
		g_string_append_printf(text, "%s\n", LINE(lines, i).text);
	return (text);
}

static void
blank(char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		text[i] = text[i] == '\n' ? '\n' : ' ';
}

/* The start and end of each match. */
static GArray *
find_all(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
	GArray *spans = g_array_new(FALSE, FALSE, sizeof(int[2]));
	g_autoptr(GMatchInfo) match = nullptr;
	int span[2];

	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	    g_match_info_next(match, nullptr)) {
		g_match_info_fetch_pos(match, 0, &span[0], &span[1]);
		g_array_append_vals(spans, span, 1);
	}
	return (spans);
}

#define SPAN(spans, i) ((int *)(void *)(spans)->data + 2 * (size_t)(i))

static void
locate(struct mutant *m)
{
	size_t at = m->start;

	m->line = &LINE(m->block->lines, 0);
	for (; at > strlen(m->line->text); m->line++)
		at -= strlen(m->line->text) + 1;
	m->column = (unsigned)at + 1;
}

static void
describe(struct mutant *m, const char *code)
{
	g_autofree char *old = g_strndup(code + m->start, m->length);
	uint64_t next = g_ascii_strtoull(old, nullptr, 0) + 1;

	if (m->with == nullptr)
		m->with = g_strdup_printf(
		    old[1] == 'x' ? "%#" PRIx64 : "%" PRIu64, next);
	if (*m->with == ';')
		m->change = g_strdup("statement dropped");
	else
		m->change = g_strdup_printf(
		    *m->with == '\0' ? "%s dropped" : "%s to %s", old, m->with);
}

/* The clauses of a `for' only look like statements. */
static bool
is_in_parentheses(const char *code, size_t at)
{
	int depth = 0;

	for (size_t i = 0; i < at; i++)
		depth += (code[i] == '(') - (code[i] == ')');
	return (depth > 0);
}

static void
add_block(GArray *mutants, const struct block *block, const char *own)
{
	g_autoptr(GString) code = join(block->lines);
	g_autoptr(GArray) ignored = find_all(IGNORED, code->str);
	struct mutant m;

	for (unsigned i = 0; i < ignored->len; i++)
		blank(code->str + SPAN(ignored, i)[0],
		    SPAN(ignored, i)[1] - SPAN(ignored, i)[0]);
	for (size_t s = 0; s < nitems(slips); s++) {
		g_autoptr(GArray) spans = find_all(slips[s].pattern, code->str);

		for (unsigned i = 0; i < spans->len; i++) {
			m = (struct mutant){ block, SPAN(spans, i)[0],
				SPAN(spans, i)[1] - SPAN(spans, i)[0],
				slips[s].with };
			locate(&m);
			describe(&m, code->str);
			if ((own == nullptr ||
				strcmp(m.line->file, own) == 0) &&
			    (*m.with != ';' ||
				!is_in_parentheses(code->str, m.start)))
				g_array_append_val(mutants, m);
		}
	}
}

static int
compare(const void *a, const void *b)
{
	const struct mutant *x = a, *y = b;
	int order = strcmp(x->line->file, y->line->file);

	if (order == 0)
		order = (int)x->line->number - (int)y->line->number;
	return (order != 0 ? order : (int)x->column - (int)y->column);
}

/* In the order of their lines. */
GArray *
mutants_find(const struct subject *s)
{
	GArray *mutants = g_array_new(FALSE, FALSE, sizeof(struct mutant));

	for (unsigned i = 0; i < s->graft->blocks->len; i++)
		add_block(mutants, BLOCK(s->graft, i), s->path);
	g_array_sort(mutants, compare);
	return (mutants);
}

/* Every line keeps its number. */
void
mutant_apply(const struct mutant *m)
{
	g_autoptr(GString) text = join(m->block->lines);
	char **lines;

	blank(text->str + m->start, m->length);
	g_string_erase(text, (gssize)m->start, 1);
	g_string_insert(text, (gssize)m->start, m->with);
	lines = g_strsplit(text->str, "\n", -1);
	for (unsigned i = 0; i < m->block->lines->len; i++)
		LINE(m->block->lines, i).text = lines[i];
}
