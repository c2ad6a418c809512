/* Processes and threads: making them, binding them, and putting them to sleep.
 */
#include "harness/kernel/kernel.h"

#define FIRST_PID 700
#define FIRST_TID 100000
#define USUAL_PRIORITY 120
#define MAX_PROC_SIZE 4096
#define THREAD_ALIGN 32
#define SBT_SHIFT 32
#define PDROP 0x200

static RUN_STATE uint32_t procs, threads;

static RUN_STATE uint64_t proc0[MAX_PROC_SIZE / sizeof(uint64_t)];
EXPORT(proc0, proc0);

/* The first is proc0. */
struct kproc *
proc_create(bool is_kernel)
{
	struct kproc *p = zone_alloc(ZONE_STATE, sizeof(*p));

	if (kern.abi->proc.size > sizeof(proc0))
		run_cannot(
		    "struct proc is larger than %zu bytes", sizeof(proc0));
	p->is_kernel = is_kernel;
	p->pid = procs++ == 0 ? 0 : FIRST_PID + procs;
	p->image = p->pid == 0 ? proc0 :
				 zone_alloc(ZONE_STATE, kern.abi->proc.size);
	abi_set(p->image, kern.abi->p_pid, p->pid);
	abi_set(p->image, kern.abi->p_flag, is_kernel ? P_KPROC : 0);
	if (kern.abi->p_mtx.size != 0)
		lock_init(lock_word(abi_at(p->image, kern.abi->p_mtx)),
		    "process lock", LOCK_MUTEX, 0);
	return (p);
}

void
thread_exit(void)
{
	struct kthread *td = kern.td;

	td->state = THREAD_DONE;
	td->cpu->runnable--;
	thread_wakeup(td);
	sched_switch();
	g_assert_not_reached();
}

static void
thread_main(void)
{
	cpu_poll();
	kern.td->main(kern.td->arg);
	thread_exit();
}

/* A lock's word holds its owner's address, with flags in the low bits. */
static void *
image_alloc(void)
{
	char *p = zone_alloc(ZONE_STATE, kern.abi->thread.size + THREAD_ALIGN);

	return (p + -(uintptr_t)p % THREAD_ALIGN);
}

/* Its samples show call chains of this many frames. */
struct kthread *
thread_create(struct kproc *p, struct kcpu *c, uint32_t frames,
    void (*main)(void *), void *arg)
{
	static struct call outside = { OP_NONE };
	const struct abi *abi = kern.abi;
	struct kthread *td = zone_alloc(ZONE_STATE, sizeof(*td));
	void *image = image_alloc();
	void *lock = zone_alloc(ZONE_STATE, abi->mtx.size);

	*td = (struct kthread){
		.cpu = c,
		.call = &outside,
		.image = image,
		.critnest = abi_at(image, abi->td_critnest),
		.pinned = abi_at(image, abi->td_pinned),
		.priority = abi_at(image, abi->td_priority),
		.proc = p,
		.tid = FIRST_TID + ++threads,
		.frames = frames,
		.main = main,
		.arg = arg,
	};
	*td->priority = USUAL_PRIORITY;
	abi_set(image, abi->td_proc, (uintptr_t)p->image);
	abi_set(image, abi->td_tid, td->tid);
	abi_set(image, abi->td_oncpu, c->id);
	abi_set(image, abi->td_lock, (uintptr_t)lock);
	lock_init(lock_word(lock), "thread lock", LOCK_SPIN, 0);
	frames_build(td);
	fiber_create(&td->fiber, thread_main);
	return (td);
}

static void
make_runnable(struct kthread *td)
{
	td->state = THREAD_RUNNABLE;
	td->cpu->runnable++;
	sched_poke(td->cpu);
}

/* Make a new thread an actor. */
void
thread_start(struct kthread *td)
{
	struct kthread **last = &kern.actors;

	while (*last != nullptr)
		last = &(*last)->next;
	*last = td;
	make_runnable(td);
}

void
thread_migrate(struct kcpu *to)
{
	struct kthread *td = kern.td;

	if (to == td->cpu)
		return;
	td->cpu->runnable--;
	td->cpu = to;
	abi_set(td->image, kern.abi->td_oncpu, to->id);
	make_runnable(td);
	sched_switch();
}

void
thread_bind(int cpu)
{
	kern.td->is_bound = true;
	thread_migrate(&kern.cpus[cpu]);
	cpu_outlast_skid();
}

