/* Races that showed a fault, before they are shrunk. */
#ifndef SEARCH_LEADS_H
#define SEARCH_LEADS_H

#include "harness/search/arena.h"

struct lead {
	struct fault fault;
	char vendor[8];
	uint64_t needs;
	uint32_t lane;
	uint32_t run;
	struct race race;
};

#define LEAD(leads, i) (&g_array_index(leads, struct lead, i))

bool leads_are_alike(const struct lead *a, const struct lead *b);
bool lead_covers(const struct lead *a, const struct lead *b);
int lead_compare(const void *a, const void *b);
void leads_add(GArray *leads, const struct lead *lead);

#endif
