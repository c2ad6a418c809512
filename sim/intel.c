/*
 * Intel's architectural performance monitoring, versions 1 to 5 (SDM volume 3,
 * 18.2).  PEBS, LBR, the uncore and the TSX select bits are left out, and
 * AnyThread is accepted but changes nothing.
 */
#include "sim/internal.h"

#define GP_MASK (BIT(SIM_MAX_GP) - 1)
#define FIXED_SHIFT 32 /* fixed counter 0's bit in the global registers */
#define ADDRESSES 16   /* in each run of per-counter registers */
#define EVENT_CYCLES 0x3C

/* H21: one counter's field of IA32_FIXED_CTR_CTRL. */
#define FIXED_OS 0x1
#define FIXED_USR 0x2
#define FIXED_ANY 0x4
#define FIXED_PMI 0x8

/* H24: status bits that belong to no counter. */
#define STATUS_FLAGS_V2 (BIT(63) | BIT(62))
#define STATUS_FLAGS_V3 (STATUS_FLAGS_V2 | BIT(61))
#define STATUS_FLAGS_V4 \
	(STATUS_FLAGS_V3 | BIT(60) | BIT(59) | BIT(58) | BIT(55))
#define STATUS_FLAGS_V5 (STATUS_FLAGS_V4 | BIT(48))

static uint64_t
to_global(uint32_t counters)
{
	return ((counters & GP_MASK) |
	    (uint64_t)(counters >> SIM_FIXED0) << FIXED_SHIFT);
}

static uint32_t
from_global(const struct sim_cpu *cpu, uint64_t bits)
{
	return (
	    (uint32_t)((bits & GP_MASK) | bits >> FIXED_SHIFT << SIM_FIXED0) &
	    cpu->present);
}

/* H2, H20 */
static enum sim_event
event_of(uint64_t evsel)
{
	switch (evsel & 0xFFFF) {
	case EVENT_CYCLES:
		return (SIM_EV_CYCLES);
	case 0x013C:
		return (SIM_EV_BUS_CYCLES);
	case 0x00C0:
		return (SIM_EV_INSTRUCTIONS);
	case 0x4F2E:
		return (SIM_EV_LLC_REFERENCES);
	case 0x412E:
		return (SIM_EV_LLC_MISSES);
	case 0x00C4:
		return (SIM_EV_BRANCHES);
	case 0x00C5:
		return (SIM_EV_BRANCH_MISSES);
	case 0x01A4:
		return (SIM_EV_SLOTS);
	default:
		return (SIM_EV_OTHER);
	}
}

/* H12 */
static enum sim_result
write_select(struct sim_cpu *cpu, int index, uint64_t value)
{
	if (value > UINT32_MAX ||
	    (cpu->version < 3 && (value & EVSEL_ANY) != 0))
		return (SIM_GP);
	cpu->counters[index].evsel = value;
	counter_select(cpu, index, counter_decode(value, event_of(value)));
	return (SIM_OK);
}

/* H2 to H6, H22 */
void
intel_reset(struct sim_cpu *cpu)
{
	const struct sim_profile *p = cpu->profile;
	uint32_t fixed, fixed_width, gp, width;

	cpu->version = (int)(p->cpuid.leaf_a_eax & 0xFF);
	if (cpu->version == 0)
		return;
	gp = p->cpuid.leaf_a_eax >> 8 & 0xFF;
	width = p->cpuid.leaf_a_eax >> 16 & 0xFF;
	fixed = p->cpuid.leaf_a_edx & 0x1F;
	fixed_width = p->cpuid.leaf_a_edx >> 5 & 0xFF;
	if (p->unlisted_fixed != 0) {
		fixed = p->unlisted_fixed;
		fixed_width = width;
	}
	if (p->p_core_counters != 0 && cpu->id % 2 == 0) {
		gp = p->p_core_counters;
		fixed = p->p_core_fixed;
	}
	counter_add(cpu, 0, sim_min(gp, SIM_MAX_GP), width);
	cpu->global = cpu->present;
	FOREACH_COUNTER(i, p->firmware_counters & cpu->present)
		write_select(cpu, (int)i,
		    EVSEL_EN | EVSEL_OS | EVSEL_USR | EVENT_CYCLES);
	if (cpu->version >= 2)
		counter_add(cpu, SIM_FIXED0, sim_min(fixed, SIM_MAX_FIXED),
		    fixed_width);
}

/* H25, H26 */
void
intel_freeze(struct sim_cpu *cpu)
{
	if (cpu->version >= 4)
		cpu->frozen = true;
	else
		cpu->global = 0;
	counters_regate(cpu);
}

