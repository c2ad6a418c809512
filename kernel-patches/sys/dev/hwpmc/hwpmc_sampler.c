/*
 * Copyright (c) 2027 The pmcsim authors
 *
 * SPDX-License-Identifier: BSD-2-Clause
 */

/*
 * The in-kernel sampler's session: one system-mode sampling PMC on each CPU,
 * whose samples go to a callback.  See <sys/pmc_sample.h>.
 *
 * hwpmc_mod.c includes this file, for its rows and rings.
 *
 * The owner has no log, so it stays off pmc_ss_owners and costs exec and exit
 * nothing.  For the same reason pmclog_flush() will not sweep its samples, and
 * the session sweeps each CPU's ring itself.
 */

#include <sys/pmc_sample.h>

#if defined(__amd64__) || defined(__i386__)
#include <machine/cputypes.h>
#endif

#include "hwpmc_sampler.h"

#define SAMPLER_CAPS (PMC_CAP_INTERRUPT | PMC_CAP_SYSTEM | PMC_CAP_USER)

/*
 * Without PMC_F_USERCALLCHAIN.  With it, a sample taken in a system call is
 * dropped unless the call returns within two ticks.
 */
#define SAMPLER_FLAGS (PMC_F_CALLCHAIN | PMC_F_EV_PMU)

#define AMD_EVENT_CYCLES 0x76
#define INTEL_EVENT_REF_CYCLES (IAP_EVSEL(0x3C) | IAP_UMASK(0x01))
#define INTEL_REF_ROW 2 /* which a hypervisor may leave out */

/*
 * pmc_sx guards all three.  The callback is set while there is a session, and
 * so whenever one of its samples is queued.
 */
struct pmc_owner pmc_sampler_owner = { .po_owner = &proc0 };
static pmc_sample_cb_t pmc_sampler_callback;
static void *pmc_sampler_arg;

static void
pmc_sampler_deliver(const struct pmc *pm, const struct pmc_sample *ps)
{
	struct pmc_sample_info info = {
		.hs_pid = ps->ps_pid,
		.hs_tid = ps->ps_tid,
		.hs_cpu = ps->ps_cpu,
		.hs_nframes = ps->ps_nsamples,
		.hs_tsc = ps->ps_tsc,
		.hs_pmc_id = pm->pm_id,
		.hs_freq_mhz = ps->ps_freq_mhz,
		.hs_pc = ps->ps_pc,
	};

	if ((ps->ps_flags & PMC_CC_F_USERSPACE) != 0)
		info.hs_flags |= PMC_SAMPLE_F_USERMODE;
	if (ps->ps_freq_mhz != 0)
		info.hs_flags |= PMC_SAMPLE_F_FREQ_VALID;
	pmc_sampler_callback(&info, pmc_sampler_arg);
}

/* Fill in the class and event, and return the class if this machine has it. */
static struct pmc_classdep *
pmc_sampler_choose_class(struct pmc_op_pmcallocate *pa)
{
#if defined(__amd64__) || defined(__i386__)
	if (cpu_vendor_id == CPU_VENDOR_INTEL) {
		pa->pm_class = PMC_CLASS_IAF;
		pa->pm_md.pm_iap.pm_iap_config = INTEL_EVENT_REF_CYCLES;
	} else {
		pa->pm_class = PMC_CLASS_K8;
		pa->pm_md.pm_amd.pm_amd_config = AMD_PMC_INT | AMD_PMC_OS |
		    AMD_PMC_USR | AMD_PMC_TO_EVENTMASK(AMD_EVENT_CYCLES);
	}
	return (pmc_class_to_classdep(pa->pm_class));
#else
	return (NULL);
#endif
}

static bool
pmc_sampler_can_use(const struct pmc_classdep *pcd)
{
	return (pcd != NULL && (pcd->pcd_caps & PMC_CAP_INTERRUPT) != 0 &&
	    (pcd->pcd_class != PMC_CLASS_IAF || pcd->pcd_num > INTEL_REF_ROW));
}

