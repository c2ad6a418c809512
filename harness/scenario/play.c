/*
 * One thread, the director, takes a plan's steps in order.  Around them it
 * loads the module, and in the end releases every PMC and unloads it, so that
 * each scenario also shows whether anything was left behind.
 */
#include "harness/scenario/play.h"

#include "harness/engine/run.h"

#define DIRECTOR_FRAMES 4

/* An entry waits two ticks for user frames, and is swept at the third. */
#define SETTLE_TICKS 4

static bool is_paused;

static void
audit(enum audit_time when)
{
	struct audit a;

	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++) {
		a = (struct audit){ &c->sim };
		if (module_is_up())
			a.rows = pmccontrol_rows(c->id, &a.nrows);
		a.ss_count = hwpmc.ss_count;
		a.handlers = nmi_handler_count() + event_handler_count();
		cpu_sync(c);
		emit_on(&c->sim, EV_AUDIT, 0, when, 0, &a);
	}
}

void
play_checkpoint(void)
{
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++) {
		cpu_sync(c);
		emit_on(&c->sim, EV_CHECKPOINT, 0, 0, 0, &c->sim);
	}
}

static void
wait_for(uint64_t ps)
{
	uint64_t until_ps = kern.now_ps + ps;

	while (kern.now_ps < until_ps)
		thread_sleep(nullptr, until_ps);
}

/*
 * Halt the workloads until the rings are empty, and leave them so.  What stop
 * does with queued samples then shows only in the scenarios made for it.
 */
void
play_settle(void)
{
	if (kern.is_parked)
		return;
	play_checkpoint();
	workloads_park(true);
	wait_for(SETTLE_TICKS * kern.tick_ps + kern.machine.profile->skid_ps);
	emit(EV_SETTLED, 0, 0, nullptr);
}

/* Stopping a counter can set off one last interrupt. */
static void
wait_for_nmis(void)
{
	const struct sim_cpu *sim;

	for (int cpu = 0; cpu < kern.ncpus; cpu++) {
		sim = &kern.cpus[cpu].sim;
		if (sim->in_flight != 0 || sim->nmi_pending != 0 ||
		    sim->nmi_blocked) {
			wait_for(kern.tick_ps + sim->profile->skid_ps);
			return;
		}
	}
}

static void
load(int expect)
{
	if (module_start(expect) == 0)
		audit(AUDIT_LOADED);
}

void
play_end_module(enum op op)
{
	play_checkpoint();
	module_end(op);
}

static void
audit_unloaded(void)
{
	audit(AUDIT_UNLOADED);
	heap_audit();
}

static void
stop(enum stop_kind kind)
{
	if (kind == STOP_SETTLED)
		play_settle();
	else
		play_checkpoint();
	consumer_stop();
	if (kind == STOP_SETTLED)
		workloads_park(false);
}

static void
upset(const struct step *s)
{
	struct sim_perf *reg;
	struct sim_cpu *sim;

	FOREACH_CPU(cpu, s->cpu) {
		cpu_sync(&kern.cpus[cpu]);
		sim = &kern.cpus[cpu].sim;
		reg = s->verb == DO_APERF ? &sim->aperf : &sim->mperf;
		if (s->choice == MSR_SET)
			sim_perf_set(sim, reg, s->value);
		else
			sim_perf_freeze(sim, reg, s->choice == MSR_FREEZE);
	}
}

static void
module_step(const struct step *s)
{
	if (s->choice == MODULE_LOAD) {
		load(s->expect);
	} else if (module_is_up()) {
		play_end_module(
		    s->choice == MODULE_UNLOAD ? OP_UNLOAD : OP_SHUTDOWN);
		audit_unloaded();
	}
}

