/*
 * A two-CPU machine for the model's tests.  The register numbers are spelt out
 * again here, so that a wrong one in sim/registers.h fails a test.
 */
#ifndef TESTS_SIM_RIG_H
#define TESTS_SIM_RIG_H

#include "harness/util/error.h"
#include "sim/sim.h"
#include "tests/unit/unit.h"

#define BIT(n) (UINT64_C(1) << (n))

#define TSC 0x10
#define PMC(n) (0xC1 + (n))
#define MPERF 0xE7
#define APERF 0xE8
#define FORCE_ABORT 0x10F
#define EVTSEL(n) (0x186 + (n))
#define DEBUGCTL 0x1D9
#define FIXED(n) (0x309 + (n))
#define CAPABILITIES 0x345
#define FIXED_CTRL 0x38D
#define STATUS 0x38E
#define GLOBAL_CTRL 0x38F
#define STATUS_CLEAR 0x390
#define STATUS_SET 0x391
#define A_PMC(n) (0x4C1 + (n))

#define MPERF_COPY 0xC00000E7
#define APERF_COPY 0xC00000E8
#define V2_STATUS 0xC0000300
#define V2_CTRL 0xC0000301
#define V2_CLEAR 0xC0000302
#define V2_SET 0xC0000303
#define LEGACY_CTL(n) (0xC0010000 + (n))
#define LEGACY_CTR(n) (0xC0010004 + (n))
#define HWCR 0xC0010015
#define CORE_CTL(n) (0xC0010200 + 2 * (n))
#define CORE_CTR(n) (0xC0010201 + 2 * (n))
#define L3_CTR(n) (0xC0010231 + 2 * (n))
#define FABRIC_CTL(n) (0xC0010240 + 2 * (n))
#define FABRIC_CTR(n) (0xC0010241 + 2 * (n))

/* Fields of a select register. */
#define USR BIT(16)
#define OS BIT(17)
#define EDGE BIT(18)
#define INT BIT(20)
#define EN BIT(22)
#define INV BIT(23)
#define CMASK(n) ((uint64_t)(n) << 24)
#define COUNT (EN | OS | USR)
#define INTEL_CYCLES 0x3C
#define AMD_CYCLES 0x76
#define INSTRUCTIONS 0xC0

#define FREEZE_ON_PMI BIT(12)
#define LVT_NMI 0x400
#define LVT_MASK 0x10000

enum cpuid_register {
	EAX,
	EBX,
	ECX,
	EDX
};

/* CPU 0; CPU 1 follows it.  The settings, or NULL, are those of `machine:'. */
struct sim_cpu *rig_boot(const char *profile, const char *settings);

/* These fail the test unless the access succeeds. */
uint64_t rig_read(struct sim_cpu *cpu, uint32_t msr);
void rig_write(struct sim_cpu *cpu, uint32_t msr, uint64_t value);
uint64_t rig_rdpmc(struct sim_cpu *cpu, uint32_t index);

enum sim_result rig_try_read(struct sim_cpu *cpu, uint32_t msr);
enum sim_result rig_try_rdpmc(struct sim_cpu *cpu, uint32_t index);
uint32_t rig_cpuid(
    const struct sim_cpu *cpu, uint32_t leaf, enum cpuid_register reg);

void rig_set_clock(struct sim_cpu *cpu, uint32_t mhz, uint32_t busy_percent,
    uint32_t duty_percent);
void rig_run_ps(struct sim_cpu *cpu, uint64_t ps);
void rig_run_ns(struct sim_cpu *cpu, uint64_t ns);

/* Have counter 0, of either vendor, raise an NMI after this many cycles. */
void rig_sample(struct sim_cpu *cpu, uint32_t period);
/* Take an NMI, if one is due, and return from it.  Gives its causes, or 0. */
unsigned rig_nmi(struct sim_cpu *cpu);

#endif
