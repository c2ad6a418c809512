/*
 * Simulated time.  Each CPU waits for its next event; the earliest runs, and
 * the lowest-numbered of equals.  Its code runs until it waits again.  In a
 * guest, QEMU's time takes the place of this file.
 */
#include "harness/kernel/kernel.h"

/* A tournament: leaf `leaves + id' is a CPU, and node 1 the earliest of all. */
struct entry {
	uint64_t wake_ps;
	struct kcpu *cpu;
};
static RUN_STATE struct entry *queue;
static RUN_STATE size_t leaves;

static void
enqueue(struct kcpu *c, uint64_t wake_ps)
{
	struct entry *q = queue;
	size_t i = leaves + c->id;

	/* The left of two siblings wins a tie. */
	for (q[i] = (struct entry){ wake_ps, c }; i > 1; i /= 2)
		q[i / 2] =
		    q[(i & ~1UL) + (q[i | 1].wake_ps < q[i & ~1UL].wake_ps)];
}

void
queue_init(void)
{
	for (leaves = 1; leaves < (size_t)kern.ncpus;)
		leaves *= 2;
	queue = zone_alloc(ZONE_STATE, 2 * leaves * sizeof(*queue));
	for (size_t i = 0; i < 2 * leaves; i++)
		queue[i] = (struct entry){ SIM_NEVER, kern.cpus };
	for (int id = 0; id < kern.ncpus; id++)
		sched_poke(&kern.cpus[id]);
}

/* Have a CPU look again at what it should be doing. */
void
sched_poke(struct kcpu *c)
{
	enqueue(c, kern.now_ps);
}

/* Before looking at or changing a CPU's model from elsewhere. */
void
cpu_sync(struct kcpu *c)
{
	sim_advance(&c->sim, kern.now_ps);
	sched_poke(c);
}

/* Who waits with a lock held is more likely the cause than who waits for it. */
static int
blame(const struct kthread *td)
{
	if (td->state == THREAD_DONE || td->call->op == OP_NONE)
		return (0);
	return (td->call->op == OP_LOG ? 1 : 2 + (td->nheld > 0));
}

/* Give the report the stuck thread's point of view. */
[[noreturn]] static void
stuck(void)
{
	struct kthread *td = kern.actors;

	for (struct kthread *other = td->next; other != nullptr;
	    other = other->next)
		if (blame(other) > blame(td))
			td = other;
	kern.td = td;
	kern.cpu = td->cpu;
	engine_view(&td->fiber);
	emit(EV_HANG, (uintptr_t)"stuck", 0, "never returns");
	run_end();
}

static void
run_earliest(struct kthread *from)
{
	struct entry next = queue[1];

	if (next.wake_ps >= kern.deadline_ps)
		stuck();
	if (next.wake_ps > kern.now_ps)
		sched_set_time(next.wake_ps);
	sim_advance(&next.cpu->sim, kern.now_ps);
	sched_resume(from, next.cpu);
}

/* Returns when the run ends. */
void
sched_begin(void)
{
	run_earliest(nullptr);
}

/* Tell the model what the CPU will be doing while time passes. */
static void
set_activity(struct kcpu *c, const struct kthread *td)
{
	bool is_working = td == c->workload && td->call->op == OP_NONE;
	enum sim_activity activity = SIM_RUNNING;

	if (is_working)
		activity = kern.is_parked ? SIM_HALTED : SIM_SCRIPTED;
	if (activity != c->sim.activity)
		sim_set_activity(&c->sim, activity);
	sim_set_ring(&c->sim, is_working && td->in_user_mode ? 3 : 0);
}

/* Let time pass until this CPU's next event, or until_ps, and handle it. */
void
cpu_step(uint64_t until_ps)
{
	struct kcpu *c = kern.cpu;

	if (cpu_has_work(c))
		until_ps = kern.now_ps;
	set_activity(c, kern.td);
	until_ps = sim_min(sim_min(until_ps, c->timer_ps),
	    sim_min(sim_next_event_ps(&c->sim), cpu_next_tick_ps(c)));
	enqueue(c, until_ps);
	run_earliest(kern.td);
	cpu_poll();
}

/* Keep the CPU busy for so long, taking no interrupt. */
void
cpu_stall(uint64_t ps)
{
	uint64_t until_ps = kern.now_ps + ps;

	set_activity(kern.cpu, kern.td);
	while (kern.now_ps < until_ps) {
		enqueue(kern.cpu, until_ps);
		run_earliest(kern.td);
	}
}

/* When another CPU will next run. */
uint64_t
cpu_wake_ps(const struct kcpu *c)
{
	return (queue[leaves + c->id].wake_ps);
}
