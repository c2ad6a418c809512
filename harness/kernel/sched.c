/*
 * Ticks, and which thread has a CPU.  An actor, once runnable, takes its CPU
 * from the workload, and keeps it until it sleeps or migrates.  Priorities are
 * recorded and have no effect.
 */
#include "harness/kernel/kernel.h"

/* Where `ticks' starts, so that it is not mistaken for the time. */
#define FIRST_TICK 1000000

EXPORT_DATA(int, hz);
EXPORT_DATA(int64_t, tick_sbt);
static RUN_STATE int64_t ticksl; /* `ticks' is its low half */
EXPORT(ticksl, ticksl);
EXPORT(ticks, ticksl);

void
sched_set_time(uint64_t now_ps)
{
	kern.now_ps = now_ps;
	if (now_ps < kern.next_tick_ps)
		return;
	kern.tick = now_ps / kern.tick_ps;
	kern.next_tick_ps = (kern.tick + 1) * kern.tick_ps;
	ticksl = FIRST_TICK + (int64_t)kern.tick;
}

void
sched_init(void)
{
	hz = (int)kern.config.hz;
	tick_sbt = ((int64_t)1 << 32) / hz;
	kern.tick_ps = PS_PER_S / hz;
	kern.deadline_ps = SIM_NEVER;
	steps_init();
	sched_set_time(0);
	queue_init();
}

/* Ticks are only played for a CPU that wants them; another may have asked. */
void
sched_reconsider(void)
{
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++)
		if (*c->sampled != 0)
			sched_poke(c);
}

void
sched_resume(struct kthread *from, struct kcpu *c)
{
	if (c != kern.cpu || from == nullptr)
		engine_set_pcpu(c->pcpu);
	kern.cpu = c;
	kern.td = c->current;
	if (kern.td != from)
		fiber_switch(
		    from != nullptr ? &from->fiber : nullptr, &kern.td->fiber);
}

/* Give this CPU to its first runnable actor, or else to its workload. */
void
sched_switch(void)
{
	struct kcpu *c = kern.cpu;
	struct kthread *td = kern.actors;

	task_switch_out();
	while (td != nullptr && (td->cpu != c || td->state != THREAD_RUNNABLE))
		td = td->next;
	c->current = td != nullptr ? td : c->workload;
	sim_set_ring(&c->sim, 0);
	abi_set(c->pcpu, kern.abi->pc_curthread, (uintptr_t)c->current->image);
	sched_resume(kern.td, c);
	task_switch_in();
}

/* Keep the CPU busy for so long, taking the interrupts that it may. */
void
cpu_spend(uint64_t ps)
{
	uint64_t until_ps = sim_add_saturating(kern.now_ps, ps);

	while (kern.now_ps < until_ps)
		cpu_step(until_ps);
}
