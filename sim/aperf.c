/*
 * APERF and MPERF (Intel SDM volume 3, 14.2), AMD's read-only copies, and
 * what guests see in their place.  AMD's loose accuracy at short intervals is
 * left out: the pair is exact here.
 */
#include "sim/internal.h"

void
aperf_update_rates(struct sim_cpu *cpu)
{
	const struct sim_profile *p = cpu->profile;
	uint32_t aperf_khz, mperf_khz;

	aperf_khz = p->aperf == SIM_APERF_HOST ? p->host_khz : cpu->core.khz;
	mperf_khz = p->mperf_khz != 0 ? p->mperf_khz : p->tsc_khz;
	cpu->aperf.clock.khz = cpu->aperf.frozen ? 0 : aperf_khz;
	cpu->mperf.clock.khz = cpu->mperf.frozen ? 0 : mperf_khz;
}

/* The pair stops with the CPU (H49), unless it is the host's or H51 holds. */
static bool
runs_on_wall_time(const struct sim_cpu *cpu)
{
	return (cpu->profile->aperf == SIM_APERF_HOST ||
	    (cpu->activity == SIM_MWAIT &&
		(cpu->hwcr & HWCR_COUNT_MWAIT) != 0));
}

static uint64_t
value_of(const struct sim_perf *reg)
{
	return (reg->clock.ticks + reg->offset);
}

void
aperf_run(struct sim_cpu *cpu, uint64_t wall_ps, uint64_t busy_ps)
{
	uint64_t aperf, mperf, ps;

	aperf = value_of(&cpu->aperf);
	mperf = value_of(&cpu->mperf);
	ps = runs_on_wall_time(cpu) ? wall_ps : busy_ps;
	sim_clock_run(&cpu->aperf.clock, ps);
	sim_clock_run(&cpu->mperf.clock, ps);
	if (value_of(&cpu->aperf) >= aperf && value_of(&cpu->mperf) >= mperf)
		return;
	cpu->perf_upsets++;
	if (cpu->profile->vendor == SIM_INTEL) { /* H53 */
		sim_perf_set(cpu, &cpu->aperf, 0);
		sim_perf_set(cpu, &cpu->mperf, 0);
	}
}

static uint64_t
wrap_ps(const struct sim_cpu *cpu, const struct sim_perf *reg)
{
	uint64_t ps;

	/* From the lower half, a wrap is further off than time reaches. */
	if (value_of(reg) < BIT(63))
		return (SIM_NEVER);
	ps = sim_clock_span_ps(&reg->clock, -value_of(reg));
	if (runs_on_wall_time(cpu))
		return (sim_add_saturating(cpu->now_ps, ps));
	return (cpu_after_busy_ps(cpu, ps));
}

uint64_t
aperf_next_ps(const struct sim_cpu *cpu)
{
	return (sim_min(wrap_ps(cpu, &cpu->aperf), wrap_ps(cpu, &cpu->mperf)));
}

uint64_t
aperf_shown(const struct sim_cpu *cpu, const struct sim_perf *reg)
{
	uint32_t granule = cpu->profile->aperf_granule;

	switch (cpu->profile->aperf) {
	case SIM_APERF_FAULT:
	case SIM_APERF_ZERO:
		return (0);
	case SIM_APERF_TSC:
		return (cpu->tsc.ticks);
	default:
		return (granule > 1 ? value_of(reg) / granule : value_of(reg));
	}
}

/* H54: what firmware, or other software, does to one of the pair. */
void
sim_perf_set(struct sim_cpu *cpu, struct sim_perf *reg, uint64_t value)
{
	if (cpu->profile->aperf_granule > 1)
		value *= cpu->profile->aperf_granule;
	reg->offset = value - reg->clock.ticks;
	cpu->perf_upsets++;
	cpu->stale = true;
}

void
sim_perf_freeze(struct sim_cpu *cpu, struct sim_perf *reg, bool frozen)
{
	reg->frozen = frozen;
	cpu->perf_upsets++;
	cpu_update_rates(cpu);
}

static bool
has_copies(const struct sim_cpu *cpu)
{
	return (is_amd(cpu) &&
	    (cpu->profile->cpuid.leaf_80000007_edx &
		CPUID_80000007_EDX_READ_ONLY) != 0);
}

static struct sim_perf *
register_of(struct sim_cpu *cpu, uint32_t msr)
{
	return ((msr & 0xFF) == IA32_APERF ? &cpu->aperf : &cpu->mperf);
}

enum sim_result
aperf_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	if (cpu->profile->aperf == SIM_APERF_FAULT)
		return (SIM_GP);
	if (msr < AMD_MPERF_READ_ONLY)
		*value = aperf_shown(cpu, register_of(cpu, msr));
	else if (has_copies(cpu)) /* H55 */
		*value = register_of(cpu, msr)->clock.ticks;
	else
		return (SIM_GP);
	return (SIM_OK);
}

enum sim_result
aperf_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	struct sim_perf *reg = register_of(cpu, msr);

	if (cpu->profile->aperf == SIM_APERF_FAULT)
		return (SIM_GP);
	if (msr < AMD_MPERF_READ_ONLY) {
		sim_perf_set(cpu, reg, value);
		return (SIM_OK);
	}
	if (!has_copies(cpu) || (cpu->hwcr & HWCR_READ_ONLY_LOCK) != 0)
		return (SIM_GP);
	reg->offset += reg->clock.ticks - value;
	reg->clock.ticks = value;
	return (SIM_OK);
}

/* H55.  An index past the pair reads as zero on hardware too. */
enum sim_result
sim_rdpru(const struct sim_cpu *cpu, uint32_t index, uint64_t *value)
{
	if (!has_copies(cpu))
		return (SIM_UNMODELLED);
	*value = index > 1 ?
	    0 :
	    aperf_shown(cpu, index == 1 ? &cpu->aperf : &cpu->mperf);
	return (SIM_OK);
}
