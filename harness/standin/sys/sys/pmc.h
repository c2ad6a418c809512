/*
 * The stand-in's <sys/pmc.h>: hwpmc's names and values, for system-wide PMCs.
 * A SEAM comment marks where a diff's additions go; see seams.yaml.
 */
#ifndef _SYS_PMC_H_
#define _SYS_PMC_H_

#include <dev/hwpmc/hwpmc_amd.h>
#include <dev/hwpmc/hwpmc_core.h>

#define PMC_VERSION 0x0A000000
#define PMC_NAME_MAX 64
#define PMC_NSAMPLES 256
#define PMC_CALLCHAIN_DEPTH 128
#define PMC_CALLCHAIN_DEPTH_MAX 512
#define PMC_CPU_ANY (~0)

typedef uint32_t pmc_id_t;
typedef uint64_t pmc_value_t;

enum pmc_class {
	PMC_CLASS_TSC = 0x00,
	PMC_CLASS_K8 = 0x02,
	PMC_CLASS_IBS = 0x03,
	PMC_CLASS_IAF = 0x06,
	PMC_CLASS_IAP = 0x07,
	PMC_CLASS_SOFT = 0x0F,
};

enum pmc_state {
	PMC_STATE_DISABLED,
	PMC_STATE_FREE,
	PMC_STATE_ALLOCATED,
	PMC_STATE_STOPPED,
	PMC_STATE_RUNNING,
	PMC_STATE_DELETED,
};

enum pmc_mode {
	PMC_MODE_SS,
	PMC_MODE_SC,
	PMC_MODE_TS,
	PMC_MODE_TC,
};
#define PMC_IS_SAMPLING_MODE(mode) (((mode) & 1) == 0)
#define PMC_IS_COUNTING_MODE(mode) (!PMC_IS_SAMPLING_MODE(mode))
#define PMC_IS_SYSTEM_MODE(mode) ((mode) <= PMC_MODE_SC)
#define PMC_IS_VIRTUAL_MODE(mode) (!PMC_IS_SYSTEM_MODE(mode))

enum pmc_disp {
	PMC_DISP_STANDALONE,
	PMC_DISP_FREE,
	PMC_DISP_THREAD,
};

enum pmc_caps {
	PMC_CAP_INTERRUPT = 0x001,
	PMC_CAP_USER = 0x002,
	PMC_CAP_SYSTEM = 0x004,
	PMC_CAP_EDGE = 0x008,
	PMC_CAP_THRESHOLD = 0x010,
	PMC_CAP_READ = 0x020,
	PMC_CAP_WRITE = 0x040,
	PMC_CAP_INVERT = 0x080,
	PMC_CAP_QUALIFIER = 0x100,
	PMC_CAP_PRECISE = 0x200,
};

/* Events are given as raw configurations, so the tables are left out. */
enum pmc_event {
	PMC_EV_FIRST
};

enum pmc_ops {
	PMC_OP_CONFIGURELOG = 0,
	PMC_OP_FLUSHLOG = 1,
	PMC_OP_GETPMCINFO = 5,
	PMC_OP_PMCADMIN = 6,
	PMC_OP_PMCALLOCATE = 7,
	PMC_OP_PMCRELEASE = 11,
	PMC_OP_PMCRW = 12,
	PMC_OP_PMCSTART = 14,
	PMC_OP_PMCSTOP = 15,
	PMC_OP_CLOSELOG = 17,
};

typedef enum ring_type {
	PMC_HR,
	PMC_SR,
	PMC_UR,
	PMC_NUM_SR
} ring_type_t;

#define PMC_F_DESCENDANTS 0x00002
#define PMC_F_CALLCHAIN 0x00080
#define PMC_F_USERCALLCHAIN 0x00100
#define PMC_F_EV_PMU 0x00200
#define PMC_F_ATTACHED_TO_OWNER 0x10000
#define PMC_F_NEEDS_LOGFILE 0x20000
#define PMC_CC_F_USERSPACE 0x01

#define PMC_PO_OWNS_LOGFILE 0x01
#define PMC_PO_SHUTDOWN 0x10
#define PMC_PO_INITIAL_MAPPINGS_DONE 0x20

#define PMC_PHW_FLAG_IS_ENABLED 0x10000
#define PMC_PHW_FLAG_IS_SHAREABLE 0x20000

#define PMC_SAMPLE_FREE ((uint16_t)0)
#define PMC_USER_CALLCHAIN_PENDING ((uint16_t)0xFFFF)

