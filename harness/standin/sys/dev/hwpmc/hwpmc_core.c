/*
 * The stand-in's Intel back end: what the IAF and IAP classes share, and the
 * interrupt handler.  It takes versions 2 to 5, whatever the model number.
 */
#include <sys/pmckern.h>

/* SEAM head */

struct core_cpu {
	/* The two control registers are written from these, and never read. */
	volatile uint32_t pc_iafctrl;
	volatile uint64_t pc_globalctrl;
	/* SEAM core_cpu.fields */
	struct pmc_hw pc_corepmcs[]; /* programmable, then fixed */
};

static struct core_cpu **core_pcpu;
static int core_version;
static int core_iap_npmc, core_iap_width, core_iap_wroffset;
static int core_iaf_npmc, core_iaf_width, core_iaf_ri;
static u_int pmc_alloc_refs;

/* SEAM body */

static struct pmc_hw *
core_row(int cpu, int index)
{
	KASSERT((u_int)cpu <= mp_maxid &&
		(u_int)index < core_iap_npmc + core_iaf_npmc,
	    ("Intel row %d of CPU %d does not exist", index, cpu));
	return (&core_pcpu[cpu]->pc_corepmcs[index]);
}

static bool
core_is_sampling(const struct pmc *pm)
{
	return (pm != NULL && pm->pm_state == PMC_STATE_RUNNING &&
	    PMC_IS_SAMPLING_MODE(PMC_TO_MODE(pm)));
}

#include "core/iaf.c"
#include "core/iap.c"

/* An overflow's status bit outlives its PMC, so a late NMI is still claimed. */
static int
core2_intr(struct trapframe *tf)
{
	int cpu = curcpu, error, found_interrupt = 0, n;
	uint64_t flag, intrdisable = 0, intrstatus;
	struct core_cpu *cc;
	struct pmc *pm;
	pmc_value_t v;
	bool frozen;

	/* SEAM core2_intr.entry */
	intrstatus = rdmsr(IA_GLOBAL_STATUS);
	frozen = (intrstatus & IA_GLOBAL_STATUS_FLAG_CTR_FRZ) != 0;
	if (!frozen)
		wrmsr(IA_GLOBAL_CTRL, 0);
	cc = core_pcpu[cpu];
	/* SEAM core2_intr.stopped */
	for (n = 0; n < core_iaf_npmc; n++) {
		if (!(intrstatus & (flag = 1UL << (IAF_OFFSET + n))))
			continue;
		found_interrupt = 1;
		if (!core_is_sampling(
			pm = cc->pc_corepmcs[core_iaf_ri + n].phw_pmc))
			continue;
		/* SEAM core2_intr.queue */
		error = pmc_process_interrupt(PMC_HR, pm, tf);
		intrdisable |= error != 0 ? flag : 0;
		/* SEAM core2_intr.queued */
		/* Not cut to the counter's width, as in FreeBSD. */
		v = iaf_reload_count_to_perfctr_value(pm->pm_sc.pm_reloadcount);
		/* SEAM core2_intr.reload */
		wrmsr(IAF_CTR0 + n, v);
		/* SEAM core2_intr.reloaded */
	}
	for (n = 0; n < core_iap_npmc; n++) {
		if (!(intrstatus & (flag = 1UL << n)))
			continue;
		found_interrupt = 1;
		if (!core_is_sampling(pm = cc->pc_corepmcs[n].phw_pmc))
			continue;
		/* SEAM core2_intr.iap_queue */
		error = pmc_process_interrupt(PMC_HR, pm, tf);
		intrdisable |= error != 0 ? flag : 0;
		v = iap_reload_count_to_perfctr_value(pm->pm_sc.pm_reloadcount);
		/* SEAM core2_intr.iap_reload */
		wrmsr(IAP_PMC0 + core_iap_wroffset + n, v);
	}
	pmc_count_interrupt(found_interrupt);
	if (found_interrupt)
		lapic_reenable_pcint();

	/* Clearing the status unfreezes, so it goes last when frozen. */
	if (!frozen)
		wrmsr(IA_GLOBAL_OVF_CTRL, intrstatus);
	if (!frozen || intrdisable != 0)
		wrmsr(IA_GLOBAL_CTRL, cc->pc_globalctrl &= ~intrdisable);
	if (frozen)
		wrmsr(IA_GLOBAL_OVF_CTRL, intrstatus);
	/* SEAM core2_intr.exit */
	return (found_interrupt);
}

static int
core_pcpu_init(struct pmc_mdep *md, int cpu)
{
	int npmc = core_iap_npmc + core_iaf_npmc;
	struct core_cpu *cc;

	cc = malloc(offsetof(struct core_cpu, pc_corepmcs[npmc]), M_PMC,
	    M_WAITOK | M_ZERO);
	core_pcpu[cpu] = cc;
	pmc_attach_rows(cpu, &md->pmd_classdep[PMC_MDEP_CLASS_INDEX_IAP],
	    cc->pc_corepmcs, npmc);
	if (vm_guest == VM_GUEST_NO)
		wrmsr(MSR_DEBUGCTLMSR,
		    rdmsr(MSR_DEBUGCTLMSR) | DEBUGCTL_FREEZE_ON_PMI);
	/* SEAM core_pcpu_init.exit */
	return (0);
}

static int
core_pcpu_fini(struct pmc_mdep *md, int cpu)
{
	struct core_cpu *cc = core_pcpu[cpu];

	core_pcpu[cpu] = NULL;
	for (int n = 0; n < core_iap_npmc; n++)
		wrmsr(IAP_EVSEL0 + n, 0);
	wrmsr(IAF_CTRL, 0);
	/* SEAM core_pcpu_fini.free */
	free(cc, M_PMC);
	return (0);
}

/* Adds no class for a version that it does not know. */
void
pmc_core_initialize(struct pmc_mdep *md)
{
	u_int regs[4];

	do_cpuid(0xA, regs);
	core_version = (uint8_t)regs[0];
	if (core_version < 2 || core_version > 5)
		return;
	core_iaf_ri = core_iap_npmc = (uint8_t)(regs[0] >> 8);
	core_iap_width = (uint8_t)(regs[0] >> 16);
	core_iaf_npmc = regs[3] & 0x1F;
	core_iaf_width = (uint8_t)(regs[3] >> 5);
	if ((cpu_feature2 & CPUID2_PDCM) &&
	    (rdmsr(IA32_PERF_CAPABILITIES) & PERFCAP_FW_WRITE))
		core_iap_wroffset = IAP_A_PMC0 - IAP_PMC0;
	core_pcpu = mallocarray(
	    mp_ncpus, sizeof(struct core_cpu *), M_PMC, M_WAITOK | M_ZERO);
	md->pmd_intr = core2_intr;
	iap_initialize(md);
	iaf_initialize(md);
	md->pmd_classdep[PMC_MDEP_CLASS_INDEX_IAP].pcd_pcpu_init =
	    core_pcpu_init;
	md->pmd_classdep[PMC_MDEP_CLASS_INDEX_IAP].pcd_pcpu_fini =
	    core_pcpu_fini;
}

void
pmc_core_finalize(struct pmc_mdep *md)
{
	free(core_pcpu, M_PMC);
	core_pcpu = NULL;
}
