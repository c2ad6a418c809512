/* The processes that own PMCs.  Part of hwpmc_mod.c. */

static struct pmc_owner *
pmc_allocate_owner_descriptor(struct proc *p)
{
	struct pmc_owner *po = malloc(sizeof(*po), M_PMC, M_WAITOK | M_ZERO);

	po->po_owner = p;
	mtx_init(&po->po_mtx, "pmc owner", NULL, MTX_SPIN);
	TAILQ_INIT(&po->po_logbuffers);
	LIST_INSERT_HEAD(&pmc_owners, po, po_next);
	return (po);
}

static void
pmc_destroy_owner_descriptor(struct pmc_owner *po)
{
	mtx_destroy(&po->po_mtx);
	free(po, M_PMC);
}

static struct pmc_owner *
pmc_find_owner_descriptor(struct proc *p)
{
	struct pmc_owner *po;

	LIST_FOREACH(po, &pmc_owners, po_next)
		if (po->po_owner == p)
			break;
	return (po);
}

static struct pmc_owner *
pmc_need_owner(struct proc *p)
{
	struct pmc_owner *po = pmc_find_owner_descriptor(p);

	return (po != NULL ? po : pmc_allocate_owner_descriptor(p));
}

static int
pmc_register_owner(struct proc *p, struct pmc *pm)
{
	pm->pm_owner = pmc_need_owner(p);
	LIST_INSERT_HEAD(&pm->pm_owner->po_pmcs, pm, pm_next);
	return (0);
}

static void
pmc_remove_owner(struct pmc_owner *po)
{
	struct pmc *pm;

	LIST_REMOVE(po, po_next);
	while ((pm = LIST_FIRST(&po->po_pmcs)) != NULL) {
		pmc_release_pmc_descriptor(pm);
		pmc_destroy_pmc_descriptor(pm);
	}
}

/* Every exit reads pmc_ss_owners under the epoch, and then takes pmc_sx. */
static void
pmc_process_exit(void *arg, struct proc *p)
{
	struct pmc_owner *po;

	PMC_EPOCH_ENTER();
	/* This is where FreeBSD writes the exit to each log. */
	CK_LIST_FOREACH(po, &pmc_ss_owners, po_ssnext)
		(void)atomic_load_32(&po->po_flags);
	PMC_EPOCH_EXIT();

	PMC_GET_SX_XLOCK();
	if ((po = pmc_find_owner_descriptor(p)) != NULL) {
		pmclog_close(po);
		pmc_remove_owner(po);
		pmc_destroy_owner_descriptor(po);
	}
	sx_xunlock(&pmc_sx);
}
