/* What the kernel proper keeps for hwpmc, and services that do nothing here. */
#include "harness/kernel/kernel.h"

#define MAX_LOCK_SIZE 64

RUN_STATE struct hwpmc_globals hwpmc;
EXPORT(pmc_hook, hwpmc.hook);
EXPORT(pmc_intr, hwpmc.intr);
EXPORT(pmc_ss_count, hwpmc.ss_count);

EXPORT_DATA(int, pmc_kernel_version);
EXPORT_DATA(void *, pmc_dom_hdrs); /* an array, of our one domain */
EXPORT_DATA(void *, taskqueue_fast);

static RUN_STATE uint64_t pmc_sx[MAX_LOCK_SIZE / sizeof(uint64_t)];
EXPORT(pmc_sx, pmc_sx);

/*
 * What follows the mutex in a struct pmc_domain_buffer_header.  A module only
 * declares a pointer to one, so its DWARF does not have the layout.
 */
struct log_buffers {
	void *first;
	void **last;
	void *all;
	int ncpus;
};

static void *
domain_header(void)
{
	size_t mtx_size = kern.abi->mtx.size;
	char *header = zone_alloc(
	    ZONE_STATE, mtx_size + sizeof(struct log_buffers));
	struct log_buffers *b = (void *)(header + mtx_size);

	lock_init(lock_word(header), "log buffers", LOCK_SPIN, 0);
	*b = (struct log_buffers){ .last = &b->first, .ncpus = kern.ncpus };
	return (header);
}

void
hwpmc_init(void)
{
	if (kern.abi->mtx.size > sizeof(pmc_sx))
		run_cannot("locks larger than %d bytes", MAX_LOCK_SIZE);
	lock_init(lock_word(pmc_sx), "pmc_sx", LOCK_SX, 0);
	pmc_kernel_version = kern.config.hwpmc_hooks ? PMC_VERSION : 0;
	pmc_dom_hdrs = domain_header();
	module_tune("nsamples", kern.config.nsamples);
	module_tune("callchaindepth", kern.config.callchaindepth);
	module_tune("mincount", kern.config.mincount);
	module_tune("nbuffers_pcpu", 2);
}

static int
pmc_cpu_max(void)
{
	return (kern.ncpus);
}
EXPORT(pmc_cpu_max, pmc_cpu_max);
EXPORT(pmc_cpu_max_active, pmc_cpu_max);

static int
pmc_cpu_is_present(int cpu)
{
	return (cpu >= 0 && cpu < kern.ncpus);
}
EXPORT(pmc_cpu_is_present, pmc_cpu_is_present);

static int
pmc_cpu_is_active(int cpu)
{
	return (pmc_cpu_is_present(cpu) && !fail_now(FAIL_INACTIVE, cpu));
}
EXPORT(pmc_cpu_is_active, pmc_cpu_is_active);

static void
log_sample(uint32_t id)
{
	emit(EV_LOGGED, id, 0, NULL);
}
EXPORT(standin_log_sample, log_sample);

static int
nothing(void)
{
	return (0);
}

/* No task is ever queued, no AST posted and no profile buffer set. */
EXPORT(taskqueue_drain, nothing);
EXPORT(ast_register, nothing);
EXPORT(ast_deregister, nothing);
EXPORT(addupc_intr, nothing);

/* Every caller is privileged, and no process minds a signal. */
EXPORT(priv_check, nothing);
EXPORT(kern_psignal, nothing);

/* There is no console. */
EXPORT(printf, nothing);
EXPORT(log, nothing);

EXPORT(smp_no_rendezvous_barrier, nothing);
EXPORT(__tsan_init, nothing);
