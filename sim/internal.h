/* What the parts of the model call in one another. */
#ifndef SIM_INTERNAL_H
#define SIM_INTERNAL_H

#include "sim/registers.h"
#include "sim/sim.h"

/* Visit each counter of a mask, lowest index first. */
#define FOREACH_COUNTER(i, mask)                                            \
	for (uint32_t left_ = (mask), i; /* NOLINT: i is being declared. */ \
	    left_ != 0 && ((i) = __builtin_ctz(left_), true);               \
	    left_ &= left_ - 1)

static inline bool
in_range(uint32_t x, uint32_t first, uint32_t count)
{
	return (x - first < count);
}

static inline bool
has_counter(const struct sim_cpu *cpu, uint32_t index)
{
	return (index < SIM_MAX_COUNTERS && (cpu->present & BIT(index)) != 0);
}

/* cpu.c */
void cpu_update_rates(struct sim_cpu *cpu);
uint64_t cpu_after_busy_ps(const struct sim_cpu *cpu, uint64_t busy_ps);

/* counter.c */
void counter_add(
    struct sim_cpu *cpu, int first, uint32_t count, uint32_t width);
struct sim_select counter_decode(uint64_t evsel, enum sim_event event);
void counter_select(struct sim_cpu *cpu, int index, struct sim_select select);
void counter_write(struct sim_cpu *cpu, int index, uint64_t value);
void counters_echo(struct sim_cpu *cpu);
void counters_regate(struct sim_cpu *cpu);
void counters_rerate(struct sim_cpu *cpu);
uint64_t counters_next_ps(const struct sim_cpu *cpu);
void counters_expire(struct sim_cpu *cpu);

/* aperf.c */
void aperf_reset(struct sim_cpu *cpu);
void aperf_update_rates(struct sim_cpu *cpu);
void aperf_run(struct sim_cpu *cpu, uint64_t wall_ps, uint64_t busy_ps);
void aperf_wrap(struct sim_cpu *cpu);
uint64_t aperf_next_ps(const struct sim_cpu *cpu);
uint64_t aperf_shown(const struct sim_cpu *cpu, const struct sim_perf *reg);
enum sim_result aperf_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value);
enum sim_result aperf_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value);

/* lapic.c */
void lapic_pmi(struct sim_cpu *cpu);

/* intel_control.c; SIM_UNMODELLED for a register that is not one of its own. */
void intel_freeze(struct sim_cpu *cpu);
enum sim_result intel_control_rdmsr(
    const struct sim_cpu *cpu, uint32_t msr, uint64_t *value);
enum sim_result intel_control_wrmsr(
    struct sim_cpu *cpu, uint32_t msr, uint64_t value);

/* intel.c, amd.c; each raises #GP for its registers on the other vendor. */
enum sim_event intel_event(uint64_t evsel);
void intel_reset(struct sim_cpu *cpu);
enum sim_result intel_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value);
enum sim_result intel_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value);
enum sim_result intel_rdpmc(
    struct sim_cpu *cpu, uint32_t index, uint64_t *value);
enum sim_event amd_event(uint64_t evsel);
void amd_reset(struct sim_cpu *cpu);
enum sim_result amd_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value);
enum sim_result amd_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value);
enum sim_result amd_rdpmc(struct sim_cpu *cpu, uint32_t index, uint64_t *value);

static inline bool
is_amd(const struct sim_cpu *cpu)
{
	return (cpu->profile->vendor == SIM_AMD ||
	    cpu->profile->vendor == SIM_HYGON);
}

#endif
