/*
 * The stand-in's K8 class.  IBS's interrupt and the PerfMonV2 path are left
 * out, as they are in FreeBSD 15.0.
 */
#include <sys/pmckern.h>

/* SEAM head */

#define OVERFLOW_WAIT_COUNT 50
#define AMD_NPMCS 16

struct amd_descr {
	uint32_t pm_evsel;
	uint32_t pm_perfctr;
	enum sub_class pm_subclass;
};

struct amd_cpu {
	struct pmc_hw pc_amdpmcs[AMD_NPMCS];
	/* SEAM amd_cpu.fields */
};

static struct amd_descr amd_pmcdesc[AMD_NPMCS];
static struct amd_cpu **amd_pcpu;
static int amd_npmcs, amd_core_npmcs;

/* How many NMIs may still come for overflows that are already handled. */
DPCPU_DEFINE_STATIC(uint32_t, nmi_counter);

/* SEAM body */

static int
amd_allocate_pmc(
    int cpu, int ri, struct pmc *pm, const struct pmc_op_pmcallocate *a)
{
	const struct pmc_md_amd_op_pmcallocate *amd = &a->pm_md.pm_amd;

	if (a->pm_class != PMC_CLASS_K8 || !(a->pm_flags & PMC_F_EV_PMU) ||
	    (pm->pm_caps & PMC_CAP_PRECISE) ||
	    amd->pm_amd_sub_class != amd_pmcdesc[ri].pm_subclass ||
	    (amd->pm_amd_config & ~AMD_VALID_BITS))
		return (EINVAL);
	/* SEAM amd_allocate_pmc.fits */
	pm->pm_md.pm_amd.pm_amd_evsel = amd->pm_amd_config;
	return (0);
}

static struct pmc_hw *
amd_row(int cpu, int ri)
{
	KASSERT((u_int)cpu <= mp_maxid && (u_int)ri < amd_npmcs,
	    ("K8 row %d of CPU %d does not exist", ri, cpu));
	return (&amd_pcpu[cpu]->pc_amdpmcs[ri]);
}

static int
amd_config_pmc(int cpu, int ri, struct pmc *pm)
{
	struct pmc_hw *phw = amd_row(cpu, ri);

	KASSERT(pm == NULL || phw->phw_pmc == NULL,
	    ("configuring K8 row %d over another PMC", ri));
	phw->phw_pmc = pm;
	return (0);
}

static int
amd_get_config(int cpu, int ri, struct pmc **pmp)
{
	*pmp = amd_row(cpu, ri)->phw_pmc;
	return (0);
}

static int
amd_release_pmc(int cpu, int ri, struct pmc *pm)
{
	KASSERT(amd_row(cpu, ri)->phw_pmc == NULL,
	    ("releasing a row whose phw_pmc is non-NULL"));
	return (0);
}

static int
amd_read_pmc(int cpu, int ri, struct pmc *pm, pmc_value_t *v)
{
	*v = rdmsr(amd_pmcdesc[ri].pm_perfctr);
	if (PMC_IS_SAMPLING_MODE(PMC_TO_MODE(pm)))
		*v = pmc_events_left(*v, AMD_PMC_WIDTH);
	return (0);
}

static int
amd_write_pmc(int cpu, int ri, struct pmc *pm, pmc_value_t v)
{
	const struct amd_descr *pd = &amd_pmcdesc[ri];
	enum pmc_mode mode = PMC_TO_MODE(pm);

	/* SEAM amd_write_pmc.entry */
	if (PMC_IS_SAMPLING_MODE(mode))
		v = AMD_RELOAD_COUNT_TO_PERFCTR_VALUE(v);
	/* SEAM amd_write_pmc.write */
	wrmsr(pd->pm_perfctr, v);
	return (0);
}

