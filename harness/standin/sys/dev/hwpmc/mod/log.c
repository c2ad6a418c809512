/*
 * An owner's log.  It has no buffers and no thread: a sample goes straight to
 * the simulated kernel.  Part of hwpmc_mod.c.
 */

/* The one import that FreeBSD does not have. */
void standin_log_sample(
    pmc_id_t id, pid_t pid, lwpid_t tid, uint64_t tsc, uintptr_t pc);

void
pmclog_process_callchain(struct pmc *pm, struct pmc_sample *ps)
{
	KASSERT(pm->pm_owner->po_flags & PMC_PO_OWNS_LOGFILE,
	    ("logging a sample for an owner that has no log file"));
	standin_log_sample(
	    pm->pm_id, ps->ps_pid, ps->ps_tid, ps->ps_tsc, ps->ps_pc[0]);
}

/* Without a log file, no CPU is visited and no ring is swept. */
int
pmclog_flush(struct pmc_owner *po, int force)
{
	struct pmc_binding pb;
	int cpu;

	if (!(po->po_flags & PMC_PO_OWNS_LOGFILE))
		return (EINVAL);
	pmc_save_cpu_binding(&pb);
	CPU_FOREACH(cpu) {
		pmc_select_cpu(cpu);
		spinlock_enter();
		if (DPCPU_GET(pmc_sampled))
			PMC_CALL_HOOK_UNLOCKED(
			    curthread, PMC_FN_DO_SAMPLES, NULL);
		spinlock_exit();
	}
	pmc_restore_cpu_binding(&pb);
	return (0);
}

/* FreeBSD gives writers time to finish, and then sweeps every ring. */
static int
pmclog_close(struct pmc_owner *po)
{
	if (po->po_flags & PMC_PO_OWNS_LOGFILE)
		DELAY(50);
	return (pmclog_flush(po, 0));
}
