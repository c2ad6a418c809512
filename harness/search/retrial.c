/*
 * Playing a scenario's race by its schedule.  After an edit of the subject a
 * case's nudges may land elsewhere, so before its fault is called gone, other
 * schedules of the same threads are tried.
 */
#include <stdio.h>

#include "harness/search/explore.h"
#include "harness/search/search.h"

#define RUNS (engine_kind == ENGINE_NATIVE ? 20000U : 1000U)
#define SEED 1

static bool
search_for(struct race *race, const struct fault *fault)
{
	const struct plan *plan = arena_plan();
	g_autoptr(GRand) dice = g_rand_new_with_seed(SEED);
	const struct tactics t = { STRATEGY_STEERED, dice, true };
	bool is_brief;

	if (explore_for(
		race, fault, plan->anchors->len, ANCHOR(plan, 0), RUNS / 2) ||
	    explore_for(race, fault, 1, nullptr, RUNS))
		return (true);
	for (unsigned n = 0; plan->anchors->len > 1 && n < RUNS; n++) {
		*race = *strategy_play(&t, &is_brief);
		if (arena_shows(fault))
			return (true);
	}
	return (false);
}

/* "rule (kind)" */
static bool
parse_fault(const char *name, struct fault *f)
{
	return (sscanf(name, "%23s (%95[^)]", f->rule, f->kind) == 2);
}

static void
tell(struct race *race, const struct cue *cue)
{
	facts.is_quiet = false;
	arena_play(race, cue);
	facts.is_quiet = true;
}

void
retrial(const struct subject *s, const struct plan *plan, bool may_search)
{
	char *const *saved = plan->variant->scenario->findings;
	const struct cue cue = { ANCHOR(plan, 0), plan->anchors->len };
	struct race race = *plan->race;
	struct fault fault;
	bool fits;

	if (!arena_open(s, plan))
		return;
	tell(&race, &cue);
	fits = race.nnudges == cue.nanchors;
	if (may_search && cue.nanchors > 0 && saved != nullptr &&
	    saved[0] != nullptr && parse_fault(saved[0], &fault) &&
	    !arena_shows(&fault)) {
		if (search_for(&race, &fault)) {
			tell(&race, &(struct cue){});
			outcome.fit = FIT_MOVED;
			return;
		}
		race = *plan->race;
		tell(&race, &cue);
	}
	outcome.fit = fits ? FIT_EXACT : FIT_LOST;
}