/* H19, H21 */
static enum sim_result
write_fixed_ctrl(struct sim_cpu *cpu, uint64_t value)
{
	static const enum sim_event events[SIM_MAX_FIXED] = {
		SIM_EV_INSTRUCTIONS, SIM_EV_CYCLES, SIM_EV_REF_CYCLES,
		SIM_EV_SLOTS
	};
	uint64_t allowed = 0, changed, field;

	field = cpu->version >= 3 ? 0xF : 0xF & ~FIXED_ANY;
	FOREACH_COUNTER(n, cpu->present >> SIM_FIXED0)
		allowed |= field << 4 * n;
	if ((value & ~allowed) != 0)
		return (SIM_GP);
	changed = value ^ cpu->fixed_ctrl;
	cpu->fixed_ctrl = value;
	FOREACH_COUNTER(n, cpu->present >> SIM_FIXED0) {
		if ((changed >> 4 * n & 0xF) == 0)
			continue;
		field = value >> 4 * n;
		counter_select(cpu, SIM_FIXED0 + (int)n,
		    (struct sim_select){
			.event = events[n],
			.enabled = (field & (FIXED_OS | FIXED_USR)) != 0,
			.os = (field & FIXED_OS) != 0,
			.usr = (field & FIXED_USR) != 0,
			.interrupt = (field & FIXED_PMI) != 0,
		    });
	}
	return (SIM_OK);
}

static bool
is_status(const struct sim_cpu *cpu, uint64_t value)
{
	static const uint64_t flags[] = { 0, 0, STATUS_FLAGS_V2,
		STATUS_FLAGS_V3, STATUS_FLAGS_V4, STATUS_FLAGS_V5 };

	return ((value &
		    ~(to_global(cpu->present) |
			flags[sim_min(cpu->version, 5)])) == 0);
}

/* H23, H26, H61, H62 */
static void
clear_status(struct sim_cpu *cpu, uint64_t value)
{
	uint32_t cleared, again;

	cleared = from_global(cpu, value) & cpu->overflowed;
	cpu->overflowed &= ~cleared;
	cpu->other_status &= ~value;
	if ((value & STATUS_CTR_FRZ) != 0) {
		cpu->frozen = false;
		counters_regate(cpu);
	}
	again = cleared & cpu->echo;
	cpu->echo &= ~again;
	FOREACH_COUNTER(i, again)
		counter_overflow(cpu, (int)i);
}

static void
set_status(struct sim_cpu *cpu, uint64_t value)
{
	cpu->overflowed |= from_global(cpu, value);
	cpu->other_status |= value & STATUS_FLAGS_V5 & ~STATUS_CTR_FRZ;
	if ((value & STATUS_CTR_FRZ) != 0)
		intel_freeze(cpu);
}

/* Whether this CPU has one of the registers that belong to no counter. */
static enum sim_result
find_control(const struct sim_cpu *cpu, uint32_t msr)
{
	const struct sim_cpuid *id = &cpu->profile->cpuid;
	bool exists;

	switch (msr) {
	case IA32_FIXED_CTR_CTRL:
	case IA32_PERF_GLOBAL_STATUS:
	case IA32_PERF_GLOBAL_CTRL:
	case IA32_PERF_GLOBAL_OVF_CTRL:
		exists = cpu->version >= 2;
		break;
	case IA32_PERF_GLOBAL_STATUS_SET:
		exists = cpu->version >= 4;
		break;
	case IA32_DEBUGCTL:
		exists = true;
		break;
	case IA32_PERF_CAPABILITIES:
		exists = (id->leaf_1_ecx & CPUID_1_ECX_PDCM) != 0;
		break;
	case IA32_TSX_FORCE_ABORT:
		exists = (id->leaf_7_edx & CPUID_7_EDX_FORCE_ABORT) != 0;
		break;
	default:
		return (SIM_UNMODELLED);
	}
	return (exists ? SIM_OK : SIM_GP);
}

static uint64_t
read_control(const struct sim_cpu *cpu, uint32_t msr)
{
	switch (msr) {
	case IA32_FIXED_CTR_CTRL:
		return (cpu->fixed_ctrl);
	case IA32_PERF_GLOBAL_STATUS:
		return (to_global(cpu->overflowed) | cpu->other_status |
		    (cpu->frozen ? STATUS_CTR_FRZ : 0));
	case IA32_PERF_GLOBAL_CTRL:
		return (to_global(cpu->global));
	case IA32_DEBUGCTL:
		return (cpu->debugctl);
	case IA32_PERF_CAPABILITIES:
		return (cpu->profile->full_width_writes ?
			PERF_CAPABILITIES_FW_WRITE :
			0);
	case IA32_TSX_FORCE_ABORT:
		return (cpu->force_abort);
	default: /* The set and clear registers read as zero. */
		return (0);
	}
}

