/*
 * A GENERIC module takes a free lock inline, unless DTrace's lockstat provider
 * is on.  So here it always is, and lock.c sees every operation but one: a spin
 * mutex is still released by a plain store, just before spinlock_exit().
 */
#include "harness/kernel/kernel.h"

static const bool lockstat_enabled = true;
EXPORT(lockstat_enabled, lockstat_enabled);

/* No probe is on.  This serves as the flag, and as any struct sdt_probe. */
static const uint64_t no_probe[16];
EXPORT(sdt_probes_enabled, no_probe);
EXPORT(sdt_lockstat___spin__release, no_probe);

/* The caller has been through spinlock_enter() already. */
static void
lock_spin(uintptr_t *word)
{
	lock_acquire(word, LOCK_SPIN);
	kern.td->spinlocks--;
}
EXPORT(_mtx_lock_spin_cookie, lock_spin);

/* From spinlock_exit(). */
void
locks_notice_release(void)
{
	struct kthread *td = kern.td;
	int kept = 0;

	for (int i = 0; i < td->nheld; i++)
		if (td->held[i].kind != LOCK_SPIN ||
		    *td->held[i].word == (uintptr_t)td->image)
			td->held[kept++] = td->held[i];
	td->nheld = kept;
}
