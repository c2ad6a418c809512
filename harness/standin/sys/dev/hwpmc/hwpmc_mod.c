/*
 * The stand-in's machine-independent core: its state and the declarations that
 * a diff's additions may use.  The parts under mod/ are one translation unit,
 * as FreeBSD's hwpmc_mod.c is.
 */
#include <sys/pmckern.h>

/* SEAM head */

/* Returns its argument, if any, from the caller when hwpmc is not usable. */
#define PMC_GET_SX_XLOCK(...)               \
	do {                                \
		if (!pmc_lock_driver())     \
			return __VA_ARGS__; \
	} while (0)

#define PMC_EPOCH_ENTER()            \
	struct epoch_tracker pmc_et; \
	epoch_enter_preempt(global_epoch_preempt, &pmc_et)
#define PMC_EPOCH_EXIT() epoch_exit_preempt(global_epoch_preempt, &pmc_et)

/* A row's disposition is minus its system users, or plus its process users. */
#define PMC_ROW_DISP_IS_FREE(ri) (pmc_pmcdisp[ri] == 0)
#define PMC_ROW_DISP_IS_STANDALONE(ri) (pmc_pmcdisp[ri] < 0)
#define PMC_ROW_DISP_IS_THREAD(ri) (pmc_pmcdisp[ri] > 0)
#define PMC_MARK_ROW_STANDALONE(ri) pmc_count_row_user(ri, -1, 1)
#define PMC_UNMARK_ROW_STANDALONE(ri) pmc_count_row_user(ri, -1, -1)
#define PMC_MARK_ROW_THREAD(ri) pmc_count_row_user(ri, 1, 1)
#define PMC_UNMARK_ROW_THREAD(ri) pmc_count_row_user(ri, 1, -1)

MALLOC_DEFINE(M_PMC, "pmc", "the hwpmc stand-in");

struct pmc_cpu **pmc_pcpu;
struct pmc_driverstats pmc_stats;

static struct pmc_mdep *md;
static struct pmc_classdep **pmc_rowindex_to_classdep;
static int *pmc_pmcdisp;
static LIST_HEAD(, pmc_owner) pmc_owners; /* FreeBSD's owner hash */
static CK_LIST_HEAD(, pmc_owner) pmc_ss_owners;
static eventhandler_tag pmc_exit_tag;

static int pmc_callchaindepth = PMC_CALLCHAIN_DEPTH;
SYSCTL_INT(
    _kern_hwpmc, OID_AUTO, callchaindepth, CTLFLAG_RDTUN, &pmc_callchaindepth);
static int pmc_nsamples = PMC_NSAMPLES;
SYSCTL_INT(_kern_hwpmc, OID_AUTO, nsamples, CTLFLAG_RDTUN, &pmc_nsamples);
static u_int pmc_mincount = 1000;
SYSCTL_INT(_kern_hwpmc, OID_AUTO, mincount, CTLFLAG_RWTUN, &pmc_mincount);
static uint64_t pmc_sample_mask;

static bool pmc_lock_driver(void);
static void pmc_force_context_switch(void);
static void pmc_count_row_user(int ri, int sign, int change);
static bool pmc_can_allocate_row(int ri, enum pmc_mode mode);
static bool pmc_can_allocate_rowindex(struct proc *p, u_int ri, int cpu);
static struct pmc_classdep *pmc_class_to_classdep(enum pmc_class class);
static struct pmc_classdep *pmc_ri_to_classdep(
    struct pmc_mdep *mdep, int ri, int *adjri);

static struct pmc *pmc_allocate_pmc_descriptor(void);
static void pmc_destroy_pmc_descriptor(struct pmc *pm);
static void pmc_release_pmc_descriptor(struct pmc *pm);
static void pmc_wait_for_pmc_idle(struct pmc *pm);
static int pmc_start(struct pmc *pm);
static int pmc_stop(struct pmc *pm);

static struct pmc_owner *pmc_allocate_owner_descriptor(struct proc *p);
static void pmc_destroy_owner_descriptor(struct pmc_owner *po);
static struct pmc_owner *pmc_find_owner_descriptor(struct proc *p);
static int pmc_register_owner(struct proc *p, struct pmc *pm);
static void pmc_remove_owner(struct pmc_owner *po);
static int pmc_do_op_pmcallocate(
    struct thread *td, struct pmc_op_pmcallocate *pa);

static int pmc_add_sample(
    ring_type_t ring, struct pmc *pm, struct trapframe *tf);
static void pmc_process_samples(int cpu, ring_type_t ring);
static int pmc_hook_handler(struct thread *td, int function, void *arg);

/* SEAM body */

#include "mod/rows.c"
#include "mod/rings.c"
#include "mod/log.c"
#include "mod/descriptor.c"
#include "mod/owner.c"
#include "mod/syscall.c"
#include "mod/load.c"
