/* The stand-in's <sys/pmckern.h>: what the kernel proper keeps for hwpmc. */
#ifndef _SYS_PMCKERN_H_
#define _SYS_PMCKERN_H_

#include <sys/pmc.h>

/* SEAM head */

#define PMC_FN_DO_SAMPLES 4
#define PMC_FN_USER_CALLCHAIN 9
#define PMC_FN_THR_USERRET 14

extern int (*pmc_hook)(struct thread *td, int function, void *arg);
extern int (*pmc_intr)(struct trapframe *tf);
extern struct sx pmc_sx;
extern volatile int pmc_ss_count;
extern const int pmc_kernel_version;
DPCPU_DECLARE(uint8_t, pmc_sampled);

#define PMC_HOOK_INSTALLED(function) (pmc_hook != NULL)
#define PMC_CPU_HAS_SAMPLES(cpu) (DPCPU_ID_GET(cpu, pmc_sampled) != 0)
#define PMC_SYSTEM_SAMPLING_ACTIVE() (pmc_ss_count > 0)
#define PMC_CALL_HOOK_UNLOCKED(td, function, arg) \
	((void)(pmc_hook != NULL && pmc_hook(td, function, arg)))

int pmc_cpu_is_active(int cpu);
int pmc_cpu_is_present(int cpu);
u_int pmc_cpu_max(void);
int pmc_cpu_max_active(void);

/* SEAM body */

#endif