#define PMC_ID_INVALID ((pmc_id_t)0xFFFFFFFF)
#define PMC_ID_MAKE_ID(cpu, mode, class, row)                     \
	((pmc_id_t)(cpu) << 20 | (pmc_id_t)((mode) & 0xF) << 16 | \
	    (pmc_id_t)(uint8_t)(class) << 8 | (uint8_t)(row))
#define PMC_ID_TO_CPU(id) ((id) >> 20)
#define PMC_ID_TO_MODE(id) ((id) >> 16 & 0xF)
#define PMC_ID_TO_CLASS(id) ((id) >> 8 & 0xFF)
#define PMC_ID_TO_ROWINDEX(id) ((id) & 0xFF)
#define PMC_TO_CPU(pm) PMC_ID_TO_CPU((pm)->pm_id)
#define PMC_TO_MODE(pm) PMC_ID_TO_MODE((pm)->pm_id)
#define PMC_TO_CLASS(pm) PMC_ID_TO_CLASS((pm)->pm_id)
#define PMC_TO_ROWINDEX(pm) PMC_ID_TO_ROWINDEX((pm)->pm_id)
#define PMC_TRAPFRAME_TO_PC(tf) ((tf)->tf_rip)

#define PMC_MDEP_CLASS_INDEX_SOFT 0
#define PMC_MDEP_CLASS_INDEX_TSC 1
#define PMC_MDEP_CLASS_INDEX_K8 2
#define PMC_MDEP_CLASS_INDEX_IAP 2
#define PMC_MDEP_CLASS_INDEX_IAF 3

#define __pmcdbg_used __unused
#define PMCDBG0(...)
#define PMCDBG1(...)
#define PMCDBG2(...)
#define PMCDBG3(...)
#define PMCDBG4(...)
#define PMCDBG5(...)
#define PMCDBG6(...)

struct pmc;
struct pmc_mdep;
struct pmc_sample;

/* SEAM head */

#include <sys/pmc_ops.h>

struct pmc_pcpu_state {
	uint8_t pps_stalled;  /* its ring was full, so it was left off */
	uint8_t pps_cpustate; /* it is wanted on this CPU */
			      /* SEAM pmc_pcpu_state.fields */
};

struct pmc {
	pmc_id_t pm_id;
	enum pmc_state pm_state;
	enum pmc_class pm_class;
	enum pmc_event pm_event;
	uint32_t pm_caps;
	uint32_t pm_flags;
	union {
		pmc_value_t pm_reloadcount;
		pmc_value_t pm_initial;
	} pm_sc;
	union {
		struct pmc_md_amd_pmc pm_amd;
		struct pmc_md_iaf_pmc pm_iaf;
		struct pmc_md_iap_pmc pm_iap;
	} pm_md;
	struct pmc_owner *pm_owner;
	struct pmc_pcpu_state *pm_pcpu_state; /* by CPU */
	counter_u64_t pm_runcount;	      /* ring entries that name it */
	LIST_ENTRY(pmc) pm_next;
	LIST_HEAD(, pmc_target) pm_targets; /* always empty */
					    /* SEAM pmc.fields */
};

struct pmc_owner {
	struct proc *po_owner;
	uint32_t po_flags;
	int po_error;
	short po_sscount; /* its running system samplers */
	LIST_HEAD(, pmc) po_pmcs;
	LIST_ENTRY(pmc_owner) po_next;
	CK_LIST_ENTRY(pmc_owner) po_ssnext;
	TAILQ_HEAD(, pmclog_buffer) po_logbuffers; /* always empty */
	struct mtx po_mtx;
	/* SEAM pmc_owner.fields */
};

struct pmc_hw {
	uint32_t phw_state;
	struct pmc *phw_pmc;
	/* SEAM pmc_hw.fields */
};

struct pmc_sample {
	uint16_t ps_nsamples; /* a frame count, or one of the two markers */
	uint16_t ps_nsamples_actual;
	uint16_t ps_cpu;
	uint16_t ps_flags;
	lwpid_t ps_tid;
	pid_t ps_pid;
	int ps_ticks;
	/* SEAM pmc_sample.fields */
	struct thread *ps_td;
	struct pmc *ps_pmc;
	uintptr_t *ps_pc;
	uint64_t ps_tsc;
};

