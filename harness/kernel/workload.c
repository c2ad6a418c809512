/*
 * What a CPU does when no actor needs it: one thread, in the kernel, in user
 * space, or in and out of system calls.  The trace says how busy it is.
 */
#include "harness/kernel/process.h"

static inline void
pass(uint64_t until_ps)
{
	cpu_step(is_timesharing ? sim_min(until_ps, timeshare()) : until_ps);
}

static void
work(bool in_user_mode, uint64_t ps)
{
	uint64_t until_ps = sim_add_saturating(kern.now_ps, ps);

	kern.td->in_user_mode = in_user_mode;
	while (kern.now_ps < until_ps && !kern.is_parked)
		pass(until_ps);
}

static void
system_call(uint64_t ps)
{
	static struct call call = { OP_CALLCHAIN };
	struct kthread *td = kern.td;

	frames_enter_syscall(td);
	work(false, ps);
	if (hwpmc.hook != 0 && abi_get(td->image, kern.abi->td_pmcpend) != 0)
		kernel_upcall(&call, hwpmc.hook, (uintptr_t)td->image,
		    PMC_FN_THR_USERRET, 0);
}

void
workload_main(void *arg)
{
	const struct workload *w = arg;

	for (;;) {
		if (w->kind == WORK_SYSCALLS) {
			work(true, w->user_ps / 2);
			system_call(w->syscall_ps);
			work(true, w->user_ps - w->user_ps / 2);
		} else {
			work(w->kind == WORK_USER, SIM_NEVER);
		}
		while (kern.is_parked)
			pass(SIM_NEVER);
	}
}

void
workload_set_mix(struct kcpu *c, const struct workload *w)
{
	sim_set_mix(
	    &c->sim, w->has_rates ? w->per_mille : kern.machine.per_mille);
}

/* Each has a process of its own, so that a sample's ids tell its CPU. */
void
workload_start(struct kcpu *c, const struct workload *w)
{
	c->workload = thread_create(proc_create(w->kind == WORK_KERNEL), c,
	    w->frames, workload_main, (void *)w);
	c->current = c->workload;
	workload_set_mix(c, w);
	abi_set(c->pcpu, kern.abi->pc_curthread, (uintptr_t)c->current->image);
}

/* Parked, a workload returns from its system call and halts, but still ticks.
 */
void
workloads_park(bool parked)
{
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++)
		cpu_sync(c);
	kern.is_parked = parked;
}
