/*
 * Intel's registers that govern all the counters at once: the global control
 * and status, the fixed counters' control, and freezing (SDM volume 3; H21 to
 * H26).  Of DEBUGCTL, only the freeze on PMI has any effect.
 */
#include "sim/internal.h"

#define GP_MASK (BIT(SIM_MAX_GP) - 1)
#define FIXED_SHIFT 32 /* fixed counter 0's bit in the global registers */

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
			.event = sim_fixed_events[n],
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
	cpu->overflowed &= ~from_global(cpu, value);
	cpu->other_status &= ~value;
	if ((value & STATUS_CTR_FRZ) != 0) {
		cpu->frozen = false;
		counters_regate(cpu);
	}
	counters_echo(cpu);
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

enum sim_result
intel_control_rdmsr(const struct sim_cpu *cpu, uint32_t msr, uint64_t *value)
{
	enum sim_result result = find_control(cpu, msr);

	if (result == SIM_OK)
		*value = read_control(cpu, msr);
	return (result);
}

enum sim_result
intel_control_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	enum sim_result result = find_control(cpu, msr);

	return (result == SIM_OK ? write_control(cpu, msr, value) : result);
}
