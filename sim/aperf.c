/*
 * APERF and MPERF (Intel SDM volume 3; H49 to H60), AMD's read-only copies,
 * and what guests see in their place.  AMD's loose accuracy at short intervals
 * is left out: the pair is exact here.
 */
#include "sim/internal.h"

void
aperf_reset(struct sim_cpu *cpu)
{
	uint32_t granule = cpu->profile->aperf_granule;

	cpu->aperf.granule = cpu->mperf.granule = granule != 0 ? granule : 1;
}

void
aperf_update_rates(struct sim_cpu *cpu)
{
	const struct sim_profile *p = cpu->profile;
	uint32_t aperf_khz, mperf_khz;

	aperf_khz = cpu->core.khz;
	if (p->aperf == SIM_APERF_HOST)
		aperf_khz = p->host_khz != 0 ? p->host_khz : p->tsc_khz;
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

/* H50: the count since reset, which no write to the register disturbs. */
static uint64_t
count_of(const struct sim_perf *reg)
{
	if (reg->granule > 1)
		return (reg->clock.ticks / reg->granule);
	return (reg->clock.ticks);
}

static uint64_t
value_of(const struct sim_perf *reg)
{
	return (count_of(reg) + reg->offset);
}

void
aperf_run(struct sim_cpu *cpu, uint64_t wall_ps, uint64_t busy_ps)
{
	uint64_t ps = runs_on_wall_time(cpu) ? wall_ps : busy_ps;

	sim_clock_run(&cpu->aperf.clock, ps);
	sim_clock_run(&cpu->mperf.clock, ps);
}

/* One of the pair has just wrapped. */
void
aperf_wrap(struct sim_cpu *cpu)
{
	cpu->perf_upsets++;
	if (cpu->profile->vendor == SIM_INTEL) { /* H53 */
		sim_perf_set(cpu, &cpu->aperf, 0);
		sim_perf_set(cpu, &cpu->mperf, 0);
	}
}

static uint64_t
wrap_ps(const struct sim_cpu *cpu, const struct sim_perf *reg)
{
	uint64_t ps, ticks;

	/* From the lower half, a wrap is further off than time reaches. */
	if (value_of(reg) < BIT(63) ||
	    ckd_mul(&ticks, -value_of(reg), reg->granule))
		return (SIM_NEVER);
	ticks -= reg->clock.ticks % reg->granule;
	ps = sim_clock_span_ps(&reg->clock, ticks);
	if (runs_on_wall_time(cpu))
		return (sim_add_saturating(cpu->now_ps, ps));
	return (cpu_after_busy_ps(cpu, ps));
}

uint64_t
aperf_next_ps(const struct sim_cpu *cpu)
{
	return (sim_min(wrap_ps(cpu, &cpu->aperf), wrap_ps(cpu, &cpu->mperf)));
}

/* H59: whether a guest is shown something else in place of the pair. */
static bool
is_faked(const struct sim_cpu *cpu)
{
	return (cpu->profile->aperf != SIM_APERF_REAL &&
	    cpu->profile->aperf != SIM_APERF_HOST);
}

uint64_t
aperf_shown(const struct sim_cpu *cpu, const struct sim_perf *reg)
{
	if (!is_faked(cpu))
		return (value_of(reg));
	return (cpu->profile->aperf == SIM_APERF_TSC ? cpu->tsc.ticks : 0);
}

/* H54: what firmware, or other software, does to one of the pair. */
void
sim_perf_set(struct sim_cpu *cpu, struct sim_perf *reg, uint64_t value)
{
	reg->offset = value - count_of(reg);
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

static bool
exists(const struct sim_cpu *cpu, uint32_t msr)
{
	return (cpu->profile->aperf != SIM_APERF_FAULT &&
	    (msr < AMD_MPERF_READ_ONLY || has_copies(cpu)));
}

enum sim_result
aperf_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	if (!exists(cpu, msr))
		return (SIM_GP);
	if (msr < AMD_MPERF_READ_ONLY || is_faked(cpu))
		*value = aperf_shown(cpu, register_of(cpu, msr));
	else /* H55 */
		*value = count_of(register_of(cpu, msr));
	return (SIM_OK);
}

enum sim_result
aperf_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	struct sim_perf *reg = register_of(cpu, msr);
	uint64_t kept;

	if (!exists(cpu, msr))
		return (SIM_GP);
	if (is_faked(cpu))
		return (SIM_OK);
	if (msr < AMD_MPERF_READ_ONLY) {
		sim_perf_set(cpu, reg, value);
		return (SIM_OK);
	}
	if ((cpu->hwcr & HWCR_READ_ONLY_LOCK) != 0)
		return (SIM_GP);
	kept = value_of(reg);
	reg->clock.ticks = value * reg->granule;
	reg->offset = kept - count_of(reg);
	cpu->stale = true;
	return (SIM_OK);
}

/* H55 */
enum sim_result
sim_rdpru(const struct sim_cpu *cpu, uint32_t index, uint64_t *value)
{
	if (!exists(cpu, AMD_MPERF_READ_ONLY) || index > 1)
		return (SIM_UNMODELLED);
	*value = aperf_shown(cpu, index == 1 ? &cpu->aperf : &cpu->mperf);
	return (SIM_OK);
}
