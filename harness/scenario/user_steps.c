/* Reading the steps of user.h, and checking that their order makes sense. */
#include "harness/kernel/process.h"
#include "harness/scenario/plan.h"

#define MAX_SOFT_EVENTS 10000000
#define MAX_ALL_THREADS 1024
#define MAX_ALLOCATIONS 64

#define KEY(member, key, bind) FIELD(struct step, member, key, bind)
#define NAMES(...) .names = ((const char *const[]){ __VA_ARGS__, nullptr })
#define PROGRAM(key) \
	KEY(user.program, key, bind_integer), .max = MAX_PROGRAMS - 1

const struct field allocate_fields[] = {
	{ KEY(user.event, "allocate", bind_pmu_event) },
	{ KEY(user.scope, "mode", bind_enum),
	    NAMES("system", "process", "self") },
	{ KEY(value, "every", bind_count) },
	{ KEY(cpu, "cpu", bind_cpu) },
	{ KEY(user.descendants, "descendants", bind_bool) },
	{ KEY(all_rows, "all_rows", bind_bool) },
	{ KEY(expect, "expect", bind_expect) },
	{},
};

const struct field pmc_fields[] = {
	{ KEY(choice, "pmc", bind_enum),
	    NAMES("attach", "detach", "start", "stop", "read", "rdpmc",
		"release", "abandon") },
	{ PROGRAM("target") },
	{ KEY(expect, "expect", bind_expect) },
	{},
};

const struct field program_fields[] = {
	{ KEY(choice, "program", bind_enum),
	    NAMES("launch", "thread", "thread-exit", "fork", "mmap", "exec",
		"exec-setuid", "exit") },
	{ PROGRAM("of") },
	{ KEY(user.threads, "threads", bind_integer), .min = 1,
	    .max = MAX_PROGRAM_THREADS },
	{ KEY(user.work.slice_ps, "slice", bind_duration) },
	{ KEY(user.work, "rates", bind_rates) },
	{},
};

const struct field soft_fields[] = {
	{ KEY(value, "soft", bind_integer), .min = 1, .max = MAX_SOFT_EVENTS },
	{ KEY(cpu, "cpu", bind_cpu) },
	{},
};

/* What the steps so far have made. */
struct progress {
	uint32_t threads[MAX_PROGRAMS];
	uint32_t programs;
	uint32_t all_threads;
	uint32_t allocations;
	unsigned scopes; /* a bit for each that a PMC now has */
	bool is_loaded;
};

static bool
is_users(const struct step *s)
{
	return (s->verb >= DO_ALLOCATE && s->verb <= DO_SOFT);
}

static const char *
object_to_allocate(const struct step *s, struct progress *at)
{
	const struct user_step *u = &s->user;

	if (u->scope != SCOPE_SYSTEM && s->cpu != ALL_CPUS)
		return ("'cpu' goes only with 'mode: system'");
	if (u->scope != SCOPE_PROCESS && u->descendants)
		return ("'descendants' goes only with 'mode: process'");
	if (u->scope == SCOPE_SELF && at->threads[0] == 0)
		return ("'mode: self' needs program 0 to be running");
	if (u->scope == SCOPE_SELF && s->value != 0)
		return ("'mode: self' can only count: its samples would go to "
			"profil(2), which pmcsim does not model");
	if (++at->allocations > MAX_ALLOCATIONS)
		return ("more than the limit of 64 'allocate' steps");
	at->scopes |= 1U << u->scope;
	return (nullptr);
}

static const char *
object_to_pmc(const struct step *s, struct progress *at)
{
	bool names_target = s->choice <= PMC_DETACH;

	if (at->scopes == 0)
		return ("this step needs an 'allocate' before it");
	if (names_target && (at->scopes & 1U << SCOPE_PROCESS) == 0)
		return ("only a PMC with 'mode: process' has a target");
	if (names_target && at->threads[s->user.program] == 0)
		return ("its target is not a running program");
	if (s->choice == PMC_RDPMC && (at->scopes & 1U << SCOPE_SELF) == 0)
		return ("'rdpmc' needs a PMC with 'mode: self'");
	if (s->choice >= PMC_RELEASE)
		at->scopes &= s->choice == PMC_ABANDON ? 1U << SCOPE_SELF : 0;
	return (nullptr);
}

