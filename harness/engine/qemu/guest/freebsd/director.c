/*
 * What the scenario's player asks of a kernel, on FreeBSD.  The director is a
 * kernel process.  It leaves the probe for every call, so the driver runs as it
 * would with nobody watching.  For each CPU, one struct kthread stands for all
 * other threads.
 */
#include "harness/engine/qemu/guest/freebsd/bsd.h"

#define SBT_PER_S (UINT64_C(1) << 32)

typedef void callback_fn(const void *info, uintptr_t arg);

extern int bsd_pmc_ss_count;
int bsd_pause_sbt(const char *why, int64_t sbt, int64_t slack, int flags);

struct hwpmc_globals hwpmc;

static struct kthread *director;
static void *directors_thread;
static struct call no_call, *directors_call = &no_call;
static callback_fn *callbacks[2];

/* Its image is ours, not FreeBSD's, so the player may change it. */
struct kthread *
thread_create(struct kproc *p, struct kcpu *c, uint32_t frames,
    void (*main)(void *), void *arg)
{
	struct kthread *td = zone_alloc(ZONE_STATE, sizeof(*td));
	void *image = zone_alloc(ZONE_STATE, ABI->thread.size);

	*td = (struct kthread){
		.cpu = c,
		.call = &no_call,
		.image = image,
		.critnest = abi_at(image, ABI->td_critnest),
		.pinned = abi_at(image, ABI->td_pinned),
		.priority = abi_at(image, ABI->td_priority),
		.proc = p,
		.main = main,
		.arg = arg,
	};
	return (td);
}

/* What another thread does in the driver, it does for the director. */
struct kthread *
guest_thread(struct kcpu *c)
{
	c->current = this_thread() == directors_thread ? director : c->workload;
	c->current->cpu = c;
	if (c->workload->interrupts == 0)
		c->workload->call = directors_call;
	hwpmc.ss_count = bsd_pmc_ss_count;
	return (c->current);
}

/*
 * Pass on what a call has kept; a binding is a pin.  Only changes are, since
 * the player takes from the thread what it has reported.
 */
static void
follow_context(void)
{
	static int critical, pins;
	int now;

	now = (int)abi_get(directors_thread, ABI->td_critnest);
	*director->critnest += now - critical;
	critical = now;
	now = (int)abi_get(directors_thread, ABI->td_pinned);
	*director->pinned += now - pins;
	pins = now;
}

/* The player looks at every CPU's model, so let their NMI handlers finish. */
void
director_return(void)
{
	probe_acquire();
	for (int cpu = 0; cpu < kern.ncpus; cpu++) {
		if (!kern.cpus[cpu].sim.nmi_blocked)
			continue;
		probe_release();
		give_way();
		probe_acquire();
		cpu = -1;
	}
	follow_context();
}

static void
deliver(unsigned which, const void *info, uintptr_t arg)
{
	probe_acquire();
	callbacks[which](info, arg);
	probe_release();
}

static void
even_entry(const void *info, uintptr_t arg)
{
	deliver(0, info, arg);
}

static void
odd_entry(const void *info, uintptr_t arg)
{
	deliver(1, info, arg);
}

/* The consumer's callback runs inside the probe, like the rest of it. */
static uintptr_t
entry_for(const struct call *start, uintptr_t callback)
{
	callbacks[start->number % 2] = (callback_fn *)callback;
	return ((uintptr_t)(start->number % 2 == 0 ? even_entry : odd_entry));
}

int64_t
engine_call(
    uintptr_t function, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3)
{
	bool is_directors = kern.td->interrupts == 0;
	int64_t result;

	if (is_directors)
		directors_call = kern.td->call;
	if (kern.td->call->op == OP_START && a2 != 0)
		a2 = entry_for(kern.td->call, a2);
	probe_release();
	result = ((int64_t (*)(uintptr_t, uintptr_t, uintptr_t,
	    uintptr_t))function)(a0, a1, a2, a3);
	if (is_directors) {
		directors_call = &no_call;
		director_return();
	} else {
		probe_acquire();
	}
	return (result);
}

bool
thread_sleep(const void *channel, uint64_t wake_ps)
{
	uint64_t ns = MIN(wake_ps - kern.now_ps, PS_PER_S) / PS_PER_NS + 1;

	clock_start();
	probe_release();
	bsd_pause_sbt(
	    "pmcsim", (int64_t)(ns * SBT_PER_S / (PS_PER_S / PS_PER_NS)), 0, 0);
	director_return();
	return (kern.now_ps >= wake_ps);
}

void
cpu_step(uint64_t until_ps)
{
	clock_spend(until_ps - kern.now_ps);
}

void
thread_start(struct kthread *td)
{
	director = td;
}

void
sched_begin(void)
{
	directors_thread = this_thread();
	kernel_take_over();
	leaks_begin();
	workloads_begin();
	probe_acquire();
	director->main(director->arg);
}

void
director_main(void *unused)
{
	play_run(&handover->play);
}
