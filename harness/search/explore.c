#include "harness/search/explore.h"

#include "sim/registers.h"

/* A run that has a finding and goes on for longer has hung or run wild. */
#define WILD_STEPS 20000

static unsigned
choices_at(const struct quest *q, unsigned level, uint32_t step,
    const struct site *site)
{
	const struct anchor *guide = q->guides != nullptr ? &q->guides[level] :
							    nullptr;

	if (level == 0 && q->shares > 1 && step % q->shares != q->share)
		return (0);
	if (guide == nullptr)
		return (site->choices);
	return (guide->line == site->place->name ||
		    guide->line == site->place->location ?
		site->choices & BIT(guide->action) :
		0);
}

/* Play the race with the nudges that it has, and then with each one more. */
bool
explore(struct race *race, const struct quest *q)
{
	unsigned choices, level = race->nnudges;
	g_autoptr(GArray) survey = nullptr;
	uint32_t last;

	if (level < q->depth)
		survey = g_array_new(FALSE, FALSE, sizeof(struct site));
	arena_play(race, &(struct cue){ .survey = survey });
	if (q->judge(race, q->arg))
		return (true);
	if (survey == nullptr)
		return (false);
	last = outcome.nfindings > 0 ? MIN(survey->len, WILD_STEPS) :
				       survey->len;
	for (uint32_t step = level > 0 ? race->nudges[level - 1].step + 1 : 1;
	    step <= last; step++) {
		choices = choices_at(q, level, step,
		    &g_array_index(survey, struct site, step - 1));
		for (; choices != 0; choices &= choices - 1) {
			race->nudges[level] = (struct nudge){ step,
				__builtin_ctz(choices) };
			race->nnudges = (uint8_t)(level + 1);
			if (explore(race, q))
				return (true);
		}
	}
	race->nnudges = (uint8_t)level;
	return (false);
}

struct hunt {
	const struct fault *fault;
	unsigned runs_left;
};

static bool
is_over(const struct race *race, void *arg)
{
	struct hunt *h = arg;

	return (arena_shows(h->fault) || --h->runs_left == 0);
}

/* Look for a schedule of the race's threads that shows the fault. */
bool
explore_for(struct race *race, const struct fault *fault, unsigned depth,
    const struct anchor *guides, unsigned runs)
{
	struct hunt h = { fault, runs };

	race->nnudges = 0;
	return (explore(race,
		    &(struct quest){
			depth, guides, .judge = is_over, .arg = &h }) &&
	    arena_shows(fault));
}
