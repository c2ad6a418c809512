/* Intel's fixed counters.  Part of hwpmc_core.c. */

static pmc_value_t
iaf_reload_count_to_perfctr_value(pmc_value_t count)
{
	return ((1UL << core_iaf_width) - count);
}

/* Force-abort is on, on every CPU, while any fixed counter is allocated. */
static void
iaf_force_aborts(bool on)
{
	if (cpu_stdext_feature3 & CPUID_STDEXT3_TSXFA)
		x86_msr_op(MSR_TSX_FORCE_ABORT,
		    MSR_OP_WRITE | MSR_OP_RENDEZVOUS_ALL, on, NULL);
}

static uint64_t
iaf_control_bits(uint64_t config, uint32_t caps)
{
	if (!(caps & (PMC_CAP_USER | PMC_CAP_SYSTEM)))
		caps |= PMC_CAP_USER | PMC_CAP_SYSTEM;
	return (((config & IAP_OS) || (caps & PMC_CAP_SYSTEM) ? IAF_OS : 0) |
	    ((config & IAP_USR) || (caps & PMC_CAP_USER) ? IAF_USR : 0) |
	    ((config & IAP_INT) || (caps & PMC_CAP_INTERRUPT) ? IAF_PMI : 0) |
	    ((config & IAP_ANY) ? IAF_ANY : 0));
}

/* The event and unit mask only choose the row; they never reach a register. */
static int
iaf_allocate_pmc(
    int cpu, int ri, struct pmc *pm, const struct pmc_op_pmcallocate *a)
{
	static const uint16_t events[] = { 0x00C0, 0x003C, 0x013C, 0x01A4 };
	uint64_t config = a->pm_md.pm_iap.pm_iap_config;

	if (a->pm_class != PMC_CLASS_IAF || !(a->pm_flags & PMC_F_EV_PMU) ||
	    (u_int)ri >= nitems(events) ||
	    ((uint16_t)config != events[ri] &&
		(uint16_t)config != IAP_UMASK(ri + 1)))
		return (EINVAL);
	if (pmc_alloc_refs++ == 0)
		iaf_force_aborts(true);
	pm->pm_md.pm_iaf.pm_iaf_ctrl = iaf_control_bits(config, a->pm_caps)
	    << 4 * ri;
	return (0);
}

static int
iaf_config_pmc(int cpu, int ri, struct pmc *pm)
{
	core_row(cpu, core_iaf_ri + ri)->phw_pmc = pm;
	return (0);
}

static int
iaf_get_config(int cpu, int ri, struct pmc **pmp)
{
	*pmp = core_row(cpu, core_iaf_ri + ri)->phw_pmc;
	return (0);
}

static int
iaf_release_pmc(int cpu, int ri, struct pmc *pm)
{
	KASSERT(core_row(cpu, core_iaf_ri + ri)->phw_pmc == NULL,
	    ("releasing a row whose phw_pmc is non-NULL"));
	KASSERT(pmc_alloc_refs > 0,
	    ("releasing a fixed counter that was not allocated"));
	if (--pmc_alloc_refs == 0)
		iaf_force_aborts(false);
	return (0);
}

static int
iaf_read_pmc(int cpu, int ri, struct pmc *pm, pmc_value_t *v)
{
	*v = rdpmc(IAF_RI_TO_MSR(ri));
	if (PMC_IS_SAMPLING_MODE(PMC_TO_MODE(pm)))
		*v = pmc_events_left(*v, core_iaf_width);
	return (0);
}

static int
iaf_write_pmc(int cpu, int ri, struct pmc *pm, pmc_value_t v)
{
	struct core_cpu *cc = core_pcpu[cpu];

	/* SEAM iaf_write_pmc.entry */
	if (PMC_IS_SAMPLING_MODE(PMC_TO_MODE(pm)))
		v = iaf_reload_count_to_perfctr_value(v);
	wrmsr(IAF_CTRL, cc->pc_iafctrl & ~(IAF_MASK << 4 * ri));
	wrmsr(IAF_CTR0 + ri, v % (1UL << core_iaf_width));
	wrmsr(IAF_CTRL, cc->pc_iafctrl);
	return (0);
}

static int
iaf_start_pmc(int cpu, int ri, struct pmc *pm)
{
	struct core_cpu *cc = core_pcpu[cpu];

	/* SEAM iaf_start_pmc.entry */
	wrmsr(IAF_CTRL, cc->pc_iafctrl |= pm->pm_md.pm_iaf.pm_iaf_ctrl);
	/* SEAM iaf_start_pmc.enable */
	wrmsr(IA_GLOBAL_CTRL, cc->pc_globalctrl |= 1UL << (IAF_OFFSET + ri));
	/* SEAM iaf_start_pmc.exit */
	return (0);
}

/* The global enable bit stays as it is. */
static int
iaf_stop_pmc(int cpu, int ri, struct pmc *pm)
{
	struct core_cpu *cc = core_pcpu[cpu];

	/* SEAM iaf_stop_pmc.entry */
	wrmsr(IAF_CTRL, cc->pc_iafctrl &= ~(IAF_MASK << 4 * ri));
	/* SEAM iaf_stop_pmc.exit */
	return (0);
}

static void
iaf_initialize(struct pmc_mdep *md)
{
	pmc_mdep_add(md,
	    (struct pmc_classdep){
		.pcd_class = PMC_CLASS_IAF,
		.pcd_caps = PMC_CAP_INTERRUPT | PMC_CAP_USER | PMC_CAP_SYSTEM |
		    PMC_CAP_READ | PMC_CAP_WRITE,
		.pcd_num = core_iaf_npmc,
		.pcd_width = core_iaf_width,
		.pcd_allocate_pmc = iaf_allocate_pmc,
		.pcd_config_pmc = iaf_config_pmc,
		.pcd_get_config = iaf_get_config,
		.pcd_read_pmc = iaf_read_pmc,
		.pcd_write_pmc = iaf_write_pmc,
		.pcd_start_pmc = iaf_start_pmc,
		.pcd_stop_pmc = iaf_stop_pmc,
		.pcd_release_pmc = iaf_release_pmc,
	    });
}
