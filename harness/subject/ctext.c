#include "harness/subject/ctext.h"

#include <string.h>

#define WORD_CHARS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

struct scanner {
	struct ctext text;
	struct statement open;
	bool in_comment;
	bool in_directive;
	int parentheses;
	int tokens;	 /* in the open statement */
	bool only_names; /* and stars, so far */
	bool after_name; /* the last token was an identifier */
	bool has_assigned;
};

static bool
is_one_of(const char *word, const char *list)
{
	size_t n = strlen(word);

	for (const char *p = list; n > 0 && (p = strstr(p, word)) != nullptr;
	    p++)
		if ((p == list || p[-1] == ' ') &&
		    (p[n] == ' ' || p[n] == '\0'))
			return (true);
	return (false);
}

const char *
statement_first(const struct statement *s)
{
	return (s->words->len > 0 ? s->words->pdata[0] : "");
}

static const char *
intern(const char *s, size_t length)
{
	g_autofree char *copy = g_strndup(s, length);

	return (g_intern_string(copy));
}

static void
add_word(struct scanner *sc, const char *s, size_t length)
{
	g_ptr_array_add(sc->open.words, (void *)intern(s, length));
}

static void
open_statement(struct scanner *sc)
{
	sc->open = (struct statement){ .words = g_ptr_array_new(),
		.remarks = g_ptr_array_new(),
		.depth = sc->text.depth };
	sc->parentheses = sc->tokens = 0;
	sc->only_names = true;
	sc->after_name = sc->has_assigned = false;
}

static void
close_statement(struct scanner *sc, char end)
{
	sc->open.end = end;
	g_array_append_val(sc->text.statements, sc->open);
	open_statement(sc);
}

/* Two names with only stars between them, as in `struct pmc *pm', declare. */
static void
on_name(struct scanner *sc, const char *s, size_t length)
{
	add_word(sc, s, length);
	if (sc->only_names && sc->open.words->len >= 2 &&
	    !is_one_of(statement_first(&sc->open), "case do else goto return"))
		sc->open.is_declaration = true;
	if (!sc->open.has_parameters && !sc->has_assigned)
		sc->open.name = intern(s, length);
	sc->after_name = true;
	sc->tokens++;
}

static bool
ends_label(const struct scanner *sc)
{
	return (sc->parentheses == 0 &&
	    ((sc->tokens == 1 && sc->after_name) ||
		strcmp(statement_first(&sc->open), "case") == 0));
}

static void
on_brace(struct scanner *sc, const char *p)
{
	if (*p == '}' && sc->tokens > 0)
		close_statement(sc, 0);
	add_word(sc, p, 1);
	sc->text.depth += *p == '{' ? 1 : -1;
	sc->text.lowest_depth = MIN(sc->text.lowest_depth, sc->text.depth);
	close_statement(sc, *p);
}

static void
on_punctuation(struct scanner *sc, const char *p)
{
	bool after_name = sc->after_name;

	if (sc->parentheses == 0 && (*p == '{' || *p == '}')) {
		on_brace(sc, p);
		return;
	}
	if ((*p == ';' && sc->parentheses == 0) ||
	    (*p == ':' && ends_label(sc))) {
		close_statement(sc, *p);
		return;
	}
	if (*p == '(' && sc->parentheses++ == 0 && after_name &&
	    !sc->has_assigned) {
		/* `type (*field)(...)' declares a variable. */
		if (p[1] == '*' && strstr(p, ")(") != nullptr &&
		    sc->only_names) {
			sc->open.is_declaration = sc->has_assigned = true;
		} else if (sc->open.name[0] != '_') { /* not an attribute */
			sc->open.has_parameters = true;
		}
	} else if (*p == ')' && --sc->parentheses < 0) {
		sc->open.truncated = true;
		sc->parentheses = 0;
	} else if (*p == '=' && p[1] != '=' &&
	    strchr("=!<>", p[-1]) == nullptr) {
		add_word(sc, p, 1);
		sc->has_assigned = true;
	}
	sc->only_names &= *p == '*' && p[1] != '=' && sc->tokens > 0;
	sc->after_name = false;
	sc->tokens++;
}

/* Returns the length of a string or character constant. */
static size_t
on_quoted(struct scanner *sc, const char *s)
{
	const char *p;
	size_t n;

	for (p = s + 1; *p != '\0' && *p != *s; p += MAX(n, 1)) {
		n = *p == '\\' && p[1] != '\0' ? 2 : strspn(p, WORD_CHARS);
		if (n > 0 && *p != '\\' && !sc->in_directive)
			add_word(sc, p, n);
	}
	if (!sc->in_directive) {
		sc->only_names = sc->after_name = false;
		sc->tokens++;
	}
	return ((size_t)(p - s) + (*p != '\0'));
}

