/*
 * The PMCs of a scenario's `allocate' steps.  Each `pmc' step acts on all that
 * it can.  In the end their owner does as pmcstat(8) does: it stops and reads
 * them, closes its log and releases them.
 */
#include "harness/kernel/user_pmc.h"
#include "harness/scenario/play.h"

/* FreeBSD's defaults.  Other scenarios never read the log, and keep it small.
 */
#define LOG_BUFFERS 32
#define LOG_BUFFER_KB 256
#define LOG_TICKS 2 /* for the helper to write what it has been given */

/* One step's work on one PMC, by whichever thread must do it. */
struct job {
	const struct step *step;
	struct user_pmc *pmc;
	int error;
};

static RUN_STATE struct user_pmc *pmcs, *newest;
static RUN_STATE struct process *owner;
static RUN_STATE bool has_log;

void
user_init(const struct plan *plan)
{
	for (unsigned i = 0; i < plan->steps->len; i++) {
		if (STEP(plan, i)->verb == DO_ALLOCATE) {
			module_tune("nbuffers_pcpu", LOG_BUFFERS);
			module_tune("logbuffersize", LOG_BUFFER_KB);
			return;
		}
	}
}

static void
tell(struct user_pmc *pmc, enum pmc_news news, uint64_t value)
{
	FOREACH_CPU(cpu, pmc->request.cpu)
		cpu_sync(&kern.cpus[cpu]);
	emit_on(pmc->request.cpu != ALL_CPUS ?
		&kern.cpus[pmc->request.cpu].sim :
		&kern.cpu->sim,
	    EV_PMC, 0, news, value, pmc);
}

static bool
is_self(const struct user_pmc *pmc)
{
	return (pmc->owner->bit != 0);
}

static int
run(void (*work)(void *), const struct step *s, struct user_pmc *pmc)
{
	struct job job = { s, pmc };

	if (is_self(pmc))
		task_do(pmc->owner->tasks, work, &job);
	else
		work(&job);
	return (job.error);
}

static void
allocate(void *arg)
{
	struct job *job = arg;
	struct user_pmc *pmc = job->pmc;

	job->error = libpmc_allocate(
	    pmc->owner, &pmc->request, job->step->expect, &pmc->id);
	if (job->error != 0)
		return;
	*(newest != nullptr ? &newest->next : &pmcs) = pmc;
	newest = pmc;
	tell(pmc, NEWS_ALLOCATED, 0);
	if (is_self(pmc))
		tell(pmc, NEWS_ATTACHED, pmc->owner->bit);
}

static void
allocate_on(struct step s, int cpu)
{
	struct user_pmc *pmc;

	for (int n = 0; n < (s.all_rows ? MAX_ROWS : 1); n++) {
		pmc = zone_alloc(ZONE_STATE, sizeof(*pmc));
		pmc->request = (struct pmc_request){ s.user.event, cpu, s.value,
			s.user.descendants };
		pmc->owner = s.user.scope == SCOPE_SELF ? program_numbered(0) :
							  owner;
		if (run(allocate, &s, pmc) != 0)
			return;
		s.expect = EXPECT_ANYTHING;
	}
}

static void
allocate_step(const struct step *s)
{
	owner = owner != nullptr ? owner : libpmc_process();
	if (s->value != 0 && !has_log)
		has_log = libpmc_open_log(owner, 0) == 0;
	if (s->user.scope != SCOPE_SYSTEM)
		allocate_on(*s, ALL_CPUS);
	else
		FOREACH_CPU(cpu, s->cpu)
			allocate_on(*s, cpu);
}

static void
retarget(struct user_pmc *pmc, const struct step *s)
{
	const struct process *target = program_numbered(s->user.program);
	bool attaches = s->choice == PMC_ATTACH;

	if (!attaches)
		tell(pmc, NEWS_DETACHING, target->bit);
	if (libpmc_target(owner, attaches ? PMC_OP_PMCATTACH : PMC_OP_PMCDETACH,
		pmc->id, target->proc->pid, s->expect) == 0 &&
	    attaches)
		tell(pmc, NEWS_ATTACHED, target->bit);
}

static void
change_state(struct user_pmc *pmc, int op, int expect)
{
	bool starts = op == PMC_OP_PMCSTART;

	if (starts && !pmc->is_running)
		tell(pmc, NEWS_STARTING, 0);
	if (libpmc_simple(pmc->owner, op, pmc->id,
		(struct call){ .expect = expect }) == 0)
		pmc->is_running = starts;
	tell(pmc, pmc->is_running ? NEWS_STARTED : NEWS_STOPPED, 0);
	pmc->is_gone = op == PMC_OP_PMCRELEASE;
}

static void
read_in_user_mode(struct user_pmc *pmc, int expect)
{
	enum sim_result result;
	uint64_t value = 0;
	uint32_t index;

	if (libpmc_get_msr(pmc->owner, pmc->id, expect, &index) != 0)
		return;
	tell(pmc, NEWS_READING, 0);
	sim_set_ring(&kern.cpu->sim, 3);
	result = sim_rdpmc(&kern.cpu->sim, index, &value);
	sim_set_ring(&kern.cpu->sim, 0);
	if (result == SIM_OK)
		tell(pmc, NEWS_READ, value);
	else
		tell(pmc, NEWS_BAD_INDEX, index);
}

