#include "harness/search/needs.h"

/* The low bits are the verbs'.  DO_MODULE's stands for an unload. */
#define FIRST_FAILURE 48
#define SHUTDOWN (FIRST_FAILURE + FAIL_NOTHING)

/* Waiting is no operation, and neither is a place to wait in. */
uint64_t
needs_of_step(const struct step *s)
{
	if (s->verb == DO_WAIT)
		return (0);
	if (s->verb == DO_MODULE && s->choice == MODULE_SHUTDOWN)
		return (NEED(SHUTDOWN));
	return (NEED(s->verb) |
	    (s->fail != FAIL_NOTHING ? NEED(FIRST_FAILURE + s->fail) : 0));
}

uint64_t
needs_of_race(const struct plan *plan, const struct race *race)
{
	uint64_t needs = 0;

	for (int i = 0; i < race->nmoves; i++)
		needs |= needs_of_step(PALETTE(plan, race->moves[i].step));
	for (int i = 0; i < race->nnudges; i++)
		needs |= race->nudges[i].action == ACT_NMI ? NEED(DO_NMI) : 0;
	return (needs);
}

static char *
name_of(int bit)
{
	if (bit > FIRST_FAILURE)
		return (g_strconcat(
		    "fail-", fallible_names[bit - FIRST_FAILURE], nullptr));
	if (bit == SHUTDOWN || bit == DO_MODULE)
		return (g_strdup(bit == SHUTDOWN ? "shutdown" : "unload"));
	return (g_strdup(verb_name(bit)));
}

char **
needs_names(uint64_t needs)
{
	char **names = g_new0(char *, __builtin_popcountll(needs) + 1);

	for (int n = 0; needs != 0; needs &= needs - 1)
		names[n++] = name_of(__builtin_ctzll(needs));
	return (names);
}

char **
needs_of_plan(const struct plan *plan)
{
	struct race race = *plan->race;

	for (unsigned i = 0; i < plan->anchors->len; i++)
		race.nudges[race.nnudges++].action = ANCHOR(plan, i)->action;
	return (needs_names(needs_of_race(plan, &race)));
}

/* Hygon's counters are AMD's, and hwpmc has one back end for both. */
const char *
vendor_of(const struct sim_profile *machine)
{
	if (machine->vendor == SIM_OTHER)
		return ("other");
	return (machine->vendor == SIM_INTEL ? "intel" : "amd");
}