static void
on_directive(struct scanner *sc, const char *p)
{
	const char *name, *rest;

	p += 1 + strspn(p + 1, " \t");
	name = intern(p, strspn(p, WORD_CHARS));
	rest = p + strlen(name);
	rest += strspn(rest, " \t");
	sc->in_directive = true;
	if (strcmp(name, "define") == 0)
		g_ptr_array_add(sc->text.defines,
		    (void *)intern(rest, strspn(rest, WORD_CHARS)));
	else if (strcmp(name, "include") == 0)
		sc->text.includes_c_file |= strstr(rest, ".c\"") != nullptr ||
		    strstr(rest, ".c>") != nullptr;
	else if (sc->text.conditionals < 0)
		return;
	else if (is_one_of(name, "if ifdef ifndef"))
		sc->text.conditionals++;
	else if (strcmp(name, "endif") == 0 ||
	    (sc->text.conditionals == 0 && is_one_of(name, "else elif")))
		sc->text.conditionals--;
}

/* Returns the length of the token at p. */
static size_t
on_token(struct scanner *sc, const char *p)
{
	size_t n = strspn(p, WORD_CHARS);

	if (*p == '"' || *p == '\'')
		return (on_quoted(sc, p));
	if (*p == '#' && !sc->in_directive)
		on_directive(sc, p);
	if (sc->in_directive)
		return (MAX(n, 1));
	if (n > 0)
		on_name(sc, p, n);
	else
		on_punctuation(sc, p);
	return (MAX(n, 1));
}

/* Returns the length of what stands at p in a comment. */
static size_t
on_remark(struct scanner *sc, const char *p)
{
	size_t n = strspn(p, WORD_CHARS);

	if (n > 0)
		g_ptr_array_add(sc->open.remarks, (void *)intern(p, n));
	sc->in_comment = strncmp(p, "*/", 2) != 0;
	return (sc->in_comment ? MAX(n, 1) : 2);
}

static void
scan_line(struct scanner *sc, const char *text)
{
	/* The padding lets a token look at the character before it. */
	g_autofree char *padded = g_strconcat(" ", text, nullptr);
	const char *p = g_strchomp(padded);
	size_t n;

	for (; *(p += strspn(p, " \t\f")) != '\0'; p += n) {
		n = 2;
		if (sc->in_comment) {
			n = on_remark(sc, p);
		} else if (strncmp(p, "/*", 2) == 0) {
			sc->in_comment = true;
		} else if (strncmp(p, "//", 2) == 0) {
			break;
		} else {
			n = on_token(sc, p);
			g_string_append_len(sc->text.tokens, p, (gssize)n);
			g_string_append_c(sc->text.tokens, ' ');
		}
	}
	sc->in_directive &= g_str_has_suffix(padded, "\\");
}

/* Whether the first lines look like the middle or the end of a comment. */
static bool
begins_in_comment(const GArray *lines)
{
	const char *close, *open, *text;

	for (unsigned i = 0; i < lines->len; i++) {
		text = LINE(lines, i).text;
		text += strspn(text, " \t");
		open = strstr(text, "/*");
		close = strstr(text, "*/");
		if ((text[0] == '*' && strchr(" \t", text[1]) != nullptr) ||
		    (close != nullptr && (open == nullptr || close < open)))
			return (true);
		if (*text != '\0')
			break;
	}
	return (false);
}

struct ctext
ctext_read(const GArray *lines, bool in_comment)
{
	struct scanner sc = {
		.text = {
			.statements = g_array_new(FALSE, FALSE,
			    sizeof(struct statement)),
			.defines = g_ptr_array_new(),
			.tokens = g_string_new(nullptr),
		},
		.in_comment = in_comment || begins_in_comment(lines),
	};

	sc.text.closes_comment = sc.in_comment;
	open_statement(&sc);
	for (unsigned i = 0; i < lines->len; i++)
		scan_line(&sc, LINE(lines, i).text);
	if (sc.tokens > 0)
		close_statement(&sc, 0);
	g_ptr_array_unref(sc.open.words);
	sc.text.remarks = sc.open.remarks;
	sc.text.opens_comment = sc.in_comment;
	return (sc.text);
}

void
ctext_clear(struct ctext *text)
{
	for (unsigned i = 0; i < text->statements->len; i++) {
		g_ptr_array_unref(STATEMENT(text, i)->words);
		g_ptr_array_unref(STATEMENT(text, i)->remarks);
	}
	g_ptr_array_unref(text->remarks);
	g_array_unref(text->statements);
	g_ptr_array_unref(text->defines);
	g_string_free(text->tokens, TRUE);
}

static bool
has_word(const GPtrArray *words, unsigned among, const char *s, size_t n)
{
	bool prefix = n > 1 && s[n - 1] == '*';
	const char *word;

	n -= prefix;
	for (unsigned i = 0; i < MIN(among, words->len); i++) {
		word = words->pdata[i];
		if (strncmp(word, s, n) == 0 && (prefix || word[n] == '\0'))
			return (true);
	}
	return (false);
}

/* The pattern language is described in seams.yaml. */
bool
words_match(const GPtrArray *words, const char *pattern)
{
	size_t mark, n;

	for (const char *p = pattern; *p != '\0'; p += n + (p[n] == ' ')) {
		n = strcspn(p, " ");
		mark = *p == '^' || *p == '!';
		if (has_word(words, *p == '^' ? 1 : G_MAXUINT, p + mark,
			n - mark) == (*p == '!'))
			return (false);
	}
	return (true);
}

bool
words_match_any(const GPtrArray *words, char *const *patterns)
{
	for (; patterns != nullptr && *patterns != nullptr; patterns++)
		if (words_match(words, *patterns))
			return (true);
	return (false);
}
