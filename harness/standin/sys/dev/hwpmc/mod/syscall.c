/*
 * As much of hwpmc's system call as pmcstat and pmccontrol need for system-wide
 * PMCs.  Every caller is privileged.  Part of hwpmc_mod.c.
 */

#define PMC_MAX_ROWS 64

/* Each run ends with this, and a race gains nothing from its steps. */
static struct pmc_info __nosanitizethread
pmc_describe_row(int cpu, int ri)
{
	const struct pmc_hw *phw = pmc_pcpu[cpu]->pc_hwpmcs[ri];
	const struct pmc_owner *po;
	struct pmc_info info = {
		.pm_class = pmc_rowindex_to_classdep[ri]->pcd_class,
		.pm_enabled = (phw->phw_state & PMC_PHW_FLAG_IS_ENABLED) != 0,
		.pm_rowdisp = PMC_DISP_FREE,
		.pm_ownerpid = -1,
	};

	if (!PMC_ROW_DISP_IS_FREE(ri))
		info.pm_rowdisp = PMC_ROW_DISP_IS_THREAD(ri) ?
		    PMC_DISP_THREAD :
		    PMC_DISP_STANDALONE;
	if (phw->phw_pmc == NULL)
		return (info);
	po = phw->phw_pmc->pm_owner;
	KASSERT(po != NULL && po->po_owner != NULL,
	    ("row %d holds a PMC that no process owns", ri));
	info.pm_ownerpid = po != NULL && po->po_owner != NULL ?
	    po->po_owner->p_pid :
	    0;
	return (info);
}

static int __nosanitizethread
pmc_op_getpmcinfo(struct pmc_op_getpmcinfo *user)
{
	struct pmc_info info[PMC_MAX_ROWS];
	int cpu, error;

	error = copyin(&user->pm_cpu, &cpu, sizeof(cpu));
	if (error == 0 && !pmc_cpu_is_active(cpu))
		return (ENXIO);
	if (error != 0)
		return (error);
	MPASS(md->pmd_npmc <= nitems(info));
	for (int ri = 0; ri < md->pmd_npmc; ri++)
		info[ri] = pmc_describe_row(cpu, ri);
	return (copyout(info, user->pm_pmcs, md->pmd_npmc * sizeof(*info)));
}

static int
pmc_op_pmcadmin(const void *user)
{
	struct pmc_op_pmcadmin op;
	struct pmc_hw *phw;
	bool enable;

	if (copyin(user, &op, sizeof(op)) != 0)
		return (EFAULT);
	if (!pmc_cpu_is_active(op.pm_cpu) || (u_int)op.pm_pmc >= md->pmd_npmc)
		return (EINVAL);
	phw = pmc_pcpu[op.pm_cpu]->pc_hwpmcs[op.pm_pmc];
	if (phw->phw_pmc != NULL || PMC_ROW_DISP_IS_THREAD(op.pm_pmc))
		return (EBUSY);
	enable = op.pm_state != PMC_STATE_DISABLED;
	if (enable != ((phw->phw_state & PMC_PHW_FLAG_IS_ENABLED) != 0)) {
		phw->phw_state ^= PMC_PHW_FLAG_IS_ENABLED;
		pmc_count_row_user(op.pm_pmc, -1, enable ? -1 : 1);
	}
	return (0);
}

static int
pmc_op_pmcallocate(struct thread *td, void *user)
{
	struct pmc_op_pmcallocate op;
	int error;

	if ((error = copyin(user, &op, sizeof(op))) == 0 &&
	    (error = pmc_do_op_pmcallocate(td, &op)) == 0)
		error = copyout(&op, user, sizeof(op));
	return (error);
}

static int
pmc_op_configurelog(struct proc *p, const void *user)
{
	struct pmc_op_configurelog op;

	if (copyin(user, &op, sizeof(op)) != 0)
		return (EFAULT);
	if (op.pm_logfd < 0)
		return (EOPNOTSUPP);
	pmc_need_owner(p)->po_flags |= PMC_PO_OWNS_LOGFILE;
	return (0);
}

