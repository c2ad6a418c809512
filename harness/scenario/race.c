/* A scenario's `threads' and `schedule'. */
#include "harness/scenario/plan.h"

const char *const action_names[] = { "yield", "linger", "overflow", "pmi",
	"tick", "preempt", "migrate", "nmi", nullptr };

/* Why these moves cannot be played together, or NULL. */
const char *
race_objection(const struct plan *plan, const struct race *race)
{
	const struct move *end = race->moves + race->nmoves;
	int failures = 0, user = -1;
	const struct step *s;

	for (const struct move *m = race->moves; m < end; m++) {
		s = PALETTE(plan, m->step);
		if (s->fail != FAIL_NOTHING && ++failures > 1)
			return ("only one start of a race may have 'fail'");
		if (s->verb != DO_PMCSTAT && s->verb != DO_PMCCONTROL)
			continue;
		if (user >= 0 && user != m->thread)
			return ("only one thread may use pmcstat and "
				"pmccontrol");
		user = m->thread;
	}
	return (nullptr);
}

static const char *
objection(const struct step *s)
{
	if (s->verb == DO_MODULE && s->choice == MODULE_LOAD)
		return ("a thread cannot load the module");
	if (s->verb == DO_STOP && s->choice != STOP_NOW)
		return ("a thread can only 'stop: now'");
	if (s->verb == DO_WAIT && s->value > PS_PER_S)
		return ("a thread may wait for 1s at most");
	return (step_objection(s));
}

/* What a call returns depends on who comes first, unless the file says. */
static bool
add_move(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	struct plan *plan = b->context;
	struct race *race = plan->race;
	struct step s;

	if (!step_read(b, node, &s))
		return (false);
	if (objection(&s) != nullptr)
		return (bind_fail(b, node, "%s", objection(&s)));
	if (race->nmoves == MAX_MOVES)
		return (bind_fail(b, node,
		    "more than the limit of %d steps in threads", MAX_MOVES));
	if (bind_find(b, node, "expect") == nullptr)
		s.expect = EXPECT_ANYTHING;
	plan->uses_sampler |= s.verb <= DO_STOP;
	race->moves[race->nmoves++] = (struct move){ race->nthreads,
		(uint8_t)plan->palette->len };
	g_array_append_val(plan->palette, s);
	return (true);
}

static bool
bind_moves(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (bind_each(b, f, node, add_move, nullptr));
}

static bool
add_thread(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	static const struct field fields[] = {
		{ "cpu", bind_cpu },
		{ "steps", bind_moves },
		{},
	};
	struct plan *plan = b->context;
	struct race *race = plan->race;
	int cpu = ALL_CPUS;

	if (race->nthreads == MAX_THREADS)
		return (bind_fail(
		    b, node, "more than the limit of %d threads", MAX_THREADS));
	if (!bind_mapping(b, node, fields, &cpu))
		return (false);
	race->cpus[race->nthreads] = cpu != ALL_CPUS ?
	    cpu :
	    race->nthreads % (int)plan->cpus;
	race->nthreads++;
	return (true);
}

static bool
leaves_module_up(const struct plan *plan)
{
	for (unsigned i = 0; i < plan->steps->len; i++)
		if (STEP(plan, i)->verb == DO_MODULE &&
		    (STEP(plan, i)->choice != MODULE_LOAD ||
			STEP(plan, i)->expect != 0))
			return (false);
	return (true);
}

bool
bind_threads(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	struct plan *plan = b->context;

	plan->race = g_new0(struct race, 1);
	if (!bind_each(b, f, node, add_thread, nullptr))
		return (false);
	if (plan->race->nmoves == 0)
		return (bind_fail(b, node, "threads: none has any 'steps'"));
	if (!plan->variant->scenario->is_menu &&
	    race_objection(plan, plan->race) != nullptr)
		return (bind_fail(
		    b, node, "threads: %s", race_objection(plan, plan->race)));
	return (leaves_module_up(plan) ||
	    bind_fail(b, node, "threads: they need the module to be loaded"));
}

static bool
add_anchor(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
#define KEY(member, key, bind) FIELD(struct anchor, member, key, bind)
	static const struct field fields[] = {
		{ KEY(action, "do", bind_enum), .names = action_names },
		{ KEY(cpu, "cpu", bind_cpu) },
		{ KEY(line, "line", bind_string) },
		{ KEY(visit, "visit", bind_integer), .min = 1,
		    .max = UINT32_MAX },
		{},
	};
	struct anchor a = { NACTIONS, ALL_CPUS, .visit = 1 };
	struct plan *plan = b->context;

	if (!bind_mapping(b, node, fields, &a))
		return (false);
	if (a.action == NACTIONS)
		return (bind_fail(b, node, "schedule: an entry needs 'do'"));
	if (plan->anchors->len == MAX_NUDGES)
		return (bind_fail(b, node,
		    "schedule: more than the limit of %d entries", MAX_NUDGES));
	a.line = g_intern_string(a.line);
	g_array_append_val(plan->anchors, a);
	return (true);
}

bool
bind_schedule(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	const struct plan *plan = b->context;

	if (plan->race == nullptr)
		return (bind_fail(b, node, "'schedule' needs 'threads'"));
	return (bind_each(b, f, node, add_anchor, nullptr));
}
