/* Software events.  This kernel defines one, which only a scenario fires. */
#include "harness/kernel/process.h"

static RUN_STATE void *event; /* its struct pmc_soft */
static RUN_STATE void *occurrence;
static RUN_STATE uint64_t table_lock[LOCK_WORDS];

void
soft_init(void)
{
	event = zone_alloc(ZONE_STATE, kern.abi->pmc_soft.size);
	occurrence = zone_alloc(
	    ZONE_STATE, (size_t)kern.ncpus * kern.abi->pmckern_soft.size);
	lock_init(lock_word(table_lock), "pmc-softs", LOCK_SPIN, 0);
}

static void *
acquire(uint32_t code)
{
	if (code != PMC_EV_SOFT_FIRST)
		return (nullptr);
	lock_acquire(lock_word(table_lock), LOCK_SPIN);
	return (event);
}
EXPORT(pmc_soft_ev_acquire, acquire);

static void
release(void)
{
	lock_release(lock_word(table_lock), LOCK_SPIN);
}
EXPORT(pmc_soft_ev_release, release);

/* As PMC_SOFT_CALL() does, in the kernel. */
void
soft_fire(void)
{
	const struct abi *abi = kern.abi;
	struct interrupted unused;
	char *arg;

	spinlock_enter();
	emit(EV_SOFT, 0, 0, nullptr);
	if (abi_get(event, abi->ps_running) != 0) {
		arg = (char *)occurrence +
		    (size_t)kern.cpu->id * abi->pmckern_soft.size;
		abi_set(arg, abi->soft_event, PMC_EV_SOFT_FIRST);
		abi_set(arg, abi->soft_cpu, kern.cpu->id);
		abi_set(arg, abi->soft_frame,
		    (uintptr_t)frames_interrupt(kern.td, &unused));
		hwpmc_notify(OP_SOFT, kern.td, PMC_FN_SOFT_SAMPLING, arg);
	}
	spinlock_exit();
}
