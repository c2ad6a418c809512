/*
 * The simulated kernel's scheduling, in QEMU's time.  A CPU with nothing to run
 * halts, or spins in user mode, until its timer, an NMI or another CPU wakes
 * it.
 */
#include "harness/engine/qemu/guest/kernel/standin.h"

static uint32_t poked; /* CPUs to wake at the end of this turn */
static uint64_t timers_ps[GUEST_MAX_CPUS];
static int joined;

int64_t
engine_call(
    uintptr_t function, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3)
{
	if (kern.td->interrupts == 0)
		alarms_set(); /* for the call's deadline */
	return (((int64_t (*)(uintptr_t, uintptr_t, uintptr_t,
	    uintptr_t))function)(a0, a1, a2, a3));
}

/* Ticks that would have found no work are not played, and are over. */
struct kthread *
guest_thread(struct kcpu *c)
{
	sched_set_time(clock_now_ps());
	if (*c->sampled == 0)
		c->last_tick = kern.tick;
	return (c->current);
}

void
sched_poke(struct kcpu *c)
{
	poked |= 1U << c->id;
}

void
sched_join(void)
{
	__atomic_fetch_add(&joined, 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(&joined, __ATOMIC_RELAXED) < kern.ncpus)
		give_way();
	probe_acquire();
	sched_resume(nullptr, kern.cpu);
	__builtin_unreachable();
}

void
sched_begin(void)
{
	engine_set_pcpu(kern.cpus->pcpu);
	clock_init(DEVICE(HPET_ADDRESS));
	gates_init();
	cpus_start();
	sched_join();
}

static void
wake_others(void)
{
	for (int cpu = 0; poked >> cpu != 0; cpu++)
		if ((poked >> cpu & 1) != 0 && cpu != kern.cpu->id)
			cpu_wake(cpu);
	poked = 0;
}

/* Setting it is slow, so one that will ring by then is left alone. */
static void
set_timer(uint64_t until_ps)
{
	uint64_t *set_ps = &timers_ps[kern.cpu->id];

	if (until_ps == SIM_NEVER ||
	    (*set_ps > kern.now_ps && *set_ps <= until_ps))
		return;
	until_ps = sim_min(until_ps, kern.now_ps + PS_PER_S);
	cpu_wake_at(clock_tsc_at(until_ps));
	*set_ps = kern.now_ps != 0 ? until_ps : 0;
}

static bool
runs_user_code(const struct kcpu *c)
{
	return (kern.td == c->workload && kern.td->in_user_mode &&
	    kern.td->call->op == OP_NONE && c->sim.share_ppm != 0 &&
	    !kern.is_parked);
}

void
cpu_step(uint64_t until_ps)
{
	struct kcpu *c = kern.cpu;
	uintptr_t user_pc;

	if (c->sim.nmi_blocked) {
		clock_spend(until_ps - kern.now_ps);
		return;
	}
	if (kern.td != c->workload || c->timer_ps != SIM_NEVER)
		clock_start();
	alarms_set();
	until_ps = sim_min(sim_min(until_ps, c->timer_ps), cpu_next_tick_ps(c));
	set_timer(cpu_has_work(c) ? 0 : until_ps);
	user_pc = runs_user_code(c) ? user_text : 0;
	wake_others();
	probe_release();
	cpu_wait(user_pc);
	probe_acquire();
	cpu_poll();
}
