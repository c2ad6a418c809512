/*
 * Each CPU's workload, as a thread that every other one preempts.  In the
 * kernel it halts: FreeBSD and the model still take the CPU for busy, and QEMU
 * skips to the next interrupt.  Where the trace says idle, it sleeps.
 */
#include "harness/engine/qemu/guest/freebsd/bsd.h"
#include "harness/engine/qemu/guest/freebsd/user.h"

#define RTP_PRIO_IDLE 4
#define PRI_USER (-2)
#define CPUSET_WORDS 16
#define FLAG_IF 0x200
#define SPIN_NS 2000
#define MAX_TICKS 1000000

struct worker {
	const struct workload *w;
	struct kcpu *cpu;
	struct sema woken;
	bool has_spun;
};

int bsd_cpuset_setthread(int tid, const uint64_t *set);
int bsd_rtp_to_pri(const uint16_t *type_and_level, void *thread);
void bsd_kern_yield(int priority);

static struct worker workers[GUEST_MAX_CPUS];
static struct sema settled;

static void
settle_on(const struct kcpu *c)
{
	uint64_t set[CPUSET_WORDS] = { UINT64_C(1) << c->id };

	bsd_cpuset_setthread((int)abi_get(this_thread(), ABI->td_tid), set);
	bsd_rtp_to_pri((uint16_t[]){ RTP_PRIO_IDLE, 0 }, this_thread());
	bsd_kern_yield(PRI_USER);
}

/* Until the next interrupt, or the end of an idle spell. */
static void
work_a_while(struct worker *self)
{
	struct sim_cpu *sim = &self->cpu->sim;
	uint64_t ticks = 0;

	probe_acquire();
	if (sim->share_ppm == 0 && sim->nmi_pending == 0 && !kern.is_parked)
		ticks = (sim_next_event_ps(sim) - kern.now_ps) / kern.tick_ps;
	probe_release();
	if (ticks > 0)
		bsd__sema_timedwait(&self->woken, (int)MIN(ticks, MAX_TICKS),
		    __FILE__, __LINE__);
	else
		__asm__ volatile("hlt");
}

static void
kernel_main(void *arg)
{
	settle_on(((struct worker *)arg)->cpu);
	sema_post(&settled);
	for (;;)
		work_a_while(arg);
}

/*
 * Spinning is slow in QEMU, above all on the TSC, so halt while a whole tick
 * remains.  Returns false once the time has come.
 */
static bool
linger(uint64_t until_tsc)
{
	int64_t ns = (int64_t)(until_tsc - __builtin_ia32_rdtsc());
	uint64_t flags = interrupts_disable();

	interrupts_restore(flags);
	if ((flags & FLAG_IF) != 0 && ns > (int64_t)(kern.tick_ps / PS_PER_NS))
		__asm__ volatile("hlt");
	else
		for (int64_t i = MIN(ns, SPIN_NS) >> ICOUNT_SHIFT; i > 0;
		    i -= 2)
			__asm__ volatile("");
	give_way();
	return (ns > 0);
}

/* The kernel's own goes by tsc_freq, which is now the profile's. */
void
kernel_delay(int microseconds)
{
	uint64_t until_tsc = __builtin_ia32_rdtsc() +
	    (uint64_t)MAX(microseconds, 0) * (PS_PER_US / PS_PER_NS);

	while (linger(until_tsc))
		continue;
}

static void
system_call(uint64_t ps)
{
	uint64_t until_tsc = __builtin_ia32_rdtsc() + ps / PS_PER_NS;

	while (!kern.is_parked && linger(until_tsc))
		continue;
}

/* The process keeps the address of its slot in its frame pointer. */
static int
user_job(struct agent *a)
{
	const void *frame = (void *)abi_get(a->thread, ABI->td_frame);
	struct worker *self = a->arg;
	uint64_t tsc = UINT64_MAX, user_ps = self->w->user_ps;

	if (!a->repeats) {
		settle_on(self->cpu);
		a->repeats = true;
		return (ORDER_NONE);
	}
	if (self->has_spun)
		system_call(self->w->syscall_ps);
	else
		user_ps /= 2;
	self->has_spun = true;
	if (self->w->kind == WORK_SYSCALLS)
		tsc = clock_tsc_at(clock_now_ps() + user_ps);
	bsd_copyout(&tsc, abi_get(frame, ABI->tf_rbp), sizeof(tsc));
	return (ORDER_SPIN);
}

void
workload_start(struct kcpu *c, const struct workload *w)
{
	workers[c->id] = (struct worker){ w, c };
	if (w->has_rates)
		sim_set_mix(&c->sim, w->per_mille);
	c->workload = thread_create(kern.proc0, c, 0, nullptr, nullptr);
}

void
workloads_begin(void)
{
	bsd_sema_init(&settled, 0, "pmcsim settled");
	for (struct worker *w = workers; w < workers + kern.ncpus; w++) {
		bsd_sema_init(&w->woken, 0, "pmcsim workload");
		if (w->w->kind != WORK_KERNEL) {
			agent_run(agent_create(), user_job, w);
		} else {
			kproc_start(kernel_main, w, "pmcsim workload");
			sema_wait(&settled);
		}
	}
}

void
workloads_park(bool parked)
{
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++)
		cpu_sync(c);
	kern.is_parked = parked;
	probe_release();
	for (struct worker *w = workers; w < workers + kern.ncpus; w++)
		sema_post(&w->woken);
	director_return();
}
