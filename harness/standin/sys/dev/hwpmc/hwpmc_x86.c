/*
 * The stand-in's choice of back end, and its stack walkers.  The SOFT, TSC
 * and IBS classes only hold their rows, so that the others have FreeBSD's
 * numbers and neighbours.
 */
#include <sys/pmckern.h>

/* SEAM head */

#define SOFT_NPMCS 16
#define IBS_NPMCS 2

struct frame {
	uintptr_t caller;
	uintptr_t return_pc;
};

/* Nothing is ever configured on these rows, so all CPUs can share them. */
static struct pmc_hw unused_rows[SOFT_NPMCS];

/* SEAM body */

int
pmc_save_user_callchain(uintptr_t *pcs, int room, struct trapframe *tf)
{
	struct frame f = { .caller = tf->tf_rbp };
	int n = 0;

	pcs[n++] = tf->tf_rip;
	while (n < room && copyin((void *)f.caller, &f, sizeof(f)) == 0 &&
	    f.return_pc != 0)
		pcs[n++] = f.return_pc;
	return (n);
}

/* The outermost frame, whose caller is off the stack, is not counted. */
__nosanitizethread int
pmc_save_kernel_callchain(uintptr_t *pcs, int room, struct trapframe *tf)
{
	const struct thread *td = curthread;
	size_t stack_size = (size_t)td->td_kstack_pages * PAGE_SIZE;
	const struct frame *f = (struct frame *)tf->tf_rbp;
	int n = 0;

	pcs[n++] = tf->tf_rip;
	/* On the way to or from user mode, the frame pointer is the user's. */
	if ((uintptr_t)f - td->td_kstack >= stack_size)
		return (n);
	for (; n < room && f->caller - td->td_kstack < stack_size;
	    f = (struct frame *)f->caller)
		pcs[n++] = f->return_pc;
	return (n);
}

void
pmc_mdep_add(struct pmc_mdep *md, struct pmc_classdep class)
{
	class.pcd_ri = (int)md->pmd_npmc;
	md->pmd_npmc += class.pcd_num;
	md->pmd_classdep[md->pmd_nclass++] = class;
}

void
pmc_attach_rows(
    int cpu, const struct pmc_classdep *pcd, struct pmc_hw *rows, int count)
{
	for (int i = 0; i < count; i++) {
		rows[i].phw_state = PMC_PHW_FLAG_IS_ENABLED;
		pmc_pcpu[cpu]->pc_hwpmcs[pcd->pcd_ri + i] = &rows[i];
	}
}

static int
unused_allocate_pmc(
    int cpu, int ri, struct pmc *pm, const struct pmc_op_pmcallocate *a)
{
	return (EINVAL);
}

static int
unused_get_config(int cpu, int ri, struct pmc **pmp)
{
	*pmp = NULL;
	return (0);
}

static int
unused_pcpu_init(struct pmc_mdep *md, int cpu)
{
	const struct pmc_classdep *pcd;

	for (u_int c = 0; c < md->pmd_nclass; c++)
		if ((pcd = &md->pmd_classdep[c])->pcd_get_config ==
		    unused_get_config)
			pmc_attach_rows(cpu, pcd, unused_rows, pcd->pcd_num);
	return (0);
}

static void
unused_add(struct pmc_mdep *md, enum pmc_class class, int count)
{
	pmc_mdep_add(md,
	    (struct pmc_classdep){
		.pcd_class = class,
		.pcd_num = count,
		.pcd_allocate_pmc = unused_allocate_pmc,
		.pcd_get_config = unused_get_config,
		.pcd_pcpu_init = class == PMC_CLASS_SOFT ? unused_pcpu_init :
							   NULL,
	    });
}

/* A CPU that no back end takes is left with no hardware class. */
struct pmc_mdep *
pmc_md_initialize(void)
{
	struct pmc_mdep *md = malloc(sizeof(*md), M_PMC, M_WAITOK | M_ZERO);

	unused_add(md, PMC_CLASS_SOFT, SOFT_NPMCS);
	unused_add(md, PMC_CLASS_TSC, 1);
	if (cpu_vendor_id == CPU_VENDOR_INTEL) {
		pmc_core_initialize(md);
	} else if (cpu_vendor_id == CPU_VENDOR_AMD ||
	    cpu_vendor_id == CPU_VENDOR_HYGON) {
		pmc_amd_initialize(md);
		if (amd_feature2 & AMDID2_IBS)
			unused_add(md, PMC_CLASS_IBS, IBS_NPMCS);
	}
	if (md->pmd_intr == NULL)
		return (md);
	nmi_register_handler(md->pmd_intr);
	if (!lapic_enable_pcint())
		for (u_int c = PMC_MDEP_CLASS_INDEX_TSC; c < md->pmd_nclass;
		    c++)
			md->pmd_classdep[c].pcd_caps &= ~PMC_CAP_INTERRUPT;
	return (md);
}

void
pmc_md_finalize(struct pmc_mdep *md)
{
	if (md->pmd_intr == NULL)
		return;
	lapic_disable_pcint();
	nmi_remove_handler(md->pmd_intr);
	if (cpu_vendor_id == CPU_VENDOR_INTEL)
		pmc_core_finalize(md);
	else
		pmc_amd_finalize(md);
}
