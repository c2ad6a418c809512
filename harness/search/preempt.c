/*
 * A module's code takes no simulated time, so a nudge works by holding it up:
 * the clock runs on, and other CPUs, counters and ticks do what they would.
 * That makes only interleavings that a slow enough CPU could show.
 */
#include "harness/search/preempt.h"

#include "harness/kernel/kernel.h"
#include "sim/registers.h"

/* Long enough for the others' turn, even if their MSR accesses take time. */
#define TURN_PS PS_PER_US

/*
 * Rules that wait so many ticks for a sample or a return have this much to
 * spare: in all, and with a CPU's sweep held off.
 */
#define BUDGET_PS (10 * kern.tick_ps)
#define URGENT_BUDGET_PS (kern.tick_ps / 2)

#define PRI_MIN 0

static RUN_STATE uint64_t held_ps, urgent_ps, turns;

/* Whether the sweep of this CPU's ring, or an entry in it, waits for us. */
static bool
is_urgent(const struct kthread *td)
{
	return (td->interrupts > 0 || td->spinlocks > 0 ||
	    td == td->cpu->workload || td->cpu->workload->call->op != OP_NONE);
}

static bool
is_preemptible(const struct kthread *td)
{
	return (
	    !is_urgent(td) && *td->critnest == 0 && *td->priority > PRI_MIN);
}

/*
 * The instrumentation comes between the load and the store of `x++', which a
 * real build may do in one instruction.  A branch between them rules that out.
 */
static bool
is_mid_instruction(uint32_t return_pc)
{
	const GArray *code = kern.subject->code;
	const struct instruction *in;

	if (!kern.writes_back ||
	    (in = instruction_at(code, return_pc - 1)) == nullptr)
		return (false);
	while (!in->is_entry && in > INSTRUCTION(code, 0))
		if ((--in)->motion != MOVES_AS_IS)
			return (in->motion == STAYS);
	return (false);
}

/* When another thread next runs or wakes, if no earlier than from_ps. */
static uint64_t
next_actor_ps(uint64_t from_ps)
{
	uint64_t next_ps = SIM_NEVER, ps;

	for (struct kthread *td = kern.actors; td != nullptr; td = td->next) {
		ps = td->state == THREAD_RUNNABLE ? kern.now_ps : td->wake_ps;
		if (td != kern.td && td->state != THREAD_DONE && ps >= from_ps)
			next_ps = MIN(next_ps, ps);
	}
	return (next_ps);
}

/* Whether another thread would run at once, given the chance. */
bool
preempt_has_rival(void)
{
	return (next_actor_ps(0) <= kern.now_ps + TURN_PS);
}

static bool
others_are_ready(void)
{
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++)
		if (c != kern.cpu &&
		    cpu_wake_ps(c) <= kern.now_ps + 2 * TURN_PS)
			return (true);
	return (preempt_has_rival());
}

/* The model's next event, if it can be an overflow or its interrupt. */
static uint64_t
next_overflow_ps(struct sim_cpu *sim)
{
	if ((sim->counting | sim->in_flight) == 0)
		return (SIM_NEVER);
	return (sim_next_event_ps(sim));
}

/* When the action would let go, or SIM_NEVER if it cannot be taken. */
static uint64_t
release_ps(enum action action)
{
	struct sim_cpu *sim = &kern.cpu->sim;
	uint64_t skid_ps = sim->in_flight != 0 ? 0 : sim->profile->skid_ps;
	const struct kthread *td = kern.td;

	switch (action) {
	case ACT_YIELD:
		/* Who yields later comes back later. */
		return (others_are_ready() ? kern.now_ps + TURN_PS + turns :
					     SIM_NEVER);
	case ACT_LINGER:
		return (sim_add_saturating(
		    next_actor_ps(kern.now_ps + TURN_PS), TURN_PS + turns));
	case ACT_OVERFLOW:
		return (skid_ps != 0 ? next_overflow_ps(sim) : SIM_NEVER);
	case ACT_PMI:
		return (sim_add_saturating(next_overflow_ps(sim), skid_ps));
	case ACT_TICK:
		return (!is_urgent(td) && hwpmc.hook != 0 ? kern.next_tick_ps :
							    SIM_NEVER);
	case ACT_PREEMPT:
		return (is_preemptible(td) ? kern.now_ps + 2 * kern.tick_ps :
					     SIM_NEVER);
	case ACT_MIGRATE:
		return (is_preemptible(td) && !td->is_bound &&
			    *td->pinned == 0 && td->epochs == 0 &&
			    kern.ncpus > 1 ?
			kern.now_ps :
			SIM_NEVER);
	default:
		/* A handler could not tell it from the counter's own. */
		return (sim->in_flight == 0 && sim->nmi_pending == 0 ?
			kern.now_ps :
			SIM_NEVER);
	}
}

unsigned
preempt_choices(void)
{
	enum sim_activity activity = kern.cpu->sim.activity;
	uint64_t spare_ps = BUDGET_PS - held_ps;
	unsigned choices = 0;
	struct trail trail;

	engine_trail(&trail);
	if (trail.pc[0] == 0)
		return (0);
	if (is_urgent(kern.td))
		spare_ps = MIN(spare_ps, URGENT_BUDGET_PS - urgent_ps);
	/* A CPU that was halted is awake for as long as it is held. */
	sim_set_activity(&kern.cpu->sim, SIM_RUNNING);
	for (enum action a = 0; a < NACTIONS; a++)
		if (release_ps(a) - kern.now_ps <= spare_ps)
			choices |= BIT(a);
	sim_set_activity(&kern.cpu->sim, activity);
	kern.writes_back = is_mid_instruction(trail.pc[0]);
	return (kern.writes_back ? choices & BIT(ACT_YIELD) : choices);
}

static void
hold(enum action action, uint64_t until_ps)
{
	bool for_others = action == ACT_YIELD || action == ACT_LINGER ||
	    action == ACT_PREEMPT;
	struct kthread *td = kern.td;

	held_ps += until_ps - kern.now_ps;
	urgent_ps += is_urgent(td) ? until_ps - kern.now_ps : 0;
	turns++;
	if (kern.writes_back) {
		kern.writes_back = false;
		cpu_stall(until_ps - kern.now_ps);
	} else if (for_others && is_preemptible(td)) {
		while (!thread_sleep(nullptr, until_ps))
			continue;
	} else {
		++*td->critnest;
		cpu_spend(until_ps - kern.now_ps);
		--*td->critnest;
	}
}

/* Only for one of preempt_choices(), which must just have been asked. */
void
preempt(enum action action, uint32_t step)
{
	emit(EV_NUDGE, action, step, nullptr);
	if (action == ACT_MIGRATE) {
		thread_migrate(&kern.cpus[(kern.cpu->id + 1) % kern.ncpus]);
	} else if (action == ACT_NMI) {
		sim_nmi_raise(&kern.cpu->sim);
		++*kern.td->critnest;
		cpu_poll();
		--*kern.td->critnest;
	} else {
		sim_set_activity(&kern.cpu->sim, SIM_RUNNING);
		hold(action, release_ps(action));
	}
	emit(EV_RESUME, action, step, nullptr);
}