static int
amd_start_pmc(int cpu, int ri, struct pmc *pm)
{
	const struct amd_descr *pd = &amd_pmcdesc[ri];
	uint64_t config;

	/* SEAM amd_start_pmc.entry */
	KASSERT(AMD_PMC_IS_STOPPED(pd->pm_evsel),
	    ("starting K8 row %d, which is already active", ri));
	config = AMD_PMC_ENABLE | pm->pm_md.pm_amd.pm_amd_evsel;
	/* SEAM amd_start_pmc.enable */
	wrmsr(pd->pm_evsel, config);
	/* SEAM amd_start_pmc.exit */
	return (0);
}

static int
amd_stop_pmc(int cpu, int ri, struct pmc *pm)
{
	const struct amd_descr *pd = &amd_pmcdesc[ri];
	uint64_t config;
	int i;

	/* SEAM amd_stop_pmc.entry */
	KASSERT(!AMD_PMC_IS_STOPPED(pd->pm_evsel),
	    ("stopping K8 row %d, which is already stopped", ri));
	config = ~AMD_PMC_ENABLE & pm->pm_md.pm_amd.pm_amd_evsel;
	/* SEAM amd_stop_pmc.disable */
	wrmsr(pd->pm_evsel, config);
	/* SEAM amd_stop_pmc.disabled */

	/* FreeBSD means to wait for bit 47 here, and its builds test bit 15. */
	for (i = 0;
	    i < OVERFLOW_WAIT_COUNT && !(rdmsr(pd->pm_perfctr) & 0x8000); i++)
		DELAY(1);
	/* SEAM amd_stop_pmc.exit */
	return (0);
}

/* The first configured core row from ri on, or -1; spared the access calls. */
__nosanitizethread static int
amd_next_row(const struct amd_cpu *pac, int ri)
{
	for (; ri < amd_core_npmcs; ri++)
		if (pac->pc_amdpmcs[ri].phw_pmc != NULL)
			return (ri);
	return (-1);
}

/* A set top bit is the only sign that a counter has not overflowed. */
static int
amd_intr(struct trapframe *tf)
{
	int cpu = curcpu, error, i, retval = 0;
	struct amd_cpu *pac = amd_pcpu[cpu];
	uint64_t config, evsel, perfctr;
	uint32_t active = 0;
	struct pmc *pm;
	pmc_value_t v;

	/* SEAM amd_intr.entry */
	for (i = amd_next_row(pac, 0); i >= 0; i = amd_next_row(pac, i + 1)) {
		pm = pac->pc_amdpmcs[i].phw_pmc;
		if (pm == NULL || PMC_IS_COUNTING_MODE(PMC_TO_MODE(pm)))
			continue;
		active++;
		/* SEAM amd_intr.row */
		if (!AMD_PMC_HAS_OVERFLOWED(i))
			continue;
		retval = 1;
		/* SEAM amd_intr.claimed */
		if (pm->pm_state != PMC_STATE_RUNNING)
			continue;
		perfctr = amd_pmcdesc[i].pm_perfctr;
		evsel = amd_pmcdesc[i].pm_evsel;
		/* SEAM amd_intr.running */
		v = pm->pm_sc.pm_reloadcount;
		/* SEAM amd_intr.reload */
		config = rdmsr(evsel);
		KASSERT(((config ^ pm->pm_md.pm_amd.pm_amd_evsel) &
			    ~AMD_PMC_ENABLE) == 0,
		    ("event select mismatch: K8 row %d holds %#lx", i, config));
		/* SEAM amd_intr.disable */
		wrmsr(evsel, config & ~AMD_PMC_ENABLE);
		/* SEAM amd_intr.write */
		wrmsr(perfctr, -v);
		/* SEAM amd_intr.queue */
		error = pmc_process_interrupt(PMC_HR, pm, tf);
		/* SEAM amd_intr.queued */
		if (error == 0)
			wrmsr(evsel, config);
		/* SEAM amd_intr.restarted */
	}
	if (retval != 0) {
		DPCPU_SET(nmi_counter, MIN(active, 2));
	} else if (DPCPU_GET(nmi_counter) > 0) {
		DPCPU_GET(nmi_counter)--;
		retval = 1;
	}
	pmc_count_interrupt(retval);
	/* SEAM amd_intr.exit */
	return (retval);
}