/* It holds until the next row of the clock or trace. */
static void
change_clock(const struct step *s)
{
	struct sim_point point;

	FOREACH_CPU(cpu, s->cpu) {
		cpu_sync(&kern.cpus[cpu]);
		point = kern.cpus[cpu].sim.point;
		*(s->verb == DO_MHZ ? &point.khz :
				      &point.busy_ppm) = (uint32_t)s->value;
		sim_set_clock(&kern.cpus[cpu].sim, &point);
	}
}

void
play_step(const struct step *s)
{
	switch (s->verb) {
	case DO_START:
		consumer_start(s);
		break;
	case DO_STOP:
		stop(s->choice);
		break;
	case DO_WAIT:
		wait_for(s->value);
		break;
	case DO_MODULE:
		module_step(s);
		break;
	case DO_PMCSTAT:
		pmcstat_step(s);
		break;
	case DO_PMCCONTROL:
		FOREACH_CPU(cpu, s->cpu)
			pmccontrol(cpu, s->choice);
		break;
	case DO_APERF:
	case DO_MPERF:
		upset(s);
		break;
	case DO_NMI:
		FOREACH_CPU(cpu, s->cpu) {
			cpu_sync(&kern.cpus[cpu]);
			sim_nmi_raise(&kern.cpus[cpu].sim);
		}
		cpu_poll();
		break;
	case DO_BIND:
		kern.td->is_bound = false;
		if (s->cpu != ALL_CPUS)
			thread_bind(s->cpu);
		break;
	case DO_PROCESS:
		module_process_exit(proc_create(false), false);
		break;
	case DO_MHZ:
	case DO_BUSY:
		change_clock(s);
		break;
	default:
		user_step(s);
		break;
	}
}

static void
finish(const struct play *p, size_t blocks_before)
{
	user_finish();
	play_settle();
	consumer_stop();
	pmcstat_exit();
	pmccontrol_restore();
	module_process_exit(proc_create(false), false);
	wait_for_nmis();
	audit(AUDIT_RELEASED);
	if (p->is_brief && heap_live_blocks() == blocks_before)
		return;
	play_end_module(OP_UNLOAD);
	audit_unloaded();
}

static void
race(const struct play *p)
{
	is_paused = true;
	run_pause();
	threads_play(p->plan, p->race);
	if (!module_is_up())
		audit_unloaded();
}

static void
direct(void *arg)
{
	const struct play *p = arg;
	const struct plan *plan = p->plan;
	size_t blocks;

	audit(AUDIT_BOOTED);
	if (!plan->loads_itself)
		load(0);
	blocks = heap_live_blocks();
	for (unsigned i = 0; i < plan->steps->len; i++)
		play_step(STEP(plan, i));
	if (plan->race != nullptr && module_is_up())
		race(p);
	if (module_is_up())
		finish(p, blocks);
	run_end();
}

bool
play_run(const struct play *p)
{
	const struct plan *plan = p->plan;
	struct kcpu *c;

	engine_start();
	kernel_boot(p->subject, &plan->machine, &plan->kernel, (int)plan->cpus);
	rules_begin(
	    &(struct facts){
		.profile = &plan->machine,
		.ncpus = kern.ncpus,
		.tick_ps = kern.tick_ps,
		.ring_size = plan->kernel.nsamples,
		.chain_depth = plan->kernel.callchaindepth,
		.floor = MAX(plan->kernel.mincount, 1),
		.has_aperf = cpu_has_aperf(),
		.is_patient = p->is_patient,
		.is_racing = plan->race != nullptr,
	    },
	    p->observer);
	for (c = kern.cpus; c < kern.cpus + kern.ncpus; c++) {
		sim_follow(&c->sim, trace_script(plan->trace, ALL_CPUS),
		    trace_script(plan->trace, c->id));
		workload_start(c, &plan->workloads[c->id]);
	}
	pmcstat_init();
	user_init(plan);
	thread_start(thread_create(
	    kern.proc0, kern.cpus, DIRECTOR_FRAMES, direct, (void *)p));
	sched_begin();
	return (is_paused);
}
