/*
 * Each race has a session in one thread, and only a few kinds of disturbance.
 * So a fault that ends most runs with one kind cannot hide those of the others
 * (Groce and others, "Swarm Testing", ISSTA 2012).
 */
#include "harness/search/program.h"

#include "harness/search/needs.h"

#define MAX_DRAWN 14

/* Kinds of step, which are verbs apart from a start that fails. */
#define FAILING NVERBS
#define NKINDS (FAILING + 1)

static const struct plan *world;
static GRand *dice;
static int opener, closer; /* the kinds that begin and end a session */

static struct {
	uint8_t count;
	uint8_t steps[MAX_MOVES];
} kinds[NKINDS];

static unsigned
below(unsigned n)
{
	return (g_rand_int(dice) % n);
}

void
program_begin(const struct plan *w, bool has_sampler, GRand *d)
{
	const struct step *s;
	int kind;

	world = w;
	dice = d;
	opener = has_sampler ? DO_START : DO_PMCSTAT;
	closer = has_sampler ? DO_STOP : DO_PMCSTAT;
	for (unsigned i = 0; i < w->palette->len; i++) {
		s = PALETTE(w, i);
		kind = s->fail != FAIL_NOTHING ? FAILING : (int)s->verb;
		kinds[kind].steps[kinds[kind].count++] = (uint8_t)i;
	}
}

static int
draw_disturbance(void)
{
	static const int weighted[] = { DO_START, DO_START, DO_STOP, DO_STOP,
		FAILING, FAILING, FAILING, DO_PROCESS, DO_PROCESS, DO_PMCSTAT,
		DO_PMCSTAT, DO_PMCSTAT, DO_MODULE, DO_MODULE, DO_BUSY, DO_BUSY,
		DO_MHZ, DO_MPERF, DO_PMCCONTROL, DO_BIND };

	return (weighted[below(nitems(weighted))]);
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
	if ((kind == FAILING || kind == DO_PMCSTAT || kind == DO_PMCCONTROL) &&
	    race_objection(world, race) != NULL)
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

void
program_draw(struct race *race)
{
	const int swarm[] = { draw_disturbance(), draw_disturbance() };
	int kind;

	race->nthreads = below(6) == 0 ? 3 : 2;
	race->nmoves = race->nnudges = 0;
	for (int t = 0; t < race->nthreads; t++)
		race->cpus[t] = (uint16_t)below(world->cpus);
	if (swarm[0] == FAILING && below(2) == 0)
		append(race, 0, FAILING);
	for (int n = below(6) == 0 ? 2 : 1; n > 0; n--) {
		append(race, 0, opener);
		if (below(8) != 0)
			append(race, 0, DO_WAIT);
		if (below(4) == 0)
			append(race, 0, swarm[0]);
		if (below(8) != 0)
			append(race, 0, closer);
	}
	for (int t = 1; t < race->nthreads; t++) {
		for (int n = 1 + (int)below(2); n > 0; n--) {
			if (below(2) == 0)
				append(race, t, DO_WAIT);
			append(race, t, kind = swarm[below(2)]);
			n += kind == DO_PMCSTAT && below(2) == 0;
		}
	}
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
