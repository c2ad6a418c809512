/*
 * From leads to cases.  The simplest lead of each fault is shrunk, and those
 * that it then covers are dropped; and so on, until none is left.
 */
#include "harness/engine/run.h"
#include "harness/engine/worker.h"
#include "harness/search/needs.h"
#include "harness/search/search.h"

/* A longer search meets rarer faults, which take longer to meet again. */
#define ALONE_SHARE 10
#define LEAST_ALONE_RUNS 2500

struct shrunk {
	struct lead lead;
	char *script;
};

struct round {
	const struct search *search;
	GArray *chosen; /* of struct lead */
	GArray *done;	/* of struct shrunk */
	GError **err;
};

#define SHRUNK(done, i) (&g_array_index(done, struct shrunk, i))

static void
shrink_one(unsigned index, int fd, void *arg)
{
	const struct round *r = arg;
	struct lead *lead = LEAD(r->chosen, index);
	struct anchor anchors[MAX_NUDGES];
	const struct plan *plan;
	unsigned nanchors = 0;
	char *script;
	GRand *dice;

	run_answers_to(fd);
	plan = lane_plan(r->search, lead->lane, &dice, nullptr);
	if (arena_open(r->search->subject, plan)) {
		shrink(lead);
		nanchors = schedule_anchors(&lead->race, anchors);
	}
	script = script_format(plan, &lead->race, anchors, nanchors);
	run_answer_with(lead, sizeof(*lead));
	write_all(fd, script, strlen(script));
}

static void
on_shrunk(unsigned index, const GString *answer, const char *death, void *arg)
{
	const struct round *r = arg;
	struct shrunk s = { *LEAD(r->chosen, index) };
	struct lead told;
	const char *p;

	p = run_read_extra(
	    answer, death, sizeof(told), r->search->subject, r->err);
	if (p == nullptr)
		return;
	memcpy(&told, p, sizeof(told));
	s.lead.needs = told.needs;
	s.lead.race = told.race;
	s.script = g_strdup(p + sizeof(told));
	g_array_append_val(r->done, s);
}

static bool
is_covered(const struct lead *lead, const GArray *done, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (lead_covers(&SHRUNK(done, i)->lead, lead))
			return (true);
	return (false);
}

/* Move one lead of each fault from `pending' to the round. */
static void
choose(struct round *r, GArray *pending)
{
	unsigned j, kept = 0;
	struct lead *lead;

	g_array_set_size(r->chosen, 0);
	for (unsigned i = 0; i < pending->len; i++) {
		if (is_covered(lead = LEAD(pending, i), r->done, r->done->len))
			continue;
		for (j = 0; j < r->chosen->len &&
		    !leads_are_alike(LEAD(r->chosen, j), lead);)
			j++;
		if (j == r->chosen->len)
			g_array_append_val(r->chosen, *lead);
		else
			*LEAD(pending, kept++) = *lead;
	}
	g_array_set_size(pending, kept);
}

static struct plan *
plan_of(const struct search *s, const struct shrunk *found, GError **err)
{
	g_auto(GStrv) needs = needs_names(found->lead.needs);
	g_autofree char *joined = g_strjoinv("+", needs);
	g_autofree char *name = g_strconcat(
	    "race", *joined != '\0' ? ":" : "", joined, nullptr);
	g_autoptr(GRand) dice = nullptr;
	const struct plan *world = lane_plan(s, found->lead.lane, &dice, err);
	struct scenario *scenario;

	if (world == nullptr ||
	    (scenario = scenario_parse(name, name, found->script, err)) ==
		nullptr)
		return (nullptr);
	scenario->folder = world->variant->scenario->folder;
	scenario->findings = g_new0(char *, 2);
	scenario->findings[0] = g_strdup_printf(
	    "%s (%s)", found->lead.fault.rule, found->lead.fault.kind);
	return (plan_make(scenario->variants->pdata[0], world->profile, err));
}

static bool
shrink_all(const struct search *s, GArray *leads, GArray *done, GError **err)
{
	g_autoptr(GArray)
	    chosen = g_array_new(FALSE, FALSE, sizeof(struct lead));
	struct round r = { s, chosen, done, err };

	g_array_sort(leads, lead_compare);
	for (choose(&r, leads); chosen->len > 0; choose(&r, leads))
		if (!work_run(&(struct work){ chosen->len, s->jobs, &r,
				  shrink_one, on_shrunk },
			err) ||
		    *err != nullptr)
			return (false);
	return (true);
}

static bool
is_shared(const struct lead *lead)
{
	return ((lead->needs & (NEED(DO_START) | NEED(DO_STOP))) != 0 &&
	    (lead->needs & NEED(DO_PMCSTAT)) != 0);
}

/*
 * A fault of userland's own PMCs may have been seen only beside the sampler,
 * which fills the rings for it.  A search of its world with no sampler tells.
 */
static bool
try_userland_alone(
    const struct search *s, struct lead shared, GArray *done, GError **err)
{
	struct search alone = { s->subject, .seed = s->seed, .preemptions = -1,
		.retried = &shared, .jobs = s->jobs, .shards = 1,
		.profiles = s->profiles,
		.max_runs = MAX(s->runs / ALONE_SHARE, LEAST_ALONE_RUNS) };

	if (!search_run(&alone, err))
		return (false);
	for (unsigned i = alone.leads->len; i-- > 0;) {
		LEAD(alone.leads, i)->lane = shared.lane;
		if (!lead_covers(LEAD(alone.leads, i), &shared))
			g_array_remove_index(alone.leads, i);
	}
	return (shrink_all(s, alone.leads, done, err));
}

static bool
explain_shared(const struct search *s, GArray *done, GError **err)
{
	g_array_sort(done, lead_compare);
	for (unsigned i = 0, count = done->len; i < count; i++)
		if (is_shared(&SHRUNK(done, i)->lead) &&
		    !is_covered(&SHRUNK(done, i)->lead, done, i) &&
		    !try_userland_alone(s, SHRUNK(done, i)->lead, done, err))
			return (false);
	return (true);
}

GPtrArray *
triage(const struct search *s, GError **err)
{
	g_autoptr(GArray)
	    done = g_array_new(FALSE, FALSE, sizeof(struct shrunk));
	g_autoptr(GPtrArray) plans = g_ptr_array_new();
	struct plan *plan;

	if (!shrink_all(s, s->leads, done, err) ||
	    (s->plans == nullptr && !s->was_interrupted &&
		!explain_shared(s, done, err)))
		return (nullptr);
	g_array_sort(done, lead_compare);
	for (unsigned i = 0; i < done->len; i++) {
		if (is_covered(&SHRUNK(done, i)->lead, done, i))
			continue;
		if ((plan = plan_of(s, SHRUNK(done, i), err)) == nullptr)
			return (nullptr);
		g_ptr_array_add(plans, plan);
	}
	return (g_steal_pointer(&plans));
}
