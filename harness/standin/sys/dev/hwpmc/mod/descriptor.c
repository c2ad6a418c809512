/*
 * The life of a PMC that userland owns.  A process-mode PMC only reserves its
 * row: it cannot be attached or started.  Part of hwpmc_mod.c.
 */

static struct pmc *
pmc_allocate_pmc_descriptor(void)
{
	struct pmc *pmc = malloc(sizeof(*pmc), M_PMC, M_WAITOK | M_ZERO);

	pmc->pm_pcpu_state = mallocarray(
	    mp_ncpus, sizeof(*pmc->pm_pcpu_state), M_PMC, M_WAITOK | M_ZERO);
	pmc->pm_runcount = counter_u64_alloc(M_WAITOK);
	/* SEAM pmc_allocate_pmc_descriptor.exit */
	return (pmc);
}

static void
pmc_destroy_pmc_descriptor(struct pmc *pm)
{
	KASSERT(
	    pm->pm_state == PMC_STATE_FREE || pm->pm_state == PMC_STATE_DELETED,
	    ("destroying a PMC in state %d", pm->pm_state));
	KASSERT(pm->pm_owner == NULL, ("destroying a PMC that has an owner"));
	KASSERT(counter_u64_fetch(pm->pm_runcount) == 0,
	    ("destroying a PMC whose run count is not zero"));
	/* SEAM pmc_destroy_pmc_descriptor.free */
	free(pm->pm_pcpu_state, M_PMC);
	counter_u64_free(pm->pm_runcount);
	free(pm, M_PMC);
}

static void
pmc_wait_for_pmc_idle(struct pmc *pm)
{
	u_int pass = 0;

	/* SEAM pmc_wait_for_pmc_idle.entry */
	pmclog_flush(pm->pm_owner, 1);
	while (counter_u64_fetch(pm->pm_runcount) != 0) {
		pmclog_flush(pm->pm_owner, 1);
		pass++;
		KASSERT(pass != 100 * pmc_cpu_max(),
		    ("waiting too long for a PMC's samples to drain: %u passes",
			pass));
		/* SEAM pmc_wait_for_pmc_idle.sleep */
		pmc_force_context_switch();
	}
}

static bool
pmc_row_takes(
    struct proc *p, struct pmc *pm, int ri, const struct pmc_op_pmcallocate *pa)
{
	bool system = PMC_IS_SYSTEM_MODE(pa->pm_mode);
	struct pmc_classdep *pcd;
	int adjri;

	pcd = pmc_ri_to_classdep(md, ri, &adjri);
	return (pmc_can_allocate_row(ri, pa->pm_mode) &&
	    pmc_can_allocate_rowindex(p, ri, (int)pa->pm_cpu) &&
	    (!system || pmc_pcpu[pa->pm_cpu]->pc_hwpmcs[ri]->phw_pmc == NULL) &&
	    pcd->pcd_allocate_pmc(curcpu, adjri, pm, pa) == 0);
}

/* Find a row and, for a system PMC, configure it.  Called on the PMC's CPU. */
static int
pmc_take_row(struct proc *p, struct pmc *pm, struct pmc_classdep *pcd,
    const struct pmc_op_pmcallocate *pa)
{
	int adjri, cpu = (int)pa->pm_cpu, ri;

	for (ri = pcd->pcd_ri; !pmc_row_takes(p, pm, ri, pa);)
		if (++ri == md->pmd_npmc)
			return (EINVAL);
	pm->pm_id = PMC_ID_MAKE_ID(cpu, pa->pm_mode, pa->pm_class, ri);
	adjri = ri - pcd->pcd_ri;
	if (PMC_IS_VIRTUAL_MODE(pa->pm_mode)) {
		PMC_MARK_ROW_THREAD(ri);
		return (0);
	}
	if (!(pmc_pcpu[cpu]->pc_hwpmcs[ri]->phw_state &
		PMC_PHW_FLAG_IS_ENABLED) ||
	    pcd->pcd_config_pmc(cpu, adjri, pm) != 0) {
		pcd->pcd_release_pmc(cpu, adjri, pm);
		return (EPERM);
	}
	PMC_MARK_ROW_STANDALONE(ri);
	return (0);
}

static int
pmc_do_op_pmcallocate(struct thread *td, struct pmc_op_pmcallocate *pa)
{
	struct pmc_classdep *pcd = pmc_class_to_classdep(pa->pm_class);
	bool sampling = PMC_IS_SAMPLING_MODE(pa->pm_mode);
	bool system = PMC_IS_SYSTEM_MODE(pa->pm_mode);
	uint32_t caps = pa->pm_caps | (sampling ? PMC_CAP_INTERRUPT : 0);
	struct pmc_binding pb;
	struct pmc *pm;
	int error;

	if (system && !pmc_cpu_is_active((int)pa->pm_cpu))
		return (ENXIO);
	if (pcd == NULL || pcd->pcd_num == 0)
		return (EINVAL);
	if (caps & ~pcd->pcd_caps)
		return (EOPNOTSUPP);
	pm = pmc_allocate_pmc_descriptor();
	pm->pm_caps = caps;
	pm->pm_class = pa->pm_class;
	pm->pm_flags = pa->pm_flags;
	pm->pm_state = PMC_STATE_FREE;
	pm->pm_sc.pm_reloadcount = MAX(
	    pa->pm_count, sampling ? MAX(pmc_mincount, 1) : 0);

	pmc_save_cpu_binding(&pb);
	if (system)
		pmc_select_cpu((int)pa->pm_cpu);
	error = pmc_take_row(td->td_proc, pm, pcd, pa);
	pmc_restore_cpu_binding(&pb);
	if (error != 0) {
		pmc_destroy_pmc_descriptor(pm);
		return (error);
	}
	pm->pm_state = PMC_STATE_ALLOCATED;
	pa->pm_pmcid = pm->pm_id;
	return (pmc_register_owner(td->td_proc, pm));
}

