/*
 * Taking from a race whatever its fault does not need.  Each cut renumbers the
 * steps, so the nudges are kept by their source lines.
 */
#include "harness/search/explore.h"
#include "harness/search/needs.h"
#include "harness/search/program.h"
#include "harness/search/search.h"

/* For looking along the nudges' lines, and for one nudge anywhere. */
#define GUIDED_DEPTH 4
#define GUIDED_RUNS 100
#define BLIND_RUNS 5000

struct draft {
	struct race race;
	struct anchor anchors[MAX_NUDGES];
	unsigned nanchors;
};

static const struct fault *fault;
static struct draft best;

static bool
adopt(const struct race *race)
{
	best.race = *race;
	best.nanchors = schedule_anchors(race, best.anchors);
	return (true);
}

static bool
try(struct draft *d)
{
	arena_play(&d->race, &(struct cue){ d->anchors, d->nanchors });
	return ((arena_shows(fault) ||
		    (d->nanchors > 0 && d->nanchors <= GUIDED_DEPTH &&
			explore_for(&d->race, fault, d->nanchors, d->anchors,
			    GUIDED_RUNS))) &&
	    adopt(&d->race));
}

static bool
try_blindly(struct draft *d)
{
	return (explore_for(&d->race, fault, 1, nullptr, BLIND_RUNS) &&
	    adopt(&d->race));
}

static bool
without_nudge(unsigned i)
{
	struct draft d = best;

	memmove(&d.anchors[i], &d.anchors[i + 1],
	    (--d.nanchors - i) * sizeof(d.anchors[0]));
	return (try(&d));
}

/* A scenario needs one step at least. */
static bool
without_move(int i)
{
	struct draft d = best;

	program_remove(&d.race, i);
	return (d.race.nmoves > 0 && try(&d));
}

static bool
without_failure(int i)
{
	const struct plan *plan = arena_plan();
	const struct step *s, *was = PALETTE(plan, best.race.moves[i].step);
	struct draft d = best;

	for (unsigned j = 0;
	    was->fail != FAIL_NOTHING && j < plan->palette->len; j++) {
		s = PALETTE(plan, j);
		d.race.moves[i].step = (uint8_t)j;
		if (needs_of_step(s) == NEED(DO_START) &&
		    s->value == was->value)
			return (try(&d));
	}
	return (false);
}

static bool
is_user_sampling(int step)
{
	const struct step *s = PALETTE(arena_plan(), step);

	return (s->verb == DO_PMCSTAT && s->choice == PMCSTAT_SAMPLE);
}

/* Where userland samples already, a second PMC of its own can fill the rings.
 */
static bool
try_with_more_userland(const struct draft *base)
{
	struct move *m;
	struct draft d;
	int at = 0;

	while (at < base->race.nmoves &&
	    !is_user_sampling(base->race.moves[at].step))
		at++;
	for (unsigned step = 0;
	    at < base->race.nmoves && step < arena_plan()->palette->len;
	    step++) {
		d = *base;
		m = &d.race.moves[at];
		memmove(m + 1, m, (d.race.nmoves++ - at) * sizeof(*m));
		m->step = (uint8_t)step;
		if (is_user_sampling((int)step) && try(&d))
			return (true);
	}
	return (false);
}

/*
 * A fault of the base driver may have borrowed no more than an NMI or a full
 * ring from the sampler.  Shown without it, it can be told from the patch's
 * own.
 */
static bool
without_sampler(void)
{
	struct draft d = best;

	for (int i = d.race.nmoves; i-- > 0;)
		if (PALETTE(arena_plan(), d.race.moves[i].step)->verb <=
		    DO_STOP)
			program_remove(&d.race, i);
	if (d.race.nmoves == best.race.nmoves || d.race.nmoves == 0)
		return (false);
	if (try(&d) || try_with_more_userland(&d) || try_blindly(&d))
		return (true);
	/* Or a call, in which to be moved to another CPU. */
	for (int t = 0; t < d.race.nthreads; t++)
		d.race.cpus[t] = (uint16_t)(t % kern.ncpus);
	return (try_blindly(&d));
}

static bool
cut_once(void)
{
	bool has_cut = false;

	for (unsigned i = best.nanchors; i-- > 0;)
		has_cut |= i < best.nanchors && without_nudge(i);
	for (int i = best.race.nmoves; i-- > 0;)
		has_cut |= without_move(i) || without_failure(i);
	return (has_cut);
}

void
shrink(struct lead *lead)
{
	fault = &lead->fault;
	adopt(&lead->race);
	while (cut_once() || without_sampler())
		continue;
	lead->race = best.race;
	lead->needs = needs_of_race(arena_plan(), &lead->race);
}
