/*
 * Hardclock and NMIs.  A handler runs on the stack of the thread that it
 * interrupts.  An idle CPU puts hardclock off for hz - 1 ticks, and runs an
 * overdue one when it wakes.
 */
#include "harness/kernel/kernel.h"

#define MAX_NMI_HANDLERS 4
#define USUAL_SKID_PS (5 * PS_PER_US)

static RUN_STATE uintptr_t nmi_handlers[MAX_NMI_HANDLERS];
static RUN_STATE int nhandlers;
static RUN_STATE int nrunning; /* CPUs that are in one of them */

static bool
takes_interrupts(const struct kthread *td)
{
	return (td->spinlocks == 0 && td->interrupts == 0);
}

static bool
is_idle(const struct kcpu *c)
{
	return (c->sim.share_ppm == 0 && c->runnable == 0 &&
	    c->sim.nmi_pending == 0 && !kern.is_parked &&
	    !kern.config.idle_ticks);
}

static uint64_t
ticks_apart(const struct kcpu *c)
{
	return (c->is_tickless ? MAX(kern.config.hz - 1, 1) : 1);
}

/* For a CPU about to wait.  A tick that would find no work is no event. */
uint64_t
cpu_next_tick_ps(struct kcpu *c)
{
	c->is_tickless = is_idle(c);
	if (*c->sampled == 0 || hwpmc.hook == 0 ||
	    !takes_interrupts(c->current))
		return (SIM_NEVER);
	return (
	    MAX((c->last_tick + ticks_apart(c)) * kern.tick_ps, kern.now_ps));
}

static bool
tick_is_due(const struct kcpu *c)
{
	return (kern.tick > c->last_tick && takes_interrupts(c->current) &&
	    (kern.tick >= c->last_tick + ticks_apart(c) || !is_idle(c)));
}

static void
hardclock(struct kcpu *c)
{
	static struct call call = { OP_HARDCLOCK };
	struct kthread *td = c->current;

	c->last_tick = kern.tick;
	if (*c->sampled == 0 || hwpmc.hook == 0)
		return;
	emit(EV_HARDCLOCK, 0, 0, nullptr);
	td->interrupts++;
	kernel_upcall(
	    &call, hwpmc.hook, (uintptr_t)td->image, PMC_FN_DO_SAMPLES, 0);
	td->interrupts--;
}

void
cpu_nmi(struct kcpu *c, unsigned causes)
{
	static struct call call = { OP_NMI }, callchain = { OP_CALLCHAIN };
	struct kthread *td = c->current;
	uint32_t enabled = sim_counters_enabled(&c->sim);
	bool claimed = false;
	struct nmi found;
	void *tf;

	tf = frames_interrupt(td, &found.thread);
	found.cpu = &c->sim;
	emit(EV_NMI, causes, 0, &found);
	td->interrupts++;
	nrunning++;
	for (int i = 0; i < nhandlers && !claimed; i++)
		claimed = (int)kernel_upcall(
			      &call, nmi_handlers[i], (uintptr_t)tf, 0, 0) != 0;
	nrunning--;
	if (hwpmc.trap_calls_intr && hwpmc.intr != 0)
		claimed = (int)kernel_upcall(
			      &call, hwpmc.intr, (uintptr_t)tf, 0, 0) != 0;
	cpu_outlast_skid();
	td->interrupts--;
	emit(EV_IRET, claimed, causes, &c->sim);
	sim_iret(&c->sim);
	/* Intel's handler can finish the start that it has interrupted. */
	machine_note_enabled(&c->sim, 0, enabled);
	if (found.thread.in_user_mode && hwpmc.hook != 0 &&
	    (abi_get(td->image, kern.abi->td_pflags) & TDP_CALLCHAIN) != 0)
		kernel_upcall(&callchain, hwpmc.hook, (uintptr_t)td->image,
		    PMC_FN_USER_CALLCHAIN, (uintptr_t)tf);
}

static bool
nmi_is_due(const struct kcpu *c)
{
	return (c->sim.nmi_pending != 0 && !c->sim.nmi_blocked &&
	    !kern.has_real_nmis);
}

static bool
actor_is_due(const struct kcpu *c)
{
	return (c->runnable > 0 && c->current == c->workload &&
	    *c->current->critnest == 0 && takes_interrupts(c->current));
}

/* Whether something came while it could not be taken, and now can. */
bool
cpu_has_work(const struct kcpu *c)
{
	return (nmi_is_due(c) || actor_is_due(c));
}

/* Take whatever is due on this CPU and not held off. */
void
cpu_poll(void)
{
	struct kcpu *c;

	for (;;) {
		c = kern.cpu;
		if (c->timer_ps <= kern.now_ps)
			thread_expire_timers(c);
		if (tick_is_due(c))
			hardclock(c);
		else if (nmi_is_due(c))
			cpu_nmi(c, sim_nmi_take(&c->sim));
		else if (actor_is_due(c))
			sched_switch();
		else
			return;
	}
}

/*
 * Code takes no time here, but a real thread switch or handler takes longer
 * than a usual skid.  An interrupt that is on its way arrives within them.
 */
void
cpu_outlast_skid(void)
{
	if (kern.cpu->sim.in_flight != 0 &&
	    kern.machine.profile->skid_ps <= USUAL_SKID_PS)
		cpu_spend(kern.machine.profile->skid_ps);
}

int
nmi_handler_count(void)
{
	return (nhandlers);
}

static void
nmi_register_handler(uintptr_t handler)
{
	if (nhandlers == MAX_NMI_HANDLERS)
		run_cannot("more than %d NMI handlers", MAX_NMI_HANDLERS);
	nmi_handlers[nhandlers++] = handler;
}
EXPORT(nmi_register_handler, nmi_register_handler);

/* As FreeBSD's does, it spins until no CPU is in the handler. */
static void
nmi_remove_handler(uintptr_t handler)
{
	for (int i = 0; i < nhandlers; i++)
		if (nmi_handlers[i] == handler)
			nmi_handlers[i] = nmi_handlers[--nhandlers];
	while (nrunning > 0)
		cpu_spend(PS_PER_US);
}
EXPORT(nmi_remove_handler, nmi_remove_handler);

static void
write_every_lvtpc(uint32_t value)
{
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++) {
		cpu_sync(c);
		sim_lvtpc_write(&c->sim, value);
	}
}

static int
lapic_enable_pcint(void)
{
	if (kern.config.apic_pmi)
		write_every_lvtpc(SIM_LVT_NMI);
	return (kern.config.apic_pmi);
}
EXPORT(lapic_enable_pcint, lapic_enable_pcint);

static void
lapic_disable_pcint(void)
{
	write_every_lvtpc(SIM_LVT_NMI | SIM_LVT_MASKED);
}
EXPORT(lapic_disable_pcint, lapic_disable_pcint);

static void
lapic_reenable_pcint(void)
{
	cpu_outlast_skid();
	sim_lvtpc_write(&kern.cpu->sim, kern.cpu->sim.lvtpc & ~SIM_LVT_MASKED);
}
EXPORT(lapic_reenable_pcint, lapic_reenable_pcint);
