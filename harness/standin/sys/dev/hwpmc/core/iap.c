/*
 * Intel's programmable counters, with no per-model limits on which row takes
 * which event.  Part of hwpmc_core.c.
 */

static pmc_value_t
iap_reload_count_to_perfctr_value(pmc_value_t count)
{
	return ((1UL << core_iap_width) - count);
}

static int
iap_allocate_pmc(
    int cpu, int ri, struct pmc *pm, const struct pmc_op_pmcallocate *a)
{
	if (a->pm_class != PMC_CLASS_IAP || !(a->pm_flags & PMC_F_EV_PMU))
		return (EINVAL);
	pm->pm_md.pm_iap.pm_iap_evsel = a->pm_md.pm_iap.pm_iap_config;
	return (0);
}

static int
iap_config_pmc(int cpu, int ri, struct pmc *pm)
{
	core_row(cpu, ri)->phw_pmc = pm;
	return (0);
}

static int
iap_get_config(int cpu, int ri, struct pmc **pmp)
{
	*pmp = core_row(cpu, ri)->phw_pmc;
	return (0);
}

static int
iap_release_pmc(int cpu, int ri, struct pmc *pm)
{
	KASSERT(core_row(cpu, ri)->phw_pmc == NULL,
	    ("releasing a row whose phw_pmc is non-NULL"));
	return (0);
}

static int
iap_read_pmc(int cpu, int ri, struct pmc *pm, pmc_value_t *v)
{
	*v = rdpmc(ri);
	if (PMC_IS_SAMPLING_MODE(PMC_TO_MODE(pm)))
		*v = pmc_events_left(*v, core_iap_width);
	return (0);
}

static int
iap_write_pmc(int cpu, int ri, struct pmc *pm, pmc_value_t v)
{
	if (PMC_IS_SAMPLING_MODE(PMC_TO_MODE(pm)))
		v = iap_reload_count_to_perfctr_value(v);
	wrmsr(IAP_PMC0 + core_iap_wroffset + ri, v % (1UL << core_iap_width));
	return (0);
}

static int
iap_start_pmc(int cpu, int ri, struct pmc *pm)
{
	struct core_cpu *cc = core_pcpu[cpu];

	/* SEAM iap_start_pmc.enable */
	wrmsr(IAP_EVSEL0 + ri, IAP_EN | pm->pm_md.pm_iap.pm_iap_evsel);
	wrmsr(IA_GLOBAL_CTRL, cc->pc_globalctrl |= 1UL << ri);
	/* SEAM iap_start_pmc.exit */
	return (0);
}

static int
iap_stop_pmc(int cpu, int ri, struct pmc *pm)
{
	wrmsr(IAP_EVSEL0 + ri, 0);
	return (0);
}

static void
iap_initialize(struct pmc_mdep *md)
{
	pmc_mdep_add(md,
	    (struct pmc_classdep){
		.pcd_class = PMC_CLASS_IAP,
		.pcd_caps = 2 * PMC_CAP_PRECISE - 1, /* all of them */
		.pcd_num = core_iap_npmc,
		.pcd_width = core_iap_width,
		.pcd_allocate_pmc = iap_allocate_pmc,
		.pcd_config_pmc = iap_config_pmc,
		.pcd_get_config = iap_get_config,
		.pcd_read_pmc = iap_read_pmc,
		.pcd_write_pmc = iap_write_pmc,
		.pcd_start_pmc = iap_start_pmc,
		.pcd_stop_pmc = iap_stop_pmc,
		.pcd_release_pmc = iap_release_pmc,
	    });
}