static struct pmc *
pmc_find_owned(struct pmc_owner *po, pmc_id_t id)
{
	struct pmc *pm;

	LIST_FOREACH(pm, &po->po_pmcs, pm_next)
		if (pm->pm_id == id)
			break;
	return (pm);
}

/* It only reads, and only a system PMC. */
static int
pmc_op_pmcrw(struct pmc_owner *po, void *user)
{
	struct pmc_op_pmcrw op;
	struct pmc_classdep *pcd;
	struct pmc_binding pb;
	struct pmc *pm;
	int adjri, error;

	if (copyin(user, &op, sizeof(op)) != 0)
		return (EFAULT);
	pm = pmc_find_owned(po, op.pm_pmcid);
	if (pm == NULL || PMC_IS_VIRTUAL_MODE(PMC_TO_MODE(pm)))
		return (EINVAL);
	pcd = pmc_ri_to_classdep(md, PMC_TO_ROWINDEX(pm), &adjri);
	pmc_save_cpu_binding(&pb);
	pmc_select_cpu(PMC_TO_CPU(pm));
	critical_enter();
	error = pcd->pcd_read_pmc(PMC_TO_CPU(pm), adjri, pm, &op.pm_value);
	critical_exit();
	pmc_restore_cpu_binding(&pb);
	return (error != 0 ? error : copyout(&op, user, sizeof(op)));
}

/* Start, stop or release one of the caller's PMCs. */
static int
pmc_op_simple(struct pmc_owner *po, int code, const void *user)
{
	struct pmc_op_simple op;
	struct pmc *pm;

	if (copyin(user, &op, sizeof(op)) != 0)
		return (EFAULT);
	if ((pm = pmc_find_owned(po, op.pm_pmcid)) == NULL)
		return (EINVAL);
	if (code == PMC_OP_PMCRELEASE) {
		pmc_release_pmc_descriptor(pm);
		pmc_destroy_pmc_descriptor(pm);
		return (0);
	}
	if (pm->pm_state == PMC_STATE_RUNNING)
		return (code == PMC_OP_PMCSTOP ? pmc_stop(pm) : 0);
	if (code == PMC_OP_PMCSTOP)
		return (0);
	if (PMC_TO_MODE(pm) == PMC_MODE_SS &&
	    !(po->po_flags & PMC_PO_OWNS_LOGFILE))
		return (EDOOFUS);
	return (pmc_start(pm));
}

static int
pmc_dispatch(struct thread *td, int code, void *user)
{
	struct pmc_owner *po = pmc_find_owner_descriptor(td->td_proc);

	switch (code) {
	case PMC_OP_CONFIGURELOG:
		return (pmc_op_configurelog(td->td_proc, user));
	case PMC_OP_CLOSELOG:
		return (po != NULL ? pmclog_close(po) : EINVAL);
	case PMC_OP_FLUSHLOG:
		return (po != NULL ? pmclog_flush(po, 0) : EINVAL);
	case PMC_OP_GETPMCINFO:
		return (pmc_op_getpmcinfo(user));
	case PMC_OP_PMCADMIN:
		return (pmc_op_pmcadmin(user));
	case PMC_OP_PMCALLOCATE:
		return (pmc_op_pmcallocate(td, user));
	case PMC_OP_PMCRW:
		return (po != NULL ? pmc_op_pmcrw(po, user) : ESRCH);
	case PMC_OP_PMCRELEASE:
	case PMC_OP_PMCSTART:
	case PMC_OP_PMCSTOP:
		return (po != NULL ? pmc_op_simple(po, code, user) : ESRCH);
	default:
		return (EINVAL);
	}
}

static int
pmc_syscall_handler(struct thread *td, void *args)
{
	const struct pmc_syscall_args *call = args;
	int error;

	PMC_GET_SX_XLOCK(ENOSYS);
	error = pmc_dispatch(td, (int)call->pmop_code, call->pmop_data);
	sx_xunlock(&pmc_sx);
	return (error);
}
