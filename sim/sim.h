/*
 * The machine: per-CPU clocks, performance counters, APERF/MPERF and the
 * local APIC's counter interrupt.  It executes no instructions.  Its user says
 * what a CPU is doing, advances it to the next event, and takes its NMIs.
 *
 * Freestanding C: no library call, no allocation and no floating point.
 */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "sim/clock.h"
#include "sim/profile.h"

#define SIM_MAX_CPUS 1024
#define SIM_MAX_GP 8	/* programmable counters have indices from 0 */
#define SIM_MAX_FIXED 4 /* fixed counter n has index SIM_FIXED0 + n */
#define SIM_FIXED0 SIM_MAX_GP
#define SIM_MAX_COUNTERS (SIM_MAX_GP + SIM_MAX_FIXED)
#define SIM_MAX_L3 6
#define SIM_MAX_FABRIC 16
#define PER_MILLE 1000U

enum sim_result {
	SIM_OK,
	SIM_GP,		/* the instruction raises #GP */
	SIM_UNMODELLED, /* real hardware may know this register; we do not */
};

enum sim_activity {
	SIM_SCRIPTED, /* unhalted for the script's busy share */
	SIM_RUNNING,
	SIM_HALTED,
	SIM_MWAIT,
};

/* What a counter counts. */
enum sim_event {
	SIM_EV_CYCLES,
	SIM_EV_REF_CYCLES,
	SIM_EV_BUS_CYCLES,
	SIM_EV_SLOTS,
	SIM_EV_INSTRUCTIONS,
	SIM_EV_BRANCHES,
	SIM_EV_BRANCH_MISSES,
	SIM_EV_LLC_REFERENCES,
	SIM_EV_LLC_MISSES,
	SIM_EV_OTHER, /* every code that has no name above */
	SIM_NEVENTS,
};

/* Why an NMI is pending.  One NMI can stand for both (H44). */
#define SIM_NMI_PMI 0x1
#define SIM_NMI_FOREIGN 0x2

#define SIM_LVT_MODE 0x00700
#define SIM_LVT_NMI 0x00400
#define SIM_LVT_MASKED 0x10000

/* One row of a frequency script.  It holds until the next. */
struct sim_point {
	uint64_t at_ps;
	uint32_t khz;
	uint32_t busy_ppm; /* share of wall time that is unhalted */
	uint32_t duty_ppm; /* share of unhalted time that throttling leaves */
};

struct sim_script {
	const struct sim_point *next;
	const struct sim_point *end;
};

/* A counter's configuration, decoded from either vendor's registers. */
struct sim_select {
	enum sim_event event : 8;
	unsigned mask : 8;
	bool enabled : 1;
	bool os : 1;
	bool usr : 1;
	bool interrupt : 1;
	bool edge : 1;
	bool invert : 1;
};

struct sim_counter {
	struct sim_select select;
	uint64_t evsel;
	uint64_t value; /* when its clock gave `mark' events */
	uint64_t mark;
	uint32_t num; /* it adds num / den for each tick of its clock */
	uint32_t den;
	uint32_t phase;	 /* the remainder that it had at reset */
	uint64_t pmi_ps; /* when an interrupt on its way arrives */
	uint8_t width;
};

/* APERF or MPERF. */
struct sim_perf {
	struct sim_clock clock; /* AMD's read-only copy shows this */
	uint64_t offset;
	uint32_t granule; /* ticks of the clock for each count */
	bool frozen;
};

/* The model's own account of a CPU, against which a driver can be judged. */
struct sim_truth {
	uint64_t tsc;
	uint64_t busy_ps;
	uint64_t halted_ps; /* time with a busy share of zero */
	uint64_t core_cycles;
	uint64_t ref_cycles;
	uint64_t aperf; /* as RDMSR would show them, or 0 */
	uint64_t mperf;
	uint32_t khz;
	uint32_t khz_changes;
	uint32_t perf_upsets; /* writes, wraps and freezes of the pair */
};

struct sim_cpu;

/* What all CPUs share. */
struct sim_machine {
	const struct sim_profile *profile;
	uint32_t per_mille[SIM_NEVENTS];    /* events in 1000 core cycles */
	uint64_t l3[SIM_MAX_L3][2];	    /* select, counter */
	uint64_t fabric[SIM_MAX_FABRIC][2]; /* likewise */

	/* Optional observers.  They must not change the CPU. */
	void (*on_overflow)(const struct sim_cpu *, int counter);
	void (*on_load)(const struct sim_cpu *, int counter);
};

struct sim_cpu {
	struct sim_machine *machine;
	const struct sim_profile *profile;
	int id;
	int ring;
	enum sim_activity activity;
	bool user_rdpmc; /* CR4.PCE */

