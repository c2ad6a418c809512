/*
 * Of the races that show one rule and kind, we keep each whose needs include no
 * other's.  A frequent fault thus ends as a few small races, and a rare one
 * with other needs is kept beside it.  What is kept does not depend on the
 * order in which leads come.
 */
#include "harness/search/leads.h"

bool
leads_are_alike(const struct lead *a, const struct lead *b)
{
	return (strcmp(a->fault.kind, b->fault.kind) == 0 &&
	    strcmp(a->fault.rule, b->fault.rule) == 0 &&
	    strcmp(a->vendor, b->vendor) == 0);
}

/* Whether b may be just a again, with more than it needs. */
bool
lead_covers(const struct lead *a, const struct lead *b)
{
	return ((a->needs & ~b->needs) == 0 && leads_are_alike(a, b));
}

static uint64_t
size_of(const struct lead *l)
{
	return ((uint64_t)__builtin_popcountll(l->needs) << 56 |
	    (uint64_t)(l->race.nmoves + 2 * l->race.nnudges) << 48 |
	    (uint64_t)l->lane << 24 | l->run % (1 << 24));
}

/* The simplest first. */
int
lead_compare(const void *a, const void *b)
{
	uint64_t x = size_of(a), y = size_of(b);

	return (
	    x != y ? (x > y) - (x < y) : memcmp(a, b, sizeof(struct fault)));
}

void
leads_add(GArray *leads, const struct lead *lead)
{
	for (unsigned i = 0; i < leads->len; i++)
		if (lead_covers(LEAD(leads, i), lead) &&
		    lead_compare(LEAD(leads, i), lead) <= 0)
			return;
	for (unsigned i = leads->len; i-- > 0;)
		if (lead_covers(lead, LEAD(leads, i)))
			g_array_remove_index_fast(leads, i);
	g_array_append_val(leads, *lead);
}