static int
amd_pcpu_init(struct pmc_mdep *md, int cpu)
{
	struct amd_cpu *pac = malloc(sizeof(*pac), M_PMC, M_WAITOK | M_ZERO);

	amd_pcpu[cpu] = pac;
	pmc_attach_rows(cpu, &md->pmd_classdep[PMC_MDEP_CLASS_INDEX_K8],
	    pac->pc_amdpmcs, amd_npmcs);
	/* SEAM amd_pcpu_init.exit */
	return (0);
}

/* No counter is disabled here. */
static int
amd_pcpu_fini(struct pmc_mdep *md, int cpu)
{
	struct amd_cpu *pac = amd_pcpu[cpu];

	amd_pcpu[cpu] = NULL;
	/* SEAM amd_pcpu_fini.free */
	free(pac, M_PMC);
	return (0);
}

static void
amd_add_rows(enum sub_class sub, int count, uint32_t evsel, uint32_t perfctr)
{
	int stride = perfctr == evsel + 1 ? 2 : 1;

	for (int i = 0; i < count; i++)
		amd_pmcdesc[amd_npmcs++] = (struct amd_descr){
			evsel + i * stride, perfctr + i * stride, sub
		};
}

/* Adds no class if firmware is using a counter. */
void
pmc_amd_initialize(struct pmc_mdep *md)
{
	amd_npmcs = 0;
	if (amd_feature2 & AMDID2_PCXC)
		amd_add_rows(PMC_AMD_SUB_CLASS_CORE, 6, AMD_PMC_CORE_BASE,
		    AMD_PMC_CORE_BASE + 1);
	else
		amd_add_rows(PMC_AMD_SUB_CLASS_CORE, 4, AMD_PMC_EVSEL_0,
		    AMD_PMC_PERFCTR_0);
	amd_core_npmcs = amd_npmcs;
	if (amd_feature2 & AMDID2_PTSCEL2I)
		amd_add_rows(PMC_AMD_SUB_CLASS_L3_CACHE, 6, AMD_PMC_L3_BASE,
		    AMD_PMC_L3_BASE + 1);
	if (amd_feature2 & AMDID2_PNXC)
		amd_add_rows(PMC_AMD_SUB_CLASS_DATA_FABRIC, 4, AMD_PMC_DF_BASE,
		    AMD_PMC_DF_BASE + 1);
	for (int i = 0; i < amd_core_npmcs; i++)
		if (!AMD_PMC_IS_STOPPED(amd_pmcdesc[i].pm_evsel))
			return;

	amd_pcpu = mallocarray(
	    mp_ncpus, sizeof(struct amd_cpu *), M_PMC, M_WAITOK | M_ZERO);
	md->pmd_intr = amd_intr;
	pmc_mdep_add(md,
	    (struct pmc_classdep){
		.pcd_class = PMC_CLASS_K8,
		.pcd_caps = PMC_CAP_PRECISE - 1, /* all the others */
		.pcd_num = amd_npmcs,
		.pcd_width = AMD_PMC_WIDTH,
		.pcd_allocate_pmc = amd_allocate_pmc,
		.pcd_config_pmc = amd_config_pmc,
		.pcd_get_config = amd_get_config,
		.pcd_read_pmc = amd_read_pmc,
		.pcd_write_pmc = amd_write_pmc,
		.pcd_start_pmc = amd_start_pmc,
		.pcd_stop_pmc = amd_stop_pmc,
		.pcd_release_pmc = amd_release_pmc,
		.pcd_pcpu_init = amd_pcpu_init,
		.pcd_pcpu_fini = amd_pcpu_fini,
	    });
}

void
pmc_amd_finalize(struct pmc_mdep *md)
{
	free(amd_pcpu, M_PMC);
	amd_pcpu = NULL;
}
