/*
 * What distinguishes one processor from another.  A profile is plain data;
 * the model takes the number and width of the counters from its CPUID values,
 * as a driver would.  H-numbers are those of docs/hardware.md.
 */
#ifndef SIM_PROFILE_H
#define SIM_PROFILE_H

#include <stdint.h>

enum sim_vendor {
	SIM_INTEL,
	SIM_AMD,
	SIM_HYGON,
	SIM_OTHER, /* has no PMU that we model */
};

/* What APERF and MPERF show (H59). */
enum sim_aperf_kind {
	SIM_APERF_REAL,
	SIM_APERF_FAULT,
	SIM_APERF_ZERO,
	SIM_APERF_TSC,
	SIM_APERF_HOST,
};

struct sim_cpuid {
	uint32_t max_leaf;
	uint32_t max_extended_leaf;
	uint32_t signature; /* leaf 1 EAX */
	uint32_t leaf_1_ecx;
	uint32_t leaf_6_ecx;
	uint32_t leaf_7_edx;
	uint32_t leaf_a_eax;
	uint32_t leaf_a_ebx;
	uint32_t leaf_a_ecx;
	uint32_t leaf_a_edx;
	uint32_t leaf_80000001_ecx;
	uint32_t leaf_80000001_edx;
	uint32_t leaf_80000007_edx;
	uint32_t leaf_80000022_eax;
	uint32_t leaf_80000022_ebx;
};

struct sim_profile {
	enum sim_vendor vendor;
	struct sim_cpuid cpuid;

	uint32_t tsc_khz;
	uint32_t min_khz; /* the rated range; a script may leave it */
	uint32_t max_khz;
	uint32_t bus_khz;	 /* H20; 0 means the TSC rate */
	bool tsc_follows_core;	 /* H9 */
	bool throttle_stops_ref; /* H38 */

	bool full_width_writes;	 /* H7 */
	uint32_t unlisted_fixed; /* H4: fixed counters that CPUID omits */
	/* H6: on a hybrid part, the even CPUs are P-cores with these counts. */
	uint32_t p_core_counters;
	uint32_t p_core_fixed;

	enum sim_aperf_kind aperf;
	uint32_t host_khz;	 /* H59; 0 means the TSC rate */
	uint32_t mperf_khz;	 /* H50; 0 means the TSC rate */
	uint32_t aperf_granule;	 /* H50: clocks per update; 0 means 1 */
	uint64_t msr_cost_ps;	 /* H58 */
	uint64_t mperf_stall_ps; /* H56: added to each access to MPERF */

	bool fixed_high_bits_fault; /* H16 */
	bool select_reserved_fault; /* H30 */
	bool pmi_on_unmask;	    /* H42 */
	uint64_t skid_ps;	    /* H45, H46 */
	uint32_t disable_events;    /* H47: counted by the disabling write */
	bool pmi_one_event_late;    /* H48 */
	uint32_t min_period;	    /* H61 */
	bool ref_pmi_repeats;	    /* H62 */
	bool early_unmask_nmi;	    /* H63 */
	uint64_t stray_status;	    /* H24, H64: status bits set at reset */
	uint32_t firmware_counters; /* H66: mask of those enabled at reset */
	bool dead_counters;	    /* H67 */
};

#endif
