/* Loading, unloading and shutdown.  Part of hwpmc_mod.c. */

#define FOREACH_CLASS(pcd)             \
	for ((pcd) = md->pmd_classdep; \
	    (pcd) < &md->pmd_classdep[md->pmd_nclass]; (pcd)++)

/* The stand-in's own statistics; a diff allocates any that it adds. */
static counter_u64_t *const pmc_counters[] = { &pmc_stats.pm_intr_ignored,
	&pmc_stats.pm_intr_processed, &pmc_stats.pm_intr_bufferfull,
	&pmc_stats.pm_log_sweeps, &pmc_stats.pm_merges,
	&pmc_stats.pm_overwrites };

static void *
pmc_zalloc(size_t size)
{
	return (malloc(size, M_PMC, M_WAITOK | M_ZERO));
}

__nosanitizethread static struct pmc_samplebuffer *
pmc_ring_create(void)
{
	struct pmc_samplebuffer *psb;

	psb = pmc_zalloc(
	    offsetof(struct pmc_samplebuffer, ps_samples[pmc_nsamples]));
	psb->ps_callchains = pmc_zalloc(
	    sizeof(uintptr_t) * pmc_callchaindepth * pmc_nsamples);
	for (size_t i = 0; i < pmc_nsamples; i++)
		psb->ps_samples[i].ps_pc =
		    &psb->ps_callchains[i * pmc_callchaindepth];
	return (psb);
}

static void
pmc_cpu_create(int cpu)
{
	struct pmc_classdep *pcd;

	pmc_select_cpu(cpu);
	pmc_pcpu[cpu] = pmc_zalloc(
	    offsetof(struct pmc_cpu, pc_hwpmcs[md->pmd_npmc]));
	FOREACH_CLASS(pcd)
		if (pcd->pcd_pcpu_init != NULL)
			pcd->pcd_pcpu_init(md, cpu);
	for (int ring = 0; ring < PMC_NUM_SR; ring++)
		pmc_pcpu[cpu]->pc_sb[ring] = pmc_ring_create();
}

static int
pmc_initialize(void)
{
	struct pmc_classdep *pcd;
	struct pmc_binding pb;
	int cpu, error = 0;

	if (pmc_kernel_version != PMC_VERSION)
		return (EPROGMISMATCH);
	for (size_t i = 0; i < nitems(pmc_counters); i++)
		*pmc_counters[i] = counter_u64_alloc(M_WAITOK);
	/* SEAM pmc_initialize.counters */
	pmc_sample_mask = pmc_nsamples - 1;
	md = pmc_md_initialize();

	pmc_pmcdisp = pmc_zalloc(sizeof(int) * md->pmd_npmc);
	pmc_rowindex_to_classdep = pmc_zalloc(sizeof(void *) * md->pmd_npmc);
	FOREACH_CLASS(pcd)
		for (int i = 0; i < pcd->pcd_num; i++)
			pmc_rowindex_to_classdep[pcd->pcd_ri + i] = pcd;

	pmc_pcpu = pmc_zalloc(sizeof(void *) * pmc_cpu_max());
	pmc_save_cpu_binding(&pb);
	CPU_FOREACH(cpu)
		pmc_cpu_create(cpu);
	pmc_restore_cpu_binding(&pb);

	CK_LIST_INIT(&pmc_ss_owners);
	pmc_ss_count = 0;
	pmc_exit_tag = EVENTHANDLER_REGISTER(
	    process_exit, pmc_process_exit, NULL, EVENTHANDLER_PRI_ANY);
	/* SEAM pmc_initialize.ready */
	pmc_intr = md->pmd_intr;
	pmc_hook = pmc_hook_handler;
	/* SEAM pmc_initialize.exit */
	return (error);
}

static void
pmc_cleanup_hardware(void)
{
	struct pmc_classdep *pcd;
	struct pmc_binding pb;
	int cpu;

	pmc_save_cpu_binding(&pb);
	CPU_FOREACH(cpu) {
		pmc_select_cpu(cpu);
		FOREACH_CLASS(pcd)
			if (pcd->pcd_pcpu_fini != NULL)
				pcd->pcd_pcpu_fini(md, cpu);
	}
	pmc_md_finalize(md);
	free(md, M_PMC);
	md = NULL;
	pmc_restore_cpu_binding(&pb);
}

static void
pmc_cleanup_memory(void)
{
	int cpu;

	CPU_FOREACH(cpu) {
		for (int ring = 0; ring < PMC_NUM_SR; ring++) {
			free(pmc_pcpu[cpu]->pc_sb[ring]->ps_callchains, M_PMC);
			free(pmc_pcpu[cpu]->pc_sb[ring], M_PMC);
		}
		free(pmc_pcpu[cpu], M_PMC);
	}
	free(pmc_pcpu, M_PMC);
	free(pmc_pmcdisp, M_PMC);
	free(pmc_rowindex_to_classdep, M_PMC);
	pmc_pcpu = NULL;
	pmc_pmcdisp = NULL;
	pmc_rowindex_to_classdep = NULL;
	for (size_t i = 0; i < nitems(pmc_counters); i++)
		counter_u64_free(*pmc_counters[i]);
}

/* Only owners in pmc_owners are released, and nothing can refuse. */
static void
pmc_cleanup(void)
{
	struct pmc_owner *po;
	int cpu;

	/* SEAM pmc_cleanup.entry */
	CPU_FOREACH(cpu)
		DPCPU_ID_SET(cpu, pmc_sampled, 0);
	pmc_intr = NULL;
	/* SEAM pmc_cleanup.lock */
	PMC_GET_SX_XLOCK();
	/* SEAM pmc_cleanup.locked */
	pmc_hook = NULL;
	/* SEAM pmc_cleanup.unhooked */
	EVENTHANDLER_DEREGISTER(process_exit, pmc_exit_tag);
	/* SEAM pmc_cleanup.owners */
	while ((po = LIST_FIRST(&pmc_owners)) != NULL) {
		pmc_remove_owner(po);
		kern_psignal(po->po_owner, SIGBUS);
		pmc_destroy_owner_descriptor(po);
	}
	/* SEAM pmc_cleanup.released */
	KASSERT(CK_LIST_EMPTY(&pmc_ss_owners),
	    ("SS owner list not empty at clean-up (pmc_ss_owners)"));
	KASSERT(pmc_ss_count == 0,
	    ("pmc_ss_count is %d at clean-up", pmc_ss_count));
	/* SEAM pmc_cleanup.teardown */
	pmc_cleanup_hardware();
	pmc_cleanup_memory();
	/* SEAM pmc_cleanup.exit */
	sx_xunlock(&pmc_sx);
}

static int
load(module_t module, int cmd, void *arg)
{
	int error;

	if (cmd == MOD_LOAD) {
		/* SEAM load.load */
		error = pmc_initialize();
	} else if (cmd == MOD_UNLOAD || cmd == MOD_SHUTDOWN) {
		error = 0;
		/* SEAM load.unload */
		pmc_cleanup();
		/* SEAM load.unloaded */
	} else {
		error = EINVAL;
	}
	return (error);
}

static struct sysent pmc_sysent = { pmc_syscall_handler };
static struct syscall_module_data pmc_syscall = { load, NULL, &pmc_sysent };
static moduledata_t pmc_module = { "hwpmc", syscall_module_handler,
	&pmc_syscall };
DECLARE_MODULE(pmc, pmc_module, SI_SUB_SYSCALLS, SI_ORDER_ANY);