static enum sim_result
write_control(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	switch (msr) {
	case IA32_FIXED_CTR_CTRL:
		return (write_fixed_ctrl(cpu, value));
	case IA32_PERF_GLOBAL_CTRL:
		if ((value & ~to_global(cpu->present)) != 0)
			return (SIM_GP);
		cpu->global = from_global(cpu, value);
		counters_regate(cpu);
		return (SIM_OK);
	case IA32_PERF_GLOBAL_OVF_CTRL:
	case IA32_PERF_GLOBAL_STATUS_SET:
		if (!is_status(cpu, value))
			return (SIM_GP);
		if (msr == IA32_PERF_GLOBAL_OVF_CTRL)
			clear_status(cpu, value);
		else
			set_status(cpu, value);
		return (SIM_OK);
	case IA32_DEBUGCTL:
		if (cpu->version < 2 && (value & DEBUGCTL_FREEZE_ON_PMI) != 0)
			return (SIM_GP);
		cpu->debugctl = value;
		return (SIM_OK);
	case IA32_TSX_FORCE_ABORT:
		if (value > 1)
			return (SIM_GP);
		cpu->force_abort = value;
		counters_regate(cpu);
		return (SIM_OK);
	default: /* The status and the capabilities are read-only. */
		return (SIM_GP);
	}
}

#define NO_RUN (-1)
#define ABSENT (-2)

/* The counter that a per-counter address names, NO_RUN or ABSENT. */
static int
find_counter(const struct sim_cpu *cpu, uint32_t msr, uint32_t *run)
{
	static const uint32_t runs[] = { IA32_FIXED_CTR0, IA32_PERFEVTSEL0,
		IA32_PMC0, IA32_A_PMC0 };
	uint32_t index;

	for (unsigned i = 0; i < sizeof(runs) / sizeof(runs[0]); i++) {
		if (!in_range(msr, runs[i], ADDRESSES))
			continue;
		*run = runs[i];
		index = msr - *run;
		if (*run == IA32_FIXED_CTR0)
			index += SIM_FIXED0;
		else if (index >= SIM_MAX_GP)
			return (ABSENT);
		if (cpu->version == 0 || !has_counter(cpu, index) ||
		    (*run == IA32_A_PMC0 && !cpu->profile->full_width_writes))
			return (ABSENT);
		return ((int)index);
	}
	return (NO_RUN);
}

enum sim_result
intel_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	enum sim_result result;
	uint32_t run;
	int index;

	result = find_control(cpu, msr);
	if (result == SIM_OK)
		*value = read_control(cpu, msr);
	if (result != SIM_UNMODELLED)
		return (result);
	index = find_counter(cpu, msr, &run);
	if (index < 0)
		return (index == ABSENT ? SIM_GP : SIM_UNMODELLED);
	*value = run == IA32_PERFEVTSEL0 ? cpu->counters[index].evsel :
					   sim_counter_read(cpu, index);
	return (SIM_OK);
}

enum sim_result
intel_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	enum sim_result result;
	uint32_t run;
	int index;

	result = find_control(cpu, msr);
	if (result != SIM_UNMODELLED)
		return (
		    result == SIM_OK ? write_control(cpu, msr, value) : result);
	index = find_counter(cpu, msr, &run);
	if (index < 0)
		return (index == ABSENT ? SIM_GP : SIM_UNMODELLED);
	if (run == IA32_PERFEVTSEL0)
		return (write_select(cpu, index, value));
	if (run == IA32_PMC0) /* H14 */
		value = (uint64_t)(int64_t)(int32_t)value;
	else if (value >= BIT(cpu->counters[index].width) && /* H15, H16 */
	    (run == IA32_A_PMC0 || cpu->profile->fixed_high_bits_fault))
		return (SIM_GP);
	counter_write(cpu, index, value);
	return (SIM_OK);
}

/* H35 */
enum sim_result
intel_rdpmc(struct sim_cpu *cpu, uint32_t index, uint64_t *value)
{
	if (in_range(index, RDPMC_FIXED, SIM_MAX_FIXED))
		index = index - RDPMC_FIXED + SIM_FIXED0;
	else if (index >= SIM_MAX_GP)
		return (SIM_GP);
	if (!has_counter(cpu, index))
		return (SIM_GP);
	*value = sim_counter_read(cpu, (int)index);
	return (SIM_OK);
}