	uint64_t now_ps;
	uint64_t next_ps;      /* valid unless stale */
	uint64_t perf_wrap_ps; /* likewise */
	bool stale;

	struct sim_script common, own;
	struct sim_point point;
	uint32_t share_ppm; /* the busy share in force */
	uint32_t share_rest;
	uint64_t busy_ps;
	uint64_t halted_ps;
	struct sim_clock tsc, core, ref;
	struct sim_perf aperf, mperf;
	uint32_t khz_changes;
	uint32_t perf_upsets;

	const uint32_t *per_mille;   /* the machine's, or the running code's */
	uint64_t mix_ticks;	     /* of the core, when that last changed */
	uint64_t mixed[SIM_NEVENTS]; /* events until then */

	/* Masks of counter indices. */
	uint32_t present;
	uint32_t selected; /* its own enable is set */
	uint32_t global;   /* its global enable is set, or there is none */
	uint32_t counting;
	uint32_t overflowed; /* the global status bits */
	uint32_t unreloaded; /* not written since it overflowed */
	uint32_t too_short;  /* loaded with less than the least period */
	uint32_t echo; /* overflows again once acknowledged and reloaded */
	uint32_t in_flight;

	int version;	 /* Intel's architectural version, or 0 */
	bool has_status; /* there is a global status register */
	bool frozen;
	uint64_t other_status;
	uint64_t fixed_ctrl;
	uint64_t debugctl;
	uint64_t force_abort;
	uint64_t hwcr;

	uint32_t lvtpc;
	bool apic_enabled;
	bool nmi_blocked;
	uint8_t nmi_pending; /* SIM_NMI_* */
	uint32_t vectored;   /* interrupts sent to LVTPC's vector */

	struct sim_counter counters[SIM_MAX_COUNTERS];
};

/* cpu.c */
void sim_machine_init(struct sim_machine *m, const struct sim_profile *p);
void sim_cpu_init(struct sim_cpu *cpu, struct sim_machine *m, int id);
void sim_follow(
    struct sim_cpu *cpu, struct sim_script common, struct sim_script own);
void sim_set_clock(struct sim_cpu *cpu, const struct sim_point *point);
void sim_set_activity(struct sim_cpu *cpu, enum sim_activity activity);
void sim_set_ring(struct sim_cpu *cpu, int ring);
uint64_t sim_next_event_ps(struct sim_cpu *cpu);
void sim_advance(struct sim_cpu *cpu, uint64_t to_ps);
void sim_get_truth(const struct sim_cpu *cpu, struct sim_truth *truth);

/* msr.c; the caller lets sim_msr_cost_ps() pass before each access. */
uint64_t sim_msr_cost_ps(const struct sim_cpu *cpu, uint32_t msr);
enum sim_result sim_rdmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t *value);
enum sim_result sim_wrmsr(struct sim_cpu *cpu, uint32_t msr, uint64_t value);
enum sim_result sim_rdpmc(struct sim_cpu *cpu, uint32_t index, uint64_t *value);
uint64_t sim_rdtsc(const struct sim_cpu *cpu);

/* cpuid.c; regs are EAX, EBX, ECX and EDX. */
void sim_cpuid(const struct sim_cpu *cpu, uint32_t leaf, uint32_t regs[4]);

/* counter.c */
uint64_t sim_counter_read(const struct sim_cpu *cpu, int index);
uint32_t sim_counters_enabled(const struct sim_cpu *cpu);

/* mix.c */
extern const uint32_t sim_usual_mix[SIM_NEVENTS];
extern const enum sim_event sim_fixed_events[SIM_MAX_FIXED];
enum sim_event sim_event_of(enum sim_vendor vendor, uint64_t evsel);
void sim_set_mix(struct sim_cpu *cpu, const uint32_t per_mille[SIM_NEVENTS]);
uint64_t sim_events(const struct sim_cpu *cpu, enum sim_event event);

/* aperf.c */
enum sim_result sim_rdpru(
    const struct sim_cpu *cpu, uint32_t index, uint64_t *value);
void sim_perf_set(struct sim_cpu *cpu, struct sim_perf *reg, uint64_t value);
void sim_perf_freeze(struct sim_cpu *cpu, struct sim_perf *reg, bool frozen);

/* lapic.c */
void sim_apic_enable(struct sim_cpu *cpu, bool enabled);
void sim_lvtpc_write(struct sim_cpu *cpu, uint32_t value);
void sim_nmi_raise(struct sim_cpu *cpu);
unsigned sim_nmi_take(struct sim_cpu *cpu);
void sim_iret(struct sim_cpu *cpu);

#endif
