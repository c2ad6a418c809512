/*
 * Entering a module, and what the thread holds meanwhile: critical sections,
 * epochs and its binding.  Whatever a call keeps is reported and then taken
 * from it, so that the fault does not cause others.
 */
#include "harness/kernel/kernel.h"

/* A tickless CPU may hold a call up for a second, and then another CPU may. */
#define PATIENCE_PS(ncpus) ((2 + (uint64_t)(ncpus)) * PS_PER_S)

static RUN_STATE int calls_running;

EXPORT_DATA(uintptr_t, global_epoch_preempt);

struct context
context_now(void)
{
	const struct kthread *td = kern.td;
	struct context c = {
		.critical = (int)*td->critnest,
		.spinlocks = td->spinlocks,
		.epochs = td->epochs,
		.pins = *td->pinned,
		.bound_cpu = td->is_bound ? td->cpu->id : -1,
		.priority = *td->priority,
	};

	for (int i = 0; i < td->nheld; i++) {
		c.mutexes += td->held[i].kind == LOCK_MUTEX;
		c.sx_locks += td->held[i].kind >= LOCK_SX;
	}
	return (c);
}

/* Tell the rules of a service that may wait.  False if it plainly cannot. */
bool
context_may_wait(enum wait_kind how, const char *service)
{
	const struct kthread *td = kern.td;
	struct context c;

	step();
	/* sched_bind() is called with the thread lock held. */
	if (td->interrupts == 0 && td != td->cpu->workload && td->epochs == 0 &&
	    *td->pinned == 0 && *td->critnest == (how == WAIT_MIGRATES) &&
	    (td->nheld == 0 || how != WAIT_SLEEPS))
		return (true);
	c = context_now();
	/* Nothing is wrong with sleeping under sx locks. */
	if (how == WAIT_SLEEPS && c.sx_locks == td->nheld && c.critical == 0 &&
	    c.epochs == 0 && td->interrupts == 0 && td != td->cpu->workload)
		return (false);
	emit(EV_SLEEPY, how, (uintptr_t)service, &c);
	return (false);
}

static void
critical_enter(void)
{
	step();
	++*kern.td->critnest;
}
EXPORT(critical_enter_KBI, critical_enter);

static void
critical_exit(void)
{
	if (*kern.td->critnest == 0)
		lock_misuse("critical-exit",
		    "critical_exit() outside a critical section");
	else
		--*kern.td->critnest;
	step();
}
EXPORT(critical_exit_KBI, critical_exit);

void
spinlock_enter(void)
{
	step();
	if (kern.td->spinlocks++ == 0)
		++*kern.td->critnest;
}
EXPORT(spinlock_enter, spinlock_enter);

void
spinlock_exit(void)
{
	if (kern.abi->has_inline_locks)
		locks_notice_release();
	if (kern.td->spinlocks == 0) {
		lock_misuse(
		    "spinlock-exit", "spinlock_exit() with interrupts enabled");
	} else if (--kern.td->spinlocks == 0) {
		critical_exit();
		cpu_poll();
	}
}
EXPORT(spinlock_exit, spinlock_exit);

static void
epoch_enter(void)
{
	step();
	kern.td->epochs++;
}
EXPORT(_epoch_enter_preempt, epoch_enter);

static void
epoch_exit(void)
{
	step();
	if (kern.td->epochs == 0) {
		lock_misuse("epoch-exit", "leaves an epoch that it is not in");
	} else if (--kern.td->epochs == 0) {
		kern.td->epoch_exits++;
		thread_wakeup(&kern.td->epochs);
	}
}
EXPORT(_epoch_exit_preempt, epoch_exit);

/* There is one epoch, and only actors are waited for. */
static void
epoch_wait(void)
{
	uint32_t exits;

	context_may_wait(WAIT_SLEEPS, "epoch_wait_preempt");
	for (struct kthread *td = kern.actors; td != nullptr; td = td->next)
		for (exits = td->epoch_exits; td != kern.td && td->epochs > 0 &&
		    td->epoch_exits == exits;)
			thread_sleep(&td->epochs, SIM_NEVER);
}
EXPORT(epoch_wait_preempt, epoch_wait);

static int
in_epoch(void)
{
	return (kern.td->epochs > 0);
}
EXPORT(in_epoch, in_epoch);

static void
restore(const struct context *before, int nheld)
{
	struct context both[] = { *before, context_now() };
	struct kthread *td = kern.td;

	emit(EV_KEPT, 0, 0, both);
	while (td->nheld > nheld)
		lock_release(
		    td->held[td->nheld - 1].word, td->held[td->nheld - 1].kind);
	while (td->epochs > before->epochs)
		epoch_exit();
	*td->critnest = before->critical;
	td->spinlocks = before->spinlocks;
	*td->pinned = before->pins;
	*td->priority = (uint8_t)before->priority;
	td->is_bound = false;
	if (before->bound_cpu >= 0)
		thread_bind(before->bound_cpu);
}

/* Events point at their call, so it lasts as long as the run. */
struct call *
call_new(struct call call)
{
	return (
	    memcpy(zone_alloc(ZONE_STATE, sizeof(call)), &call, sizeof(call)));
}

/* Run one of the module's functions on behalf of an actor. */
int64_t
kernel_call(
    struct call *call, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3)
{
	struct context after, before = context_now();
	struct kthread *td = kern.td;
	struct call *outer = td->call;
	int nheld = td->nheld;
	int64_t result;

	td->call = call;
	call->began_ps = kern.now_ps;
	calls_running++;
	kern.deadline_ps = kern.now_ps + PATIENCE_PS(kern.ncpus);
	emit(EV_CALL, 0, 0, nullptr);
	result = (int)engine_call(call->function, a0, a1, a2, a3);
	after = context_now();
	if (memcmp(&before, &after, sizeof(before)) != 0)
		restore(&before, nheld);
	emit(EV_RETURN, result, 0, nullptr);
	if (--calls_running == 0)
		kern.deadline_ps = SIM_NEVER;
	td->call = outer;
	sched_reconsider();
	cpu_poll();
	return (result);
}

/* The same for an interrupt or a hook, which may pin or unpin its thread. */
int64_t
kernel_upcall(struct call *call, uintptr_t function, uintptr_t a0, uintptr_t a1,
    uintptr_t a2)
{
	struct kthread *td = kern.td;
	int epochs = td->epochs, nheld = td->nheld, spinlocks = td->spinlocks;
	uint32_t critical = *td->critnest;
	struct call *outer = td->call;
	struct context before;
	int64_t result;

	td->call = call;
	sim_set_ring(&kern.cpu->sim, 0);
	result = engine_call(function, a0, a1, a2, 0);
	if (*td->critnest != critical || td->spinlocks != spinlocks ||
	    td->epochs != epochs || td->nheld != nheld) {
		before = context_now();
		before.critical = (int)critical;
		before.spinlocks = spinlocks;
		before.epochs = epochs;
		for (int i = nheld; i < td->nheld; i++) {
			before.mutexes -= td->held[i].kind == LOCK_MUTEX;
			before.sx_locks -= td->held[i].kind >= LOCK_SX;
		}
		restore(&before, nheld);
	}
	td->call = outer;
	return (result);
}
