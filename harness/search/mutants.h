/* Small slips in a subject's own lines. */
#ifndef SEARCH_MUTANTS_H
#define SEARCH_MUTANTS_H

#include "harness/subject/subject.h"

struct mutant {
	const struct block *block;
	size_t start; /* within the block's lines, joined by newlines */
	size_t length;
	const char *with;

	const struct line *line; /* where it starts */
	unsigned column;
	char *change; /* in words */
};

#define MUTANT(mutants, i) (&g_array_index(mutants, struct mutant, i))

GArray *mutants_find(const struct subject *s);

/* It changes the subject's graft, and so belongs in a worker. */
void mutant_apply(const struct mutant *m);

#endif