struct pmc_samplebuffer {
	volatile uint64_t ps_prodidx;
	volatile uint64_t ps_considx;
	uintptr_t *ps_callchains;
	/* SEAM pmc_samplebuffer.fields */
	struct pmc_sample ps_samples[];
};
#define PMC_CONS_SAMPLE_OFF(psb, index) \
	((psb)->ps_samples + ((index) & pmc_sample_mask))
#define PMC_CONS_SAMPLE(psb) PMC_CONS_SAMPLE_OFF(psb, (psb)->ps_considx)
#define PMC_PROD_SAMPLE(psb) PMC_CONS_SAMPLE_OFF(psb, (psb)->ps_prodidx)

struct pmc_cpu {
	struct pmc_samplebuffer *pc_sb[PMC_NUM_SR];
	/* SEAM pmc_cpu.fields */
	struct pmc_hw *pc_hwpmcs[]; /* by absolute row */
};

struct pmc_binding {
	int pb_bound;
	int pb_cpu;
	u_char pb_priority;
};

/* Methods take the row within the class. */
struct pmc_classdep {
	enum pmc_class pcd_class;
	uint32_t pcd_caps;
	int pcd_ri;
	int pcd_num;
	int pcd_width;
	int (*pcd_allocate_pmc)(int cpu, int ri, struct pmc *pm,
	    const struct pmc_op_pmcallocate *request);
	int (*pcd_config_pmc)(int cpu, int ri, struct pmc *pm);
	int (*pcd_get_config)(int cpu, int ri, struct pmc **pmp);
	int (*pcd_read_pmc)(int cpu, int ri, struct pmc *pm, pmc_value_t *v);
	int (*pcd_write_pmc)(int cpu, int ri, struct pmc *pm, pmc_value_t v);
	int (*pcd_start_pmc)(int cpu, int ri, struct pmc *pm);
	int (*pcd_stop_pmc)(int cpu, int ri, struct pmc *pm);
	int (*pcd_release_pmc)(int cpu, int ri, struct pmc *pm);
	int (*pcd_pcpu_init)(struct pmc_mdep *md, int cpu);
	int (*pcd_pcpu_fini)(struct pmc_mdep *md, int cpu);
	/* SEAM pmc_classdep.fields */
};

struct pmc_mdep {
	uint32_t pmd_cputype;
	uint32_t pmd_npmc;
	uint32_t pmd_nclass;
	int (*pmd_intr)(struct trapframe *tf);
	/* SEAM pmc_mdep.fields */
	struct pmc_classdep pmd_classdep[PMC_MDEP_CLASS_INDEX_IAF + 1];
};

struct pmc_driverstats {
	counter_u64_t pm_intr_ignored;
	counter_u64_t pm_intr_processed;
	counter_u64_t pm_intr_bufferfull;
	counter_u64_t pm_log_sweeps;
	counter_u64_t pm_merges;
	counter_u64_t pm_overwrites;
	/* SEAM pmc_driverstats.fields */
};

MALLOC_DECLARE(M_PMC);
extern struct pmc_cpu **pmc_pcpu;
extern struct pmc_driverstats pmc_stats;

int pmc_getrowdisp(int ri);
int pmc_process_interrupt(int ring, struct pmc *pm, struct trapframe *tf);
void pmc_save_cpu_binding(struct pmc_binding *pb);
void pmc_restore_cpu_binding(struct pmc_binding *pb);
void pmc_select_cpu(int cpu);
#define pmc_rdtsc rdtsc

struct pmc_mdep *pmc_md_initialize(void);
void pmc_md_finalize(struct pmc_mdep *md);
void pmc_mdep_add(struct pmc_mdep *md, struct pmc_classdep class);
void pmc_attach_rows(
    int cpu, const struct pmc_classdep *pcd, struct pmc_hw *rows, int count);
int pmc_save_kernel_callchain(uintptr_t *pcs, int room, struct trapframe *tf);
int pmc_save_user_callchain(uintptr_t *pcs, int room, struct trapframe *tf);

int pmclog_flush(struct pmc_owner *po, int force);
void pmclog_process_callchain(struct pmc *pm, struct pmc_sample *ps);

/* What is left of a sampling period; nothing, once the counter has wrapped. */
static inline pmc_value_t
pmc_events_left(uint64_t counter, int width)
{
	return (counter >> (width - 1) == 0 ? 0 : (1UL << width) - counter);
}

__nosanitizethread static inline void
pmc_count_interrupt(bool claimed)
{
	counter_u64_add(
	    claimed ? pmc_stats.pm_intr_processed : pmc_stats.pm_intr_ignored,
	    1);
}

/* SEAM body */

#endif
