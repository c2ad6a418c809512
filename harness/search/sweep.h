/* One NMI, at each step in turn of the calls that start and stop counters. */
#ifndef SEARCH_SWEEP_H
#define SEARCH_SWEEP_H

#include "harness/search/explore.h"

/* The built-in scenarios that are made for it. */
#define SWEEP_SCENARIOS "sweep-*"

bool sweep_covers(const struct call *call);

/* Like explore(), but the quest's depth and guides do not apply. */
void sweep(struct race *race, const struct quest *q);

#endif