/* Returns the row within the class, allocated and marked, or -1. */
static int
pmc_sampler_take_row(struct pmc_classdep *pcd, struct pmc *pm,
    const struct pmc_op_pmcallocate *pa)
{
	const struct pmc_hw *phw;
	int cpu, ri;

	cpu = (int)pa->pm_cpu;
	for (int adjri = 0; adjri < pcd->pcd_num; adjri++) {
		ri = pcd->pcd_ri + adjri;
		phw = pmc_pcpu[cpu]->pc_hwpmcs[ri];
		if (phw->phw_pmc != NULL ||
		    (phw->phw_state & PMC_PHW_FLAG_IS_ENABLED) == 0 ||
		    !pmc_can_allocate_row(ri, PMC_MODE_SS) ||
		    pcd->pcd_allocate_pmc(cpu, adjri, pm, pa) != 0)
			continue;
		pm->pm_id = PMC_ID_MAKE_ID(cpu, PMC_MODE_SS, pa->pm_class, ri);
		PMC_MARK_ROW_STANDALONE(ri);
		return (adjri);
	}
	return (-1);
}

/*
 * The counter is loaded before the row is configured: AMD's handler takes an
 * empty counter in a configured row for an overflow.
 */
static int
pmc_sampler_arm(struct pmc_classdep *pcd, int cpu, int adjri, struct pmc *pm)
{
	pmc_value_t left, reload;
	int error;

	reload = pm->pm_sc.pm_reloadcount;
	if ((error = pcd->pcd_write_pmc(cpu, adjri, pm, reload)) != 0 ||
	    (error = pcd->pcd_read_pmc(cpu, adjri, pm, &left)) != 0)
		return (error);
	/* Some hypervisors accept the write and have no counter behind it. */
	if (left != reload)
		return (ENOTSUP);
	if ((error = pcd->pcd_config_pmc(cpu, adjri, pm)) != 0)
		return (error);

	/* The sweep restarts stalled PMCs from the same shadow registers. */
	spinlock_enter();
	pm->pm_state = PMC_STATE_RUNNING;
	pm->pm_pcpu_state[cpu].pps_cpustate = 1;
	pmc_sampler_clock_init(reload, MAX(pmc_mincount, 1));
	if ((error = pcd->pcd_start_pmc(cpu, adjri, pm)) != 0)
		pm->pm_state = PMC_STATE_ALLOCATED;
	spinlock_exit();
	return (error);
}

/* Called on the request's CPU.  A PMC that has a row stays with the owner. */
static int
pmc_sampler_add_cpu(
    struct pmc_classdep *pcd, const struct pmc_op_pmcallocate *pa)
{
	struct pmc *pm;
	int adjri;

	pm = pmc_allocate_pmc_descriptor();
	pm->pm_state = PMC_STATE_FREE;
	pm->pm_class = pa->pm_class;
	pm->pm_caps = pa->pm_caps;
	pm->pm_flags = pa->pm_flags;
	pm->pm_sc.pm_reloadcount = pa->pm_count;
	pm->pm_owner = &pmc_sampler_owner;
	if ((adjri = pmc_sampler_take_row(pcd, pm, pa)) < 0) {
		pm->pm_owner = NULL;
		pmc_destroy_pmc_descriptor(pm);
		return (ENOSPC);
	}
	LIST_INSERT_HEAD(&pmc_sampler_owner.po_pmcs, pm, pm_next);
	return (pmc_sampler_arm(pcd, (int)pa->pm_cpu, adjri, pm));
}

/*
 * Take the PMC out of its row.  The handler leaves a PMC that is not running
 * alone, so it cannot stall this one between our test and the stop.
 */
static void
pmc_sampler_disarm(struct pmc_classdep *pcd, int cpu, int adjri, struct pmc *pm)
{
	bool started;

	spinlock_enter();
	started = pm->pm_state == PMC_STATE_RUNNING;
	pm->pm_state = PMC_STATE_STOPPED;
	atomic_interrupt_fence();

	/* A stall stops an AMD counter; an Intel one keeps its control bits. */
	if (started &&
	    (pm->pm_class == PMC_CLASS_IAF ||
		!pm->pm_pcpu_state[cpu].pps_stalled))
		(void)pcd->pcd_stop_pmc(cpu, adjri, pm);
	(void)pcd->pcd_config_pmc(cpu, adjri, NULL);

	/* No handler finds it now.  The sweep delivers only in this state. */
	pm->pm_state = PMC_STATE_RUNNING;
	spinlock_exit();
}