static void
act(void *arg)
{
	const struct job *job = arg;
	const struct step *s = job->step;
	struct user_pmc *pmc = job->pmc;
	uint64_t value;

	if (s->choice <= PMC_DETACH) {
		retarget(pmc, s);
	} else if (s->choice == PMC_RDPMC) {
		read_in_user_mode(pmc, s->expect);
	} else if (s->choice == PMC_READ) {
		tell(pmc, NEWS_READING, 0);
		if (libpmc_read(pmc->owner, pmc->id, s->expect, &value) == 0)
			tell(pmc, NEWS_READ, value);
	} else if (s->choice == PMC_RELEASE) {
		change_state(pmc, PMC_OP_PMCRELEASE, s->expect);
	} else {
		change_state(pmc,
		    s->choice == PMC_START ? PMC_OP_PMCSTART : PMC_OP_PMCSTOP,
		    s->expect);
	}
}

static bool
applies(enum pmc_action action, const struct user_pmc *pmc)
{
	if (pmc->is_gone)
		return (false);
	switch (action) {
	case PMC_ATTACH:
	case PMC_DETACH:
		return (pmc->request.cpu == ALL_CPUS && !is_self(pmc));
	case PMC_STOP:
		return (pmc->is_running);
	case PMC_READ:
		return (pmc->request.reload == 0);
	case PMC_RDPMC:
		return (is_self(pmc) && pmc->is_running);
	case PMC_ABANDON:
		return (!is_self(pmc));
	default:
		return (true);
	}
}

/* hwpmc drops the samples that are queued when a PMC stops; let none be. */
static void
wind_down(enum pmc_action action)
{
	for (struct user_pmc *pmc = pmcs; pmc != nullptr; pmc = pmc->next)
		if (applies(action, pmc))
			tell(pmc, NEWS_STOPPING, 0);
	if (has_log)
		play_settle();
}

/* An exit or an exec takes a process's PMCs from it. */
static void
write_off(const struct process *p)
{
	for (struct user_pmc *pmc = pmcs; pmc != nullptr; pmc = pmc->next) {
		if (pmc->owner == p && !pmc->is_gone)
			tell(pmc, NEWS_ABANDONED, 0);
		pmc->is_gone |= pmc->owner == p;
	}
}

static void
abandon(void)
{
	if (owner == nullptr)
		return;
	module_process_exit(owner->proc, false);
	write_off(g_steal_pointer(&owner));
	has_log = false;
}

/* After this, a record that has a released PMC's id is another PMC's. */
static void
wait_for_log(void)
{
	play_step(&(struct step){ DO_WAIT, .value = LOG_TICKS * kern.tick_ps });
	for (struct user_pmc *pmc = pmcs; pmc != nullptr; pmc = pmc->next)
		pmc->id = pmc->is_gone ? UINT32_MAX : pmc->id;
}

static void
pmc_step(const struct step *s)
{
	bool was_parked = kern.is_parked;

	if (s->choice == PMC_STOP || s->choice >= PMC_RELEASE)
		wind_down(s->choice);
	if (s->choice == PMC_READ)
		programs_yield();
	if (s->choice == PMC_ABANDON)
		abandon();
	for (struct user_pmc *pmc = pmcs; pmc != nullptr; pmc = pmc->next)
		if (applies(s->choice, pmc))
			run(act, s, pmc);
	if (s->choice == PMC_START || s->choice == PMC_STOP)
		programs_yield();
	if (s->choice >= PMC_RELEASE)
		wait_for_log();
	if (kern.is_parked != was_parked)
		workloads_park(was_parked);
}

static void
soft_step(const struct step *s)
{
	struct kcpu *home = kern.cpu;

	FOREACH_CPU(cpu, s->cpu) {
		thread_migrate(&kern.cpus[cpu]);
		for (uint64_t n = 0; n < s->value; n++) {
			soft_fire();
			cpu_spend(PS_PER_US);
		}
	}
	thread_migrate(home);
}

void
user_step(const struct step *s)
{
	if (s->verb == DO_PROGRAM && s->choice >= PROGRAM_EXEC)
		write_off(program_numbered(s->user.program));
	if (s->verb == DO_ALLOCATE)
		allocate_step(s);
	else if (s->verb == DO_PMC)
		pmc_step(s);
	else if (s->verb == DO_PROGRAM)
		program_step(s);
	else
		soft_step(s);
}

static void
close_log(void)
{
	libpmc_call(owner, PMC_OP_CLOSELOG, nullptr, (struct call){});
	wait_for_log();
	for (struct user_pmc *pmc = pmcs; pmc != nullptr; pmc = pmc->next)
		if (pmc->owner == owner && pmc->request.reload != 0)
			tell(pmc, NEWS_LOG_CLOSED, 0);
}

void
user_finish(void)
{
	if (pmcs != nullptr) {
		pmc_step(&(struct step){ DO_PMC, PMC_STOP });
		pmc_step(&(struct step){ DO_PMC, PMC_READ });
		if (has_log)
			close_log();
		pmc_step(&(struct step){ DO_PMC, PMC_RELEASE });
	}
	abandon();
	programs_finish();
}
