/*
 * Just enough reading of C to place a fragment of it: its statements as lists
 * of words.  A fragment may begin or end in the middle of anything.
 */
#ifndef SUBJECT_CTEXT_H
#define SUBJECT_CTEXT_H

#include "harness/subject/diff.h"

struct statement {
	/* Interned: identifiers, numbers, the words of strings, { } and =. */
	GPtrArray *words;
	GPtrArray *remarks; /* the words of the comments ahead of it */
	char end;	    /* one of ; { } : or 0 if the text ran out */
	int depth;	/* of braces at its start, from the fragment's start */
	bool truncated; /* it began before the fragment did */
	bool is_declaration;
	bool has_parameters; /* a name followed by '(', ahead of any '=' */
	const char *name;    /* that name, or else its last identifier */
};

struct ctext {
	GArray *statements;
	GPtrArray *remarks; /* of the comments after the last statement */
	GPtrArray *defines; /* the names that it #defines */
	GString *tokens;    /* everything but comments and white space */
	int depth;	    /* of braces at its end */
	int lowest_depth;
	int conditionals; /* #if less #endif; negative if one is closed early */
	bool includes_c_file;
	bool opens_comment;
	bool closes_comment; /* one that began before it */
};

#define STATEMENT(text, i) \
	(&g_array_index((text)->statements, struct statement, i))

struct ctext ctext_read(const GArray *lines, bool in_comment);
void ctext_clear(struct ctext *text);
#define AUTO_CTEXT __attribute__((cleanup(ctext_clear))) struct ctext

const char *statement_first(const struct statement *s);
bool words_match(const GPtrArray *words, const char *pattern);
bool words_match_any(const GPtrArray *words, char *const *patterns);

#endif
