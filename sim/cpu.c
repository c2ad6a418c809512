/*
 * One CPU's passage through time.  It jumps from event to event: a row of the
 * script, an overflow, the arrival of an interrupt, a wrap of APERF or MPERF.
 *
 * A busy share below one is an infinitely fine duty cycle: busy time accrues
 * at that share of wall time, and the unhalted clocks run on busy time.
 */
#include "sim/internal.h"

void
sim_machine_init(struct sim_machine *m, const struct sim_profile *p)
{
	*m = (struct sim_machine){ .profile = p };
	for (int event = 0; event < SIM_NEVENTS; event++)
		m->per_mille[event] = sim_usual_mix[event];
}

/* The state after reset: running at the TSC rate, in ring 0. */
void
sim_cpu_init(struct sim_cpu *cpu, struct sim_machine *m, int id)
{
	*cpu = (struct sim_cpu){
		.machine = m,
		.profile = m->profile,
		.id = id,
		.per_mille = m->per_mille,
		.point = { 0, m->profile->tsc_khz, PPM, PPM },
		.core.khz = m->profile->tsc_khz,
		.other_status = m->profile->stray_status,
		.lvtpc = SIM_LVT_MASKED,
		.apic_enabled = true,
	};
	aperf_reset(cpu);
	cpu_update_rates(cpu);
	if (is_amd(cpu))
		amd_reset(cpu);
	else if (cpu->profile->vendor == SIM_INTEL)
		intel_reset(cpu);
}

static uint32_t
throttled_khz(const struct sim_cpu *cpu, uint32_t khz)
{
	return ((uint32_t)((uint64_t)khz * cpu->point.duty_ppm / PPM));
}

static void
update_share(struct sim_cpu *cpu)
{
	uint32_t share_ppm;

	if (cpu->activity == SIM_SCRIPTED)
		share_ppm = cpu->point.busy_ppm;
	else
		share_ppm = cpu->activity == SIM_RUNNING ? PPM : 0;
	cpu->stale |= share_ppm != cpu->share_ppm;
	cpu->share_ppm = share_ppm;
}

void
cpu_update_rates(struct sim_cpu *cpu)
{
	const struct sim_profile *p = cpu->profile;
	uint32_t khz;

	khz = throttled_khz(cpu, cpu->point.khz);
	cpu->khz_changes += khz != cpu->core.khz;
	cpu->core.khz = khz;
	cpu->tsc.khz = p->tsc_follows_core ? cpu->point.khz : p->tsc_khz;
	cpu->ref.khz = p->throttle_stops_ref ? throttled_khz(cpu, p->tsc_khz) :
					       p->tsc_khz;
	update_share(cpu);
	aperf_update_rates(cpu);
	cpu->stale = true;
}

void
sim_set_clock(struct sim_cpu *cpu, const struct sim_point *point)
{
	cpu->point = *point;
	cpu_update_rates(cpu);
}

void
sim_set_activity(struct sim_cpu *cpu, enum sim_activity activity)
{
	cpu->stale |= cpu->activity == SIM_MWAIT || activity == SIM_MWAIT;
	cpu->activity = activity;
	update_share(cpu);
}

void
sim_set_ring(struct sim_cpu *cpu, int ring)
{
	if (ring == cpu->ring)
		return;
	cpu->ring = ring;
	counters_regate(cpu);
}

static uint64_t
script_next_ps(const struct sim_script *s)
{
	return (s->next == s->end ? SIM_NEVER : s->next->at_ps);
}

/* Where both scripts have a row for one instant, the CPU's own wins. */
static void
play_scripts(struct sim_cpu *cpu)
{
	const struct sim_point *point = 0;
	uint64_t common_ps, own_ps;

	for (;;) {
		common_ps = script_next_ps(&cpu->common);
		own_ps = script_next_ps(&cpu->own);
		if (sim_min(common_ps, own_ps) > cpu->now_ps)
			break;
		point = common_ps <= own_ps ? cpu->common.next++ :
					      cpu->own.next++;
	}
	if (point != 0)
		sim_set_clock(cpu, point);
}

/* Follow two scripts, each in order of time: the machine's and the CPU's. */
void
sim_follow(struct sim_cpu *cpu, struct sim_script common, struct sim_script own)
{
	cpu->common = common;
	cpu->own = own;
	cpu->stale = true;
	play_scripts(cpu);
}

/* The time at which this much more busy time will have passed. */
uint64_t
cpu_after_busy_ps(const struct sim_cpu *cpu, uint64_t busy_ps)
{
	uint64_t wall_ps = busy_ps;

	if (cpu->share_ppm != PPM && busy_ps != SIM_NEVER)
		wall_ps = sim_unscale(
		    busy_ps, cpu->share_ppm, PPM, cpu->share_rest);
	return (sim_add_saturating(cpu->now_ps, wall_ps));
}

uint64_t
sim_next_event_ps(struct sim_cpu *cpu)
{
	if (cpu->stale) {
		cpu->perf_wrap_ps = aperf_next_ps(cpu);
		cpu->next_ps = sim_min(sim_min(script_next_ps(&cpu->common),
					   script_next_ps(&cpu->own)),
		    sim_min(counters_next_ps(cpu), cpu->perf_wrap_ps));
		cpu->stale = false;
	}
	return (cpu->next_ps);
}

static void
run_clocks(struct sim_cpu *cpu, uint64_t to_ps)
{
	uint64_t busy_ps, wall_ps;

	busy_ps = wall_ps = to_ps - cpu->now_ps;
	if (cpu->share_ppm != PPM)
		busy_ps = sim_scale(
		    wall_ps, cpu->share_ppm, PPM, &cpu->share_rest);
	if (cpu->share_ppm == 0)
		cpu->halted_ps += wall_ps;
	cpu->now_ps = to_ps;
	cpu->busy_ps += busy_ps;
	sim_clock_run(&cpu->tsc, wall_ps);
	sim_clock_run(&cpu->core, busy_ps);
	sim_clock_run(&cpu->ref, busy_ps);
	aperf_run(cpu, wall_ps, busy_ps);
}

/* Events due at to_ps, which must be before SIM_NEVER, are included. */
void
sim_advance(struct sim_cpu *cpu, uint64_t to_ps)
{
	while (sim_next_event_ps(cpu) <= to_ps) {
		run_clocks(cpu, cpu->next_ps);
		cpu->stale = true;
		if (cpu->now_ps == cpu->perf_wrap_ps)
			aperf_wrap(cpu);
		counters_expire(cpu);
		play_scripts(cpu);
		if (cpu->now_ps == to_ps)
			return;
	}
	if (to_ps > cpu->now_ps)
		run_clocks(cpu, to_ps);
}

void
sim_get_truth(const struct sim_cpu *cpu, struct sim_truth *truth)
{
	*truth = (struct sim_truth){
		.tsc = cpu->tsc.ticks,
		.busy_ps = cpu->busy_ps,
		.halted_ps = cpu->halted_ps,
		.core_cycles = cpu->core.ticks,
		.ref_cycles = cpu->ref.ticks,
		.aperf = aperf_shown(cpu, &cpu->aperf),
		.mperf = aperf_shown(cpu, &cpu->mperf),
		.khz = cpu->core.khz,
		.khz_changes = cpu->khz_changes,
		.perf_upsets = cpu->perf_upsets,
	};
}
