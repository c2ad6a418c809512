/*
 * User processes.  Each waits in our system call for a job from the director,
 * and returns to user space only to fork, wait, exit or spin.
 */
#include "harness/engine/qemu/guest/freebsd/bsd.h"
#include "harness/engine/qemu/guest/freebsd/user.h"

#define MAX_AGENTS (GUEST_MAX_CPUS + 16)

extern char bsd_proc0[];

/* The first is init.  A free one has no image. */
static struct agent agents[MAX_AGENTS];
static struct agent *unborn = agents;
static struct sema done;

static struct agent *
agent_for(void *thread)
{
	struct agent *a;

	for (a = agents; a < agents + MAX_AGENTS; a++)
		if (a->thread == thread)
			return (a);
	a = unborn;
	a->thread = thread;
	a->proc.image = (void *)abi_get(thread, ABI->td_proc);
	a->proc.pid = (uint32_t)abi_get(a->proc.image, ABI->p_pid);
	if (a == agents) {
		for (int i = 0; i < MAX_AGENTS; i++)
			bsd_sema_init(&agents[i].woken, 0, "pmcsim agent");
		bsd_sema_init(&done, 0, "pmcsim done");
		kproc_start(director_main, nullptr, "pmcsim");
	}
	return (a);
}

int
agent_syscall(void *thread)
{
	struct agent *a = agent_for(thread);
	int order = ORDER_NONE;

	while (order == ORDER_NONE) {
		if (a->is_awaited) {
			a->is_awaited = false;
			sema_post(&done);
		}
		if (!a->repeats)
			sema_wait(&a->woken);
		a->is_awaited = !a->repeats;
		order = a->job(a);
	}
	return (order);
}

/* Returns once the process is ready for another. */
void
agent_run(struct agent *a, int (*job)(struct agent *), void *arg)
{
	a->job = job;
	a->arg = arg;
	sema_post(&a->woken);
	sema_wait(&done);
}

static int
pass_on(struct agent *a)
{
	return ((int)(intptr_t)a->arg);
}

struct agent *
agent_create(void)
{
	for (unborn = agents; unborn->proc.image != nullptr;)
		if (++unborn == agents + MAX_AGENTS)
			run_cannot("more than %d processes", MAX_AGENTS);
	unborn->is_awaited = true;
	agent_run(agents, pass_on, (void *)ORDER_FORK);
	sema_wait(&done);
	return (unborn);
}

void
agent_end(struct agent *a)
{
	a->job = pass_on;
	a->arg = (void *)ORDER_EXIT;
	sema_post(&a->woken);
	agent_run(agents, pass_on, (void *)ORDER_WAIT);
	a->thread = a->proc.image = nullptr;
}

/* Init stands in for a kernel process, which has no user memory. */
struct agent *
agent_of(const void *image)
{
	for (struct agent *a = agents; a < agents + MAX_AGENTS; a++)
		if (a->proc.image == image && image != nullptr)
			return (a);
	return (agents);
}

struct kproc *
proc_create(bool is_kernel)
{
	static struct kproc kernel = { .is_kernel = true };
	struct agent *a;

	if (is_kernel) {
		kernel.image = bsd_proc0;
		return (&kernel);
	}
	probe_release();
	a = agent_create();
	director_return();
	return (&a->proc);
}

struct process *
process_create(struct process *parent, uint64_t bit)
{
	struct process *p = zone_alloc(ZONE_STATE, sizeof(*p));

	p->proc = proc_create(false);
	return (p);
}