/* Keep an owner on pmc_ss_owners while it has a running system sampler. */
static void
pmc_count_sampler(struct pmc *pm, int change)
{
	struct pmc_owner *po = pm->pm_owner;

	if (PMC_TO_MODE(pm) != PMC_MODE_SS)
		return;
	po->po_sscount = (short)(po->po_sscount + change);
	if (change > 0 && po->po_sscount == 1) {
		atomic_add_rel_int(&pmc_ss_count, 1);
		CK_LIST_INSERT_HEAD(&pmc_ss_owners, po, po_ssnext);
	} else if (po->po_sscount == 0) {
		atomic_subtract_rel_int(&pmc_ss_count, 1);
		CK_LIST_REMOVE(po, po_ssnext);
		epoch_wait_preempt(global_epoch_preempt);
	}
}

static int
pmc_start(struct pmc *pm)
{
	int adjri, cpu = PMC_TO_CPU(pm), error;
	struct pmc_classdep *pcd;
	struct pmc_binding pb;

	if (PMC_IS_VIRTUAL_MODE(PMC_TO_MODE(pm)))
		return (EOPNOTSUPP);
	pcd = pmc_ri_to_classdep(md, PMC_TO_ROWINDEX(pm), &adjri);
	pmc_count_sampler(pm, 1);
	pmc_save_cpu_binding(&pb);
	pmc_select_cpu(cpu);
	pm->pm_state = PMC_STATE_RUNNING;
	critical_enter();
	error = pcd->pcd_write_pmc(cpu, adjri, pm, pm->pm_sc.pm_reloadcount);
	if (error == 0) {
		pm->pm_pcpu_state[cpu].pps_stalled = 0;
		pm->pm_pcpu_state[cpu].pps_cpustate = 1;
		error = pcd->pcd_start_pmc(cpu, adjri, pm);
	}
	critical_exit();
	pmc_restore_cpu_binding(&pb);
	return (error);
}

/* The class's stop is called even on a stalled PMC, as in FreeBSD. */
static int
pmc_stop(struct pmc *pm)
{
	int adjri, cpu = PMC_TO_CPU(pm), error;
	struct pmc_classdep *pcd;
	struct pmc_binding pb;

	pcd = pmc_ri_to_classdep(md, PMC_TO_ROWINDEX(pm), &adjri);
	pm->pm_state = PMC_STATE_STOPPED;
	pmc_save_cpu_binding(&pb);
	pmc_select_cpu(cpu);
	pm->pm_pcpu_state[cpu].pps_cpustate = 0;
	critical_enter();
	error = pcd->pcd_stop_pmc(cpu, adjri, pm);
	if (error == 0 && PMC_TO_MODE(pm) == PMC_MODE_SC)
		error = pcd->pcd_read_pmc(
		    cpu, adjri, pm, &pm->pm_sc.pm_initial);
	critical_exit();
	pmc_restore_cpu_binding(&pb);
	pmc_count_sampler(pm, -1);
	return (error);
}

static void
pmc_vacate_row(struct pmc *pm, struct pmc_classdep *pcd, int adjri)
{
	bool running = pm->pm_state == PMC_STATE_RUNNING;
	int cpu = PMC_TO_CPU(pm);
	struct pmc_binding pb;

	pmc_save_cpu_binding(&pb);
	pmc_select_cpu(cpu);
	pm->pm_pcpu_state[cpu].pps_cpustate = 0;
	critical_enter();
	if (running && !pm->pm_pcpu_state[cpu].pps_stalled)
		pcd->pcd_stop_pmc(cpu, adjri, pm);
	pcd->pcd_config_pmc(cpu, adjri, NULL);
	critical_exit();
	if (running)
		pmc_count_sampler(pm, -1);
	pm->pm_state = PMC_STATE_DELETED;
	pmc_restore_cpu_binding(&pb);
	pmc_wait_for_pmc_idle(pm);
}

static void
pmc_release_pmc_descriptor(struct pmc *pm)
{
	int adjri, ri = PMC_TO_ROWINDEX(pm);
	struct pmc_classdep *pcd = pmc_ri_to_classdep(md, ri, &adjri);

	sx_assert(&pmc_sx, SX_XLOCKED);
	if (PMC_IS_SYSTEM_MODE(PMC_TO_MODE(pm))) {
		pmc_vacate_row(pm, pcd, adjri);
		pcd->pcd_release_pmc(PMC_TO_CPU(pm), adjri, pm);
		PMC_UNMARK_ROW_STANDALONE(ri);
	} else {
		pm->pm_state = PMC_STATE_DELETED;
		pcd->pcd_release_pmc(0, adjri, pm);
		PMC_UNMARK_ROW_THREAD(ri);
	}
	if (pm->pm_owner != NULL)
		LIST_REMOVE(pm, pm_next);
	pm->pm_owner = NULL;
}
