/* What fork, exec, exit and their like tell hwpmc, in FreeBSD's order. */
#include "harness/kernel/process.h"

static struct process *
current_process(void)
{
	return (task_current()->process);
}

static void
announce(enum process_change change, const struct process *child)
{
	emit(EV_PROCESS, change, child != nullptr ? child->bit : 0,
	    current_process());
}

/* As PMC_CALL_HOOK() does. */
static void
notify_in_epoch(enum op op, const struct kthread *td, int what, void *arg)
{
	kern.td->epochs++;
	hwpmc_notify(op, td, what, arg);
	kern.td->epochs--;
}

void
program_launch(struct process *p, const struct workload *w)
{
	task_start(task_create(p, w));
}

void
program_fork(struct process *child)
{
	struct task *t = task_create(child, task_current()->work);

	announce(PROCESS_FORKS, child);
	module_process_fork(current_process()->proc, child->proc);
	task_start(t);
}

void
program_exec(bool is_setuid)
{
	void *arg = zone_alloc(ZONE_STATE, kern.abi->pmckern_procexec.size);
	struct process *p = current_process();

	announce(PROCESS_EXECS, nullptr);
	if (is_setuid) {
		process_set_user(p, 0);
		announce(PROCESS_GAINED_PRIVILEGE, nullptr);
	}
	if (hwpmc.ss_count == 0 && !hwpmc_follows(p->proc))
		return;
	abi_set(arg, kern.abi->pm_credentialschanged, is_setuid);
	lock_acquire(lock_word(hwpmc.sx), LOCK_SX);
	hwpmc_notify(OP_EXEC, kern.td, PMC_FN_PROCESS_EXEC, arg);
	lock_release(lock_word(hwpmc.sx), LOCK_SX);
}

/* Map a file to execute, and unmap it. */
void
program_map(void)
{
	hwpmc_notify(OP_MAP, kern.td, PMC_FN_MMAP,
	    zone_alloc(ZONE_STATE, kern.abi->pmckern_map_in.size));
	notify_in_epoch(OP_MAP, kern.td, PMC_FN_MUNMAP,
	    zone_alloc(ZONE_STATE, kern.abi->pmckern_map_out.size));
}

void
program_add_thread(const struct workload *w)
{
	struct task *t = task_create(current_process(), w);

	if (hwpmc_follows(t->td->proc))
		notify_in_epoch(OP_THREAD, t->td, PMC_FN_THR_CREATE, nullptr);
	else if (hwpmc.ss_count > 0)
		hwpmc_notify(OP_THREAD, t->td, PMC_FN_THR_CREATE_LOG, nullptr);
	task_start(t);
}

void
program_end_thread(void)
{
	process_unlink_thread(task_current());
	spinlock_enter();
	task_switch_out();
	if (hwpmc_follows(kern.td->proc))
		hwpmc_notify(OP_THREAD, kern.td, PMC_FN_THR_EXIT, nullptr);
	else if (hwpmc.ss_count > 0)
		hwpmc_notify(OP_THREAD, kern.td, PMC_FN_THR_EXIT_LOG, nullptr);
	task_exit();
}

/* By its last thread. */
void
program_exit(void)
{
	process_set_flag(current_process(), P_WEXIT);
	announce(PROCESS_EXITS, nullptr);
	module_process_exit(current_process()->proc, false);
	program_end_thread();
}