/* Returns whether the time ran out.  A workload cannot sleep, so it spins. */
bool
thread_sleep(const void *channel, uint64_t wake_ps)
{
	struct kthread *td = kern.td;

	if (td == td->cpu->workload || td->interrupts > 0) {
		task_switch_out();
		cpu_spend(MIN(wake_ps - kern.now_ps, kern.tick_ps));
		task_switch_in();
		return (kern.now_ps >= wake_ps);
	}
	td->state = THREAD_ASLEEP;
	td->channel = channel;
	td->wake_ps = wake_ps;
	td->cpu->timer_ps = MIN(td->cpu->timer_ps, wake_ps);
	td->cpu->runnable--;
	sched_reconsider();
	sched_switch();
	return (kern.now_ps >= wake_ps);
}

void
thread_wakeup(const void *channel)
{
	for (struct kthread *td = kern.actors; td != nullptr; td = td->next)
		if (td->state == THREAD_ASLEEP && td->channel == channel)
			make_runnable(td);
}
EXPORT(wakeup, thread_wakeup);
EXPORT(wakeup_one, thread_wakeup); /* Sleepers must expect needless wakeups. */

void
thread_expire_timers(struct kcpu *c)
{
	c->timer_ps = SIM_NEVER;
	for (struct kthread *td = kern.actors; td != nullptr; td = td->next) {
		if (td->state != THREAD_ASLEEP || td->cpu != c)
			continue;
		if (td->wake_ps <= kern.now_ps)
			make_runnable(td);
		else
			c->timer_ps = MIN(c->timer_ps, td->wake_ps);
	}
}

static uint64_t
timeout_ps(int64_t sbt, int flags)
{
	uint64_t ps = (uint64_t)MIN(
	    (__int128)MAX(sbt, 0) * PS_PER_S >> SBT_SHIFT, SIM_NEVER / 4);

	if ((flags & C_HARDCLOCK) == 0)
		return (kern.now_ps + MAX(ps, 1));
	return ((kern.tick + MAX((ps + kern.tick_ps / 2) / kern.tick_ps, 1)) *
	    kern.tick_ps);
}

static int
pause_sbt(const char *why, int64_t sbt, int64_t slack, int flags)
{
	uint64_t wake_ps = timeout_ps(sbt, flags);

	context_may_wait(WAIT_SLEEPS, "pause");
	while (!thread_sleep(nullptr, wake_ps))
		continue;
	return (BSD_EWOULDBLOCK);
}
EXPORT(pause_sbt, pause_sbt);

static int
sleep_on(const void *channel, void *lock, int priority, const char *why,
    int64_t sbt, int64_t slack, int flags)
{
	uintptr_t *word = lock != nullptr ? lock_word(lock) : nullptr;
	enum lock_kind kind = LOCK_MUTEX;
	bool timed_out;

	for (int i = 0; i < kern.td->nheld; i++)
		if (kern.td->held[i].word == word)
			kind = kern.td->held[i].kind;
	if (lock != nullptr)
		lock_release(word, kind);
	/* A step between the release and the sleep could lose a wakeup. */
	timed_out = thread_sleep(
	    channel, sbt == 0 ? SIM_NEVER : timeout_ps(sbt, flags));
	context_may_wait(WAIT_SLEEPS, "sleep");
	if (lock != nullptr && (priority & PDROP) == 0)
		lock_acquire(word, kind);
	return (timed_out ? BSD_EWOULDBLOCK : 0);
}
EXPORT(_sleep, sleep_on);

static void
delay(int microseconds)
{
	cpu_spend((uint64_t)MAX(microseconds, 0) * PS_PER_US);
}
EXPORT(DELAY, delay);

static void
sched_bind(void *image, int cpu)
{
	if (image != kern.td->image)
		kernel_panic("bad-thread", "sched_bind() of another thread");
	if (cpu < 0 || cpu >= kern.ncpus)
		kernel_panic(
		    "bad-cpu", "sched_bind() to CPU %d of %d", cpu, kern.ncpus);
	if (context_may_wait(WAIT_MIGRATES, "sched_bind") ||
	    (kern.td != kern.cpu->workload && kern.td->interrupts == 0))
		thread_bind(cpu);
}
EXPORT(sched_bind, sched_bind);

static void
sched_unbind(void *image)
{
	kern.td->is_bound = false;
}
EXPORT(sched_unbind, sched_unbind);

static int
sched_is_bound(void *image)
{
	return (kern.td->is_bound);
}
EXPORT(sched_is_bound, sched_is_bound);

static void
sched_prio(void *image, uint8_t priority)
{
	abi_set(image, kern.abi->td_priority, priority);
}
EXPORT(sched_prio, sched_prio);

static void
thread_lock(void *image)
{
	lock_acquire(
	    lock_word((void *)abi_get(image, kern.abi->td_lock)), LOCK_SPIN);
}
EXPORT(thread_lock_flags_, thread_lock);
EXPORT(_thread_lock, thread_lock);
