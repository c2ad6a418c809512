/* Making up a race's threads. */
#ifndef SEARCH_PROGRAM_H
#define SEARCH_PROGRAM_H

#include "harness/scenario/plan.h"

/* world.c */
struct plan *world_draw(const GPtrArray *profiles, GRand *dice, GError **err);

/* program.c; for one world in each worker. */
void program_begin(const struct plan *world, GRand *dice);
void program_omit_sampler(uint64_t needs);
void program_draw(struct race *race);
void program_change(struct race *race);
void program_remove(struct race *race, int index);

#endif