static const char *
object_to_program(const struct step *s, struct progress *at)
{
	uint32_t *threads = &at->threads[s->user.program];
	uint32_t count = MAX(s->user.threads, 1);
	uint64_t slice_ps = s->user.work.slice_ps;

	if (s->choice > PROGRAM_THREAD_EXIT &&
	    (s->user.threads != 0 || slice_ps != 0 || s->user.work.has_rates))
		return ("'threads', 'slice' and 'rates' describe new threads");
	if (slice_ps != 0 && slice_ps < PS_PER_US)
		return ("a slice must be 1us or more");
	if (s->choice != PROGRAM_LAUNCH && *threads == 0)
		return ("that program is not running; see 'program: launch'");
	if (s->choice == PROGRAM_LAUNCH || s->choice == PROGRAM_FORK) {
		if (at->programs == MAX_PROGRAMS)
			return ("more than the limit of 64 programs");
		threads = &at->threads[at->programs++];
	}
	if (s->choice == PROGRAM_THREAD_EXIT && count >= *threads)
		return ("a program's last thread ends with 'program: exit'");
	if (s->choice >= PROGRAM_EXEC) {
		*threads = s->choice != PROGRAM_EXIT;
		at->scopes &= threads == at->threads ? ~(1U << SCOPE_SELF) :
						       ~0U;
	} else if (s->choice == PROGRAM_THREAD_EXIT) {
		*threads -= count;
	} else if (s->choice != PROGRAM_MMAP) {
		*threads += count;
		at->all_threads += count;
	}
	return (at->all_threads > MAX_ALL_THREADS ?
		"more than the limit of 1024 threads" :
		nullptr);
}

static const char *
objection(const struct plan *plan, const struct step *s, struct progress *at)
{
	if (s->verb == DO_MODULE)
		at->is_loaded = s->choice == MODULE_LOAD && s->expect == 0;
	if (!is_users(s))
		return (nullptr);
	if (plan->race != nullptr)
		return ("a scenario with 'threads' cannot have this step; use "
			"'pmcstat'");
	if (s->verb == DO_PROGRAM)
		return (object_to_program(s, at));
	if (!at->is_loaded)
		return ("this step needs the module to be loaded");
	if (s->verb == DO_SOFT)
		return (nullptr);
	return (s->verb == DO_PMC ? object_to_pmc(s, at) :
				    object_to_allocate(s, at));
}

bool
user_check(struct binder *b, const struct plan *plan)
{
	struct progress at = { .is_loaded = !plan->loads_itself };
	const GArray *lists[] = { plan->steps, plan->palette };
	const struct step *s;
	const char *why;

	for (size_t i = 0; i < nitems(lists); i++) {
		for (unsigned j = 0; j < lists[i]->len; j++) {
			s = &g_array_index(lists[i], struct step, j);
			if ((why = objection(plan, s, &at)) != nullptr)
				return (bind_fail(b, s->node, "%s", why));
		}
	}
	return (true);
}

static bool
needs_processes(const struct step *s)
{
	return (s->verb == DO_PROGRAM || s->verb == DO_SOFT ||
	    (s->verb == DO_ALLOCATE &&
		(s->user.scope != SCOPE_SYSTEM ||
		    s->user.event.class == PMC_CLASS_SOFT)));
}

/* Why the plan cannot be played on this subject, or NULL. */
const char *
plan_lacks(const struct plan *plan, const struct subject *s)
{
	if (plan->uses_sampler && !s->abi.has_sampler)
		return ("the subject has no in-kernel sampler: it does not "
			"define both pmc_sample_start() and pmc_sample_stop()");
	if (s->abi.has_processes)
		return (nullptr);
	for (unsigned i = 0; i < plan->steps->len; i++)
		if (needs_processes(STEP(plan, i)))
			return ("the stand-in has no process mode or software "
				"events; pass a built hwpmc.ko");
	return (plan->is_module_only ?
		"it tests code that the stand-in only imitates; pass a built "
		"hwpmc.ko" :
		nullptr);
}
