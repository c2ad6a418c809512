/* Rows, classes and CPU binding.  Part of hwpmc_mod.c. */

static bool
pmc_lock_driver(void)
{
	sx_xlock(&pmc_sx);
	if (pmc_hook != NULL)
		return (true);
	sx_xunlock(&pmc_sx);
	return (false);
}

static struct pmc_classdep *
pmc_class_to_classdep(enum pmc_class wanted)
{
	for (u_int c = 0; c < md->pmd_nclass; c++)
		if (md->pmd_classdep[c].pcd_class == wanted)
			return (&md->pmd_classdep[c]);
	return (NULL);
}

static struct pmc_classdep *
pmc_ri_to_classdep(struct pmc_mdep *mdep, int ri, int *adjri)
{
	struct pmc_classdep *pcd;

	KASSERT((u_int)ri < mdep->pmd_npmc, ("row %d does not exist", ri));
	pcd = pmc_rowindex_to_classdep[ri];
	*adjri = ri - pcd->pcd_ri;
	return (pcd);
}

/* The sign is that of the kind of user. */
static void
pmc_count_row_user(int ri, int sign, int change)
{
	int users = sign * pmc_pmcdisp[ri];

	KASSERT(users >= 0, ("row %d is in use in the other mode", ri));
	users += change;
	KASSERT(users >= 0, ("row %d is unmarked more often than marked", ri));
	KASSERT(sign > 0 || users <= mp_ncpus,
	    ("row %d is marked standalone more often than there are CPUs", ri));
	pmc_pmcdisp[ri] = sign * users;
}

int
pmc_getrowdisp(int ri)
{
	return (pmc_pmcdisp[ri]);
}

static bool
pmc_can_allocate_row(int ri, enum pmc_mode mode)
{
	sx_assert(&pmc_sx, SX_XLOCKED);
	return (PMC_IS_SYSTEM_MODE(mode) ? !PMC_ROW_DISP_IS_THREAD(ri) :
					   !PMC_ROW_DISP_IS_STANDALONE(ri));
}

/* A process has at most one PMC on a row of a CPU. */
static bool
pmc_can_allocate_rowindex(struct proc *p, u_int ri, int cpu)
{
	struct pmc_owner *po = pmc_find_owner_descriptor(p);
	struct pmc *pm;

	if (po == NULL)
		return (true);
	LIST_FOREACH(pm, &po->po_pmcs, pm_next)
		if (PMC_TO_ROWINDEX(pm) == ri &&
		    (PMC_IS_VIRTUAL_MODE(PMC_TO_MODE(pm)) ||
			PMC_TO_CPU(pm) == cpu))
			return (false);
	return (true);
}

void
pmc_save_cpu_binding(struct pmc_binding *pb)
{
	struct thread *td = curthread;

	thread_lock(td);
	*pb = (struct pmc_binding){ sched_is_bound(td), td->td_oncpu,
		td->td_priority };
	thread_unlock(td);
}

static void
pmc_move(int cpu, bool bound, u_char priority)
{
	struct thread *td = curthread;

	thread_lock(td);
	sched_prio(td, priority);
	sched_bind(td, cpu);
	if (!bound)
		sched_unbind(td);
	thread_unlock(td);
}

void
pmc_restore_cpu_binding(struct pmc_binding *pb)
{
	pmc_move(pb->pb_cpu, pb->pb_bound, pb->pb_priority);
}

void
pmc_select_cpu(int cpu)
{
	KASSERT(pmc_cpu_is_active(cpu), ("selecting inactive CPU %d", cpu));
	pmc_move(cpu, true, PRI_MIN);
}

static void
pmc_force_context_switch(void)
{
	pause("pmcctx", 1);
}
