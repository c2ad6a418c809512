/*
 * Each race has a session in one thread, and only a few kinds of disturbance.
 * So a fault that ends most runs with one kind cannot hide those of the others
 * (Groce and others, "Swarm Testing", ISSTA 2012).
 */
#include "harness/search/program.h"

#include "harness/search/needs.h"

#define MAX_DRAWN 24

/* A step's kind is its verb, or one of these. */
enum {
	FAILING = NVERBS, /* a start */
	USER_BEGINS,	  /* to sample */
	USER_ENDS,
	LURKING, /* a wait that takes no time to speak of */
	NKINDS,
};

static const struct plan *world;
static GRand *dice;
static uint64_t wanted = UINT64_MAX; /* the kinds that may disturb */

static struct {
	uint8_t count;
	uint8_t steps[MAX_MOVES];
} kinds[NKINDS];

static unsigned
below(unsigned n)
{
	return (g_rand_int(dice) % n);
}

static int
kind_of(const struct step *s)
{
	if (s->verb == DO_PMCSTAT && s->choice == PMCSTAT_SAMPLE)
		return (USER_BEGINS);
	if (s->verb == DO_PMCSTAT && s->choice == PMCSTAT_EXIT)
		return (USER_ENDS);
	if (s->verb == DO_WAIT && s->value < PS_PER_US)
		return (LURKING);
	return (s->fail != FAIL_NOTHING ? FAILING : (int)s->verb);
}

void
program_begin(const struct plan *w, GRand *d)
{
	int kind;

	world = w;
	dice = d;
	for (unsigned i = 0; i < w->palette->len; i++) {
		kind = kind_of(PALETTE(w, i));
		kinds[kind].steps[kinds[kind].count++] = (uint8_t)i;
	}
}

/* Userland's sessions take its place, with disturbances of these needs only. */
void
program_omit_sampler(uint64_t needs)
{
	const struct step *s;

	kinds[DO_START] = kinds[USER_BEGINS];
	kinds[DO_STOP] = kinds[USER_ENDS];
	kinds[FAILING] = kinds[DO_PROCESS];
	wanted = 0;
	for (unsigned i = 0; i < world->palette->len; i++) {
		s = PALETTE(world, i);
		if (s->verb > DO_STOP && (needs_of_step(s) & needs) != 0)
			wanted |= UINT64_C(1) << kind_of(s);
	}
}

static int
draw_disturbance(void)
{
	static const int weighted[] = { DO_START, DO_START, DO_START, DO_STOP,
		DO_STOP, DO_STOP, FAILING, FAILING, FAILING, DO_PROCESS,
		DO_PROCESS, DO_PROCESS, USER_BEGINS, USER_BEGINS, USER_BEGINS,
		DO_PMCSTAT, DO_MODULE, DO_MODULE, DO_BUSY, DO_BUSY, DO_MHZ,
		DO_MPERF, DO_PMCCONTROL, DO_BIND };
	int kind;

	do
		kind = weighted[below(nitems(weighted))];
	while ((wanted >> kind & 1) == 0);
	return (kind);
}

/* A move that the race cannot have is left out. */
static void
insert(struct race *race, int index, int thread, int kind)
{
	struct move *m = &race->moves[index];

	if (race->nmoves >= MAX_DRAWN)
		return;
	memmove(m + 1, m, (race->nmoves++ - index) * sizeof(*m));
	*m = (struct move){ (uint8_t)thread,
		kinds[kind].steps[below(kinds[kind].count)] };
	if (kind != DO_WAIT && race_objection(world, race) != nullptr)
		program_remove(race, index);
}

static void
append(struct race *race, int thread, int kind)
{
	insert(race, race->nmoves, thread, kind);
}

void
program_remove(struct race *race, int index)
{
	struct move *m = &race->moves[index];

	memmove(m, m + 1, (--race->nmoves - index) * sizeof(*m));
}

static void
append_session(struct race *race, int thread, int begin, int during, int end)
{
	append(race, thread, begin);
	if (below(8) != 0)
		append(race, thread, DO_WAIT);
	if (during >= 0)
		append(race, thread, during);
	if (below(8) != 0)
		append(race, thread, end);
}

/* Left to itself, a disturbance would seldom come when a call does. */
static void
append_disturbance(struct race *race, int thread, int kind)
{
	int i = 0;

	while (i < race->nmoves &&
	    kind_of(PALETTE(world, race->moves[i].step)) != DO_WAIT)
		i++;
	if (below(2) == 0) {
		append(race, thread, DO_WAIT);
		if (below(4) != 0)
			race->moves[race->nmoves - 1].step =
			    race->moves[i].step;
	}
	if (below(2) == 0)
		append(race, thread, LURKING);
	if (kind == USER_BEGINS && below(2) == 0)
		append_session(race, thread, USER_BEGINS, -1, USER_ENDS);
	else
		append(race, thread, kind);
	if (kind == DO_START && below(2) == 0)
		append(race, thread, DO_WAIT);
}

/* A roll-back frees in haste, so have a thread ready on another CPU. */
static void
append_failure(struct race *race, int rival)
{
	append(race, 0, FAILING);
	race->cpus[1] =
	    (uint16_t)((PALETTE(world, race->moves[0].step)->cpu + 1) %
		(int)world->cpus);
	append(race, 1, LURKING);
	append(race, 1, rival);
}

void
program_draw(struct race *race)
{
	const int swarm[] = { draw_disturbance(), draw_disturbance() };

	race->nthreads = below(6) == 0 ? 3 : 2;
	race->nmoves = race->nnudges = 0;
	for (int t = 0; t < race->nthreads; t++)
		race->cpus[t] = (uint16_t)below(world->cpus);
	if (swarm[0] == FAILING) {
		/* An exit reads hwpmc's lists without its lock. */
		append_failure(race, below(2) == 0 ? DO_PROCESS : swarm[1]);
		if (below(2) == 0)
			return;
	}
	for (int n = below(6) == 0 ? 2 : 1; n > 0; n--)
		append_session(
		    race, 0, DO_START, below(4) == 0 ? swarm[0] : -1, DO_STOP);
	for (int t = 1; t < race->nthreads; t++)
		for (int n = below(3) == 0 ? 2 : 1; n > 0; n--)
			append_disturbance(race, t, swarm[below(4) != 0]);
}

void
program_change(struct race *race)
{
	int index = (int)below(race->nmoves + 1);
	int thread = (int)below(race->nthreads);
	unsigned how = below(8);

	if (how < 3 && index < race->nmoves)
		program_remove(race, index);
	if (how == 7)
		race->cpus[thread] = (uint16_t)below(world->cpus);
	else if (how >= 2)
		insert(race, index, thread,
		    how % 3 == 0 ? DO_WAIT : draw_disturbance());
}
