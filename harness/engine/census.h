/* Counts of what a module ran, which all workers add to. */
#ifndef ENGINE_CENSUS_H
#define ENGINE_CENSUS_H

#include "harness/kernel/event.h"

struct census {
	struct range code;
	uint64_t *places; /* by offset in the code; NULL unless asked for */
};

extern struct census census;

/* In the parent, before any worker starts. */
bool census_count_places(const struct subject *s, GError **err);
bool census_count_calls(GError **err);

/* After the last has ended: a line for each kind of call that was made. */
void census_add_notes(GPtrArray *notes);

void census_call(enum op op, uint64_t instructions);

static inline void
census_instruction(uintptr_t pc)
{
	if (census.places != nullptr && range_has(census.code, pc))
		__atomic_fetch_add(&census.places[pc - census.code.start], 1,
		    __ATOMIC_RELAXED);
}

#endif
