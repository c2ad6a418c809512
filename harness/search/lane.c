/* One lane of a search: a world, and a run of races in it. */
#include "harness/engine/run.h"
#include "harness/engine/worker.h"
#include "harness/search/explore.h"
#include "harness/search/needs.h"
#include "harness/search/program.h"
#include "harness/search/search.h"
#include "harness/search/sweep.h"

/*
 * Early lanes are short, so that a short search sees many worlds; later ones
 * are longer, for steering to get deeper.  A shorter search is thus the
 * beginning of a longer one.
 */
#define FIRST_LENGTH 512
#define LANES_PER_DOUBLING 32
#define DOUBLINGS 4
#define MAX_LANES (1U << 24)

#define SHARES 16 /* of one plan's exhaustive search */
#define VERIFY_EVERY 64

struct lane {
	const struct search *search;
	struct tally tally;
	struct lead lead;
	GArray *leads;
};

static uint64_t
length_of(uint32_t lane)
{
	return (FIRST_LENGTH << MIN(lane / LANES_PER_DOUBLING, DOUBLINGS));
}

static uint64_t
runs_before(uint32_t lane)
{
	uint32_t rising = MIN(lane, LANES_PER_DOUBLING * DOUBLINGS);
	uint64_t runs = (lane - rising) * length_of(lane);

	while (rising-- > 0)
		runs += length_of(rising);
	return (runs);
}

uint32_t
lane_count(const struct search *s)
{
	uint32_t count = 0;

	if (s->preemptions >= 0)
		return (s->plans->len * SHARES);
	for (uint32_t bit = MAX_LANES / 2; bit > 0; bit /= 2)
		count |= runs_before(count | bit) < s->max_runs ? bit : 0;
	return (count + 1);
}

const struct plan *
lane_plan(const struct search *s, uint32_t lane, GRand **dice, GError **err)
{
	const guint32 seed[] = { (guint32)s->seed, s->seed >> 32, lane };

	*dice = g_rand_new_with_seed_array(seed, nitems(seed));
	if (s->plans != nullptr)
		return (s->plans->pdata[lane % s->plans->len]);
	return (world_draw(s->profiles, *dice, err));
}

static void
keep_leads(struct lane *l, const struct race *race)
{
	l->lead.run = (uint32_t)l->tally.runs++;
	l->tally.samples += outcome.samples;
	if (outcome.nfindings == 0)
		return;
	l->lead.race = *race;
	l->lead.needs = needs_of_race(arena_plan(), race);
	for (uint32_t i = 0; i < outcome.nfindings; i++) {
		strncpy(l->lead.fault.rule, outcome.findings[i].rule,
		    sizeof(l->lead.fault.rule));
		strncpy(l->lead.fault.kind, outcome.findings[i].kind,
		    sizeof(l->lead.fault.kind));
		leads_add(l->leads, &l->lead);
	}
}

/* Returns whether to stop. */
static bool
finish_run(struct lane *l, const struct race *race, bool is_brief)
{
	keep_leads(l, race);
	if (l->tally.runs % VERIFY_EVERY != 0)
		return (engine_kind != ENGINE_NATIVE && search_must_stop());
	arena_verify(race, is_brief);
	return (search_must_stop());
}

/* Every share begins with the run that has no nudge; one counts it. */
static bool
judge(const struct race *race, void *arg)
{
	struct lane *l = arg;

	return ((race->nnudges > 0 || l->lead.lane < l->search->plans->len) &&
	    finish_run(l, race, false));
}

static void
play_all(struct lane *l)
{
	const struct search *s = l->search;
	struct race race = *arena_plan()->race;
	const struct quest q = { s->preemptions, nullptr,
		l->lead.lane / s->plans->len, SHARES, judge, l };

	if (s->is_sweep)
		sweep(&race, &q);
	else
		explore(&race, &q);
}

static void
begin_programs(const struct search *s, GRand *dice)
{
	program_begin(arena_plan(), dice);
	if (s->retried != nullptr)
		program_omit_sampler(s->retried->needs);
	else if (s->subject->sample_start == 0)
		program_omit_sampler(UINT64_MAX);
}

static void
play_some(struct lane *l, GRand *dice)
{
	const struct search *s = l->search;
	const struct tactics t = { s->strategy, dice, s->plans != nullptr };
	uint64_t runs = MIN(
	    length_of(l->lead.lane), s->max_runs - runs_before(l->lead.lane));
	const struct race *race;
	bool is_brief;

	if (!t.has_program)
		begin_programs(s, dice);
	do
		race = strategy_play(&t, &is_brief);
	while (!finish_run(l, race, is_brief) && l->tally.runs < runs);
}

/* In a worker.  An outcome comes first, to say whether pmcsim has failed. */
void
lane_play(const struct search *s, uint32_t lane, int fd)
{
	struct lane l = { s, .lead.lane = lane,
		.leads = g_array_new(FALSE, FALSE, sizeof(struct lead)) };
	GError *error = nullptr;
	const struct plan *plan;
	GRand *dice;

	run_answers_to(fd);
	plan = lane_plan(
	    s, s->retried != nullptr ? s->retried->lane : lane, &dice, &error);
	if (s->retried != nullptr)
		g_rand_set_seed(dice, lane);
	if (error != nullptr)
		run_cannot("%s", error->message);
	g_strlcpy(
	    l.lead.vendor, vendor_of(&plan->machine), sizeof(l.lead.vendor));
	if (!arena_open(s->subject, plan))
		keep_leads(&l, &(struct race){ 1, 1 });
	else if (s->preemptions >= 0)
		play_all(&l);
	else
		play_some(&l, dice);
	run_answer_with(&l.tally, sizeof(l.tally));
	write_all(fd, l.leads->data, l.leads->len * sizeof(struct lead));
}
