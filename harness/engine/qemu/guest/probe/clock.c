/*
 * The model's time is QEMU's, which the TSC gives in nanoseconds.  Each CPU has
 * an HPET comparator that sends it an NMI at the model's next event.
 *
 * A CPU's model stands still from the moment that it raises an NMI until the
 * handler returns, and then catches up.  So the probe's own cost and QEMU's
 * taking of CPUs in turn add no skid, and the rules stay exact.
 */
#include "harness/engine/qemu/guest/probe/probe.h"

#define HPET_TICK_NS 10
#define HPET_ENABLE 0x1
#define TIMER_ENABLE 0x4
#define TIMER_FSB 0x4000
#define MSI_ADDRESS(cpu) (UINT64_C(0xFEE00000) | (uint64_t)(cpu) << 12)
#define MSI_NMI 0x400

/* Longer than the way out of an NMI. */
#define SNOOZE_NS (2000 << ICOUNT_SHIFT)

/* IA-PC HPET specification 1.0a, section 2.3. */
struct hpet {
	uint64_t capabilities, reserved, configuration, more[27];
	uint64_t counter, unused;
	struct {
		uint64_t configuration, comparator, route, reserved;
	} timers[GUEST_MAX_CPUS];
};

static volatile struct hpet *hpet;
static uint64_t hpet_origin, origin; /* as TSC values; 0 until time starts */
static uint64_t alarms_ps[GUEST_MAX_CPUS];

static uint64_t
rdtsc(void)
{
	return (__builtin_ia32_rdtsc());
}

void
clock_init(volatile void *registers)
{
	hpet = registers;
	hpet->configuration = 0;
	hpet->counter = 0;
	for (int cpu = 0; cpu < kern.ncpus; cpu++) {
		alarms_ps[cpu] = SIM_NEVER;
		hpet->timers[cpu].route = MSI_ADDRESS(cpu) << 32 | MSI_NMI;
		hpet->timers[cpu].comparator = UINT64_C(1) << 48;
		hpet->timers[cpu].configuration = TIMER_ENABLE | TIMER_FSB;
	}
	hpet->configuration = HPET_ENABLE;
	hpet_origin = rdtsc();
}

/* Loading the driver takes no time in a scenario, so time begins after it. */
void
clock_start(void)
{
	if (origin == 0)
		origin = rdtsc();
}

uint64_t
clock_now_ps(void)
{
	return (origin != 0 ? (rdtsc() - origin) * PS_PER_NS : 0);
}

uint64_t
clock_tsc_at(uint64_t ps)
{
	return ((origin != 0 ? origin : rdtsc()) + ps / PS_PER_NS + 1);
}

static void
catch_up(struct sim_cpu *sim)
{
	uint64_t next_ps;

	while (!sim->nmi_blocked && sim->nmi_pending == 0) {
		next_ps = sim_next_event_ps(sim);
		sim_advance(sim, sim_min(next_ps, kern.now_ps));
		if (next_ps > kern.now_ps)
			break;
	}
}

void
cpu_sync(struct kcpu *c)
{
	catch_up(&c->sim);
	sched_poke(c);
}

void
clock_update(void)
{
	struct sim_cpu *sim = &kern.cpu->sim;

	kern.now_ps = sim->nmi_blocked ? sim->now_ps :
					 MAX(clock_now_ps(), sim->now_ps);
	handover->pulse->now_ps = kern.now_ps;
	catch_up(sim);
}

/* Let this CPU's model run ahead. */
void
clock_spend(uint64_t ps)
{
	kern.now_ps += ps;
	if (kern.cpu->sim.nmi_blocked)
		sim_advance(&kern.cpu->sim, kern.now_ps);
	else
		catch_up(&kern.cpu->sim);
}

static void
ring_at(int cpu, uint64_t tsc)
{
	hpet->timers[cpu].comparator = (tsc - hpet_origin) / HPET_TICK_NS + 1;
}

static uint64_t
next_alarm_ps(struct sim_cpu *sim)
{
	if (sim->nmi_blocked)
		return (SIM_NEVER);
	if (sim->nmi_pending != 0)
		return (sim->now_ps);
	return (sim_min(sim_next_event_ps(sim), kern.deadline_ps));
}

/* An alarm that is no longer needed is left to ring, which costs less. */
void
alarms_set(void)
{
	enum sim_activity activity = kern.is_parked ? SIM_HALTED : SIM_SCRIPTED;
	struct sim_cpu *sim;
	uint64_t ps;

	for (int cpu = 0; cpu < kern.ncpus; cpu++) {
		sim = &kern.cpus[cpu].sim;
		if (sim->activity != activity)
			sim_set_activity(sim, activity);
		if ((ps = next_alarm_ps(sim)) < alarms_ps[cpu])
			ring_at(cpu, clock_tsc_at(alarms_ps[cpu] = ps));
	}
}

void
alarm_rang(void)
{
	alarms_ps[kern.cpu->id] = SIM_NEVER;
}

/* For an NMI that has found its CPU inside the probe, and must not look. */
void
alarm_snooze(void)
{
	ring_at(this_cpu(), rdtsc() + SNOOZE_NS);
}

/* The host has already picked the scripts out of the trace. */
struct sim_script
trace_script(const struct trace *t, int cpu)
{
	return (handover->scripts[cpu - ALL_CPUS]);
}