/*
 * Deliver what is queued.  An entry that waits for its thread's user frames
 * holds the ring up for two ticks at most.
 */
static void
pmc_sampler_drain(int cpu, const struct pmc *pm)
{
	for (;;) {
		spinlock_enter();
		pmc_process_samples(cpu, PMC_HR);
		spinlock_exit();
		if (counter_u64_fetch(pm->pm_runcount) == 0)
			break;
		pmc_force_context_switch();
	}
}

static void
pmc_sampler_remove_pmc(struct pmc *pm)
{
	struct pmc_classdep *pcd;
	int adjri, cpu, ri;

	cpu = PMC_TO_CPU(pm);
	ri = PMC_TO_ROWINDEX(pm);
	pcd = pmc_ri_to_classdep(md, ri, &adjri);
	pmc_select_cpu(cpu);
	pmc_sampler_disarm(pcd, cpu, adjri, pm);
	pmc_sampler_drain(cpu, pm);

	(void)pcd->pcd_release_pmc(cpu, adjri, pm);
	PMC_UNMARK_ROW_STANDALONE(ri);
	LIST_REMOVE(pm, pm_next);
	pm->pm_owner = NULL;
	pm->pm_state = PMC_STATE_DELETED;
	pmc_destroy_pmc_descriptor(pm);
}

/* End the session, or as much of one as was started, if there is any. */
static void
pmc_sampler_end(void)
{
	struct pmc_binding pb;
	struct pmc *pm;

	pmc_save_cpu_binding(&pb);
	while ((pm = LIST_FIRST(&pmc_sampler_owner.po_pmcs)) != NULL)
		pmc_sampler_remove_pmc(pm);
	pmc_restore_cpu_binding(&pb);
	pmc_sampler_callback = NULL;
}

static int
pmc_sampler_begin(uint64_t reload, pmc_sample_cb_t callback, void *arg)
{
	struct pmc_op_pmcallocate pa = {
		.pm_caps = SAMPLER_CAPS,
		.pm_flags = SAMPLER_FLAGS,
		.pm_mode = PMC_MODE_SS,
		.pm_count = MAX(reload, pmc_mincount),
	};
	struct pmc_classdep *pcd;
	struct pmc_binding pb;
	int cpu, error;

	if (pmc_sampler_callback != NULL)
		return (EBUSY);
	if (!pmc_sampler_can_use(pcd = pmc_sampler_choose_class(&pa)))
		return (ENOTSUP);
	/* Even rescaled, a reload must leave the counter's top bit set. */
	if (pa.pm_count >
	    ((uint64_t)1 << (pcd->pcd_width - 1)) / PMC_SAMPLER_RANGE)
		return (EINVAL);

	pmc_sampler_callback = callback;
	pmc_sampler_arg = arg;
	error = 0;
	pmc_save_cpu_binding(&pb);
	CPU_FOREACH(cpu) {
		if (!pmc_cpu_is_active(cpu))
			continue;
		pa.pm_cpu = cpu;
		pmc_select_cpu(cpu);
		if ((error = pmc_sampler_add_cpu(pcd, &pa)) != 0)
			break;
	}
	pmc_restore_cpu_binding(&pb);
	if (error != 0)
		pmc_sampler_end();
	return (error);
}

int
pmc_sample_start(enum pmc_sample_event event, uint64_t reload,
    pmc_sample_cb_t callback, void *arg)
{
	int error;

	if (reload == 0 || callback == NULL)
		return (EINVAL);
	if (event != PMC_SAMPLE_EV_CPU_CYCLES)
		return (ENOTSUP);
	PMC_GET_SX_XLOCK(ENXIO);
	error = pmc_sampler_begin(reload, callback, arg);
	sx_xunlock(&pmc_sx);
	return (error);
}

void
pmc_sample_stop(void)
{
	PMC_GET_SX_XLOCK();
	pmc_sampler_end();
	sx_xunlock(&pmc_sx);
}
