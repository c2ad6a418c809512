/* What the kernel proper keeps for hwpmc, and services that do nothing here. */
#include "harness/kernel/process.h"

/* Kept small, since a race search copies the heap back for each run. */
#define HASH_SIZE 4
#define LOG_BUFFERS 2
#define RECORD_ROOM 256 /* for any record, less its call chain */

RUN_STATE struct hwpmc_globals hwpmc;
EXPORT(pmc_hook, hwpmc.hook);
EXPORT(pmc_intr, hwpmc.intr);
EXPORT(pmc_ss_count, hwpmc.ss_count);
EXPORT(pmc_sx, hwpmc.sx);

EXPORT_DATA(int, pmc_kernel_version);
EXPORT_DATA(void *, pmc_dom_hdrs); /* an array, of our one domain */
EXPORT_DATA(void *, taskqueue_fast);

/* Only FreeBSD 12 has these.  A counter(9) is an offset from __pcpu. */
static uintptr_t apic_ops[48];
EXPORT(apic_ops, apic_ops);
static const uintptr_t pcpu_base;
EXPORT(__pcpu, pcpu_base);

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

static void
apic_ops_init(uint32_t first)
{
	if (first == 0)
		return;
	if (first > nitems(apic_ops) - 3)
		run_cannot("a struct apic_ops of over %u members", first);
	apic_ops[first] = kernel_resolve("lapic_enable_pcint");
	apic_ops[first + 1] = kernel_resolve("lapic_disable_pcint");
	apic_ops[first + 2] = kernel_resolve("lapic_reenable_pcint");
}

void
hwpmc_init(void)
{
	if (kern.abi->mtx.size > sizeof(hwpmc.sx))
		run_cannot("locks larger than %zu bytes", sizeof(hwpmc.sx));
	lock_init(lock_word(hwpmc.sx), "pmc_sx", LOCK_SX, 0);
	hwpmc.trap_calls_intr = !kern.abi->registers_nmi;
	pmc_kernel_version = kern.config.hwpmc_hooks ? (int)kern.abi->version :
						       0;
	pmc_dom_hdrs = domain_header();
	apic_ops_init(kern.abi->enable_pmc);
	processes_init();
	soft_init();
	module_tune("nsamples", kern.config.nsamples);
	module_tune("callchaindepth", kern.config.callchaindepth);
	module_tune("mincount", kern.config.mincount);
	module_tune("nbuffers_pcpu", LOG_BUFFERS);
	module_tune("logbuffersize",
	    (kern.config.callchaindepth * sizeof(uintptr_t) + RECORD_ROOM) /
		    1024 +
		1);
	module_tune("hashsize", HASH_SIZE);
}

/* PMC_PROC_IS_USING_PMCS() */
bool
hwpmc_follows(const struct kproc *p)
{
	return ((abi_get(p->image, kern.abi->p_flag) & P_HWPMC) != 0);
}

#define CALL(op)              \
	[op] = &(struct call) \
	{                     \
		op            \
	}
static struct call *const calls[] = { CALL(OP_SWITCH), CALL(OP_EXEC),
	CALL(OP_MAP), CALL(OP_THREAD), CALL(OP_SOFT) };

/* PMC_CALL_HOOK_UNLOCKED() */
void
hwpmc_notify(enum op op, const struct kthread *td, int what, void *arg)
{
	if (hwpmc.hook != 0)
		kernel_upcall(calls[op], hwpmc.hook, (uintptr_t)td->image, what,
		    (uintptr_t)arg);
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

/* EXTERROR(): the errno is all that a scenario looks at. */
static int
exterr_set(int error)
{
	return (error);
}
EXPORT(exterr_set, exterr_set);

static uintptr_t
nothing(void)
{
	return (0);
}

/* No task is ever queued, no AST posted and no profile buffer set. */
EXPORT(taskqueue_drain, nothing);
EXPORT(taskqgroup_config_gtask_init, nothing);
EXPORT(taskqgroup_config_gtask_deinit, nothing);
EXPORT(ast_register, nothing);
EXPORT(ast_deregister, nothing);
EXPORT(addupc_intr, nothing);

/* Every caller is privileged, and no process minds a signal. */
EXPORT(priv_check, nothing);
EXPORT(p_candebug, nothing);
EXPORT(jailed, nothing);
EXPORT(kern_psignal, nothing);
EXPORT(kern_sigprocmask, nothing);

/* Credentials last for ever, and no process has an address space. */
EXPORT(crfree, nothing);
EXPORT(vmspace_acquire_ref, nothing);

/* The kernel's environment is empty. */
EXPORT(getenv_int, nothing);
EXPORT(getenv_string, nothing);
EXPORT(tunable_int_init, nothing);
EXPORT(tunable_str_init, nothing);

/* There is no console, and no trace buffer. */
EXPORT(ktr_tracepoint, nothing);
EXPORT(printf, nothing);
EXPORT(log, nothing);

EXPORT(smp_no_rendezvous_barrier, nothing);
EXPORT(__tsan_init, nothing);
EXPORT(__tsan_func_entry, nothing);
EXPORT(__tsan_func_exit, nothing);
