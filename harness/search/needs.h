/* The kinds of operation and injected failure that a race has, as a mask. */
#ifndef SEARCH_NEEDS_H
#define SEARCH_NEEDS_H

#include "harness/scenario/plan.h"

uint64_t needs_of_step(const struct step *s);
uint64_t needs_of_race(const struct plan *plan, const struct race *race);
char **needs_names(uint64_t needs);
char **needs_of_plan(const struct plan *plan);
const char *vendor_of(const struct sim_profile *machine);

#define NEED(verb) (UINT64_C(1) << (verb))

#endif
