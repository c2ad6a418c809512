/*
 * Copyright (c) 2027 The pmcsim authors
 *
 * SPDX-License-Identifier: BSD-2-Clause
 */

/*
 * System-wide sampling for consumers inside the kernel, on top of hwpmc(4).
 */

#ifndef _SYS_PMC_SAMPLE_H_
#define _SYS_PMC_SAMPLE_H_

#ifdef _KERNEL

#include <sys/types.h>

enum pmc_sample_event {
	/* Time that a CPU is not halted, counted in cycles of tsc_freq. */
	PMC_SAMPLE_EV_CPU_CYCLES,
};

#define PMC_SAMPLE_F_USERMODE 0x1   /* the frames are user addresses */
#define PMC_SAMPLE_F_FREQ_VALID 0x2 /* hs_freq_mhz was measured */

/* What the counter's interrupt found. */
struct pmc_sample_info {
	uint32_t hs_pid;
	uint32_t hs_tid;
	uint16_t hs_cpu;
	uint16_t hs_nframes; /* at least 1 */
	uint32_t hs_flags;
	uint64_t hs_tsc;      /* read in the interrupt handler */
	uint32_t hs_pmc_id;   /* differs from CPU to CPU */
	uint16_t hs_freq_mhz; /* mean while unhalted since the last sample */
	uint16_t hs_reserved;
	const uintptr_t *hs_pc; /* innermost first; all kernel or all user */
};

/*
 * The callback runs on the sample's CPU with interrupts disabled, from
 * hardclock or from a thread that is flushing the rings.  It may take only spin
 * locks and must not call into hwpmc.  It runs on several CPUs at once, and can
 * run before pmc_sample_start() returns, even if that then fails.  Neither the
 * sample nor its frames outlive the call.
 */
typedef void (*pmc_sample_cb_t)(const struct pmc_sample_info *, void *);

/*
 * Sample every CPU once in `reload' cycles, which is raised to
 * kern.hwpmc.mincount if need be.  On an AMD processor without APERF and MPERF
 * these are core cycles, and the period follows the clock.  May sleep.
 *
 * EINVAL	no callback, or a reload of 0 or too large for the counters
 * EBUSY	a session is running
 * ENXIO	hwpmc is not initialized, or has shut down
 * ENOTSUP	this machine cannot sample this event
 * ENOSPC	on some CPU, every counter for the event is taken or disabled
 */
int pmc_sample_start(enum pmc_sample_event event, uint64_t reload,
    pmc_sample_cb_t callback, void *arg);

/*
 * End the session, whoever started it.  What is queued is delivered first, and
 * no callback runs once this returns.  Unloading hwpmc and shutting down end
 * the session too.  May sleep.
 */
void pmc_sample_stop(void);

#endif /* _KERNEL */

#endif /* !_SYS_PMC_SAMPLE_H_ */
