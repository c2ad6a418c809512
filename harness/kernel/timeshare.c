/*
 * Programs' threads take turns with the CPUs' own workloads, from one queue, so
 * they also migrate.  Whichever has its turn is that CPU's `workload', and
 * gives way to actors.  A new thread is switched in like any other; FreeBSD
 * does not tell hwpmc of a thread's first turn.
 */
#include "harness/kernel/process.h"

struct seat {
	struct task *task;
	struct task own;
	uint64_t until_ps;
};

RUN_STATE bool is_timesharing;
static RUN_STATE struct seat *seats; /* by CPU */
static RUN_STATE struct task *queue;
static RUN_STATE uint64_t slice_ps;

static void
begin(void)
{
	struct kcpu *c = kern.cpus;

	seats = zone_alloc(ZONE_STATE, kern.ncpus * sizeof(*seats));
	for (struct seat *s = seats; s < seats + kern.ncpus; s++, c++) {
		s->own = (struct task){ c->workload, .work = c->workload->arg };
		s->task = &s->own;
	}
	is_timesharing = true;
}

/* NULL for an actor. */
struct task *
task_current(void)
{
	if (!is_timesharing || kern.td != kern.cpu->workload)
		return (nullptr);
	return (seats[kern.cpu->id].task);
}

/* The scheduler's hooks run under the thread lock, and nothing is polled. */
static void
tell(struct task *t, int what, enum switch_phase begins)
{
	struct kthread *td = t->td;

	emit(EV_SWITCH, begins, td->tid, t->process);
	if (hwpmc_follows(td->proc)) {
		*td->critnest += td->spinlocks++ == 0;
		hwpmc_notify(OP_SWITCH, td, what, nullptr);
		*td->critnest -= --td->spinlocks == 0;
	}
	emit(EV_SWITCH, begins + 1, td->tid, t->process);
}

static struct task *
task_to_switch(bool in)
{
	struct task *t = task_current();

	if (t == nullptr || t->is_switched_in == in || t->td->interrupts > 0 ||
	    t->td->call->op == OP_SWITCH)
		return (nullptr);
	t->is_switched_in = in;
	return (t);
}

/* These two do nothing for an actor, or if it has been done. */
void
task_switch_out(void)
{
	struct task *t = task_to_switch(false);

	if (t != nullptr)
		tell(t, PMC_FN_CSW_OUT, SWITCH_OUT_BEGINS);
}

void
task_switch_in(void)
{
	struct task *t = task_to_switch(true);

	if (t == nullptr)
		return;
	workload_set_mix(kern.cpu, t->work);
	tell(t, PMC_FN_CSW_IN, SWITCH_IN_BEGINS);
}

static void
task_main(void *workload)
{
	task_switch_in();
	workload_main(workload);
}

struct task *
task_create(struct process *p, const struct workload *w)
{
	struct task *t = zone_alloc(ZONE_STATE, sizeof(*t));

	if (!is_timesharing)
		begin();
	*t = (struct task){ thread_create(p->proc, kern.cpu, w->frames,
				task_main, (void *)w),
		p, .work = w };
	process_link_thread(p, t);
	return (t);
}

static void
enqueue(struct task *t)
{
	struct task **last = &queue;

	while (*last != nullptr)
		last = &(*last)->next;
	t->next = nullptr;
	*last = t;
}

void
task_start(struct task *t)
{
	slice_ps = t->work->slice_ps;
	enqueue(t);
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++)
		sched_poke(c);
}

/* The first that may run here.  A CPU's own workload never leaves it. */
static struct task *
dequeue(const struct seat *s)
{
	struct task **link = &queue, *t;

	while ((t = *link) != nullptr && t->process == nullptr && t != &s->own)
		link = &t->next;
	if (t != nullptr)
		*link = t->next;
	return (t);
}

/* Turns differ by up to a half, so that switches drift against overflows. */
static void
begin_turn(struct seat *s, struct task *t)
{
	uint64_t ps = t->process != nullptr ? t->work->slice_ps : slice_ps;
	uint32_t hash = (t->td->tid + ++t->turns * 61) * 2654435761U;

	s->task = t;
	s->until_ps = kern.now_ps + ps - ps / 4 + ps / 512 * (hash >> 24);
}

static void
hand_over(struct seat *s, struct task *t)
{
	begin_turn(s, t);
	t->td->cpu = kern.cpu;
	abi_set(t->td->image, kern.abi->td_oncpu, kern.cpu->id);
	kern.cpu->workload = t->td;
	sched_switch();
}

static void
end_turn(struct seat *s)
{
	struct task *next = dequeue(s);

	if (next == nullptr) {
		begin_turn(s, s->task);
		return;
	}
	task_switch_out();
	enqueue(s->task);
	hand_over(s, next);
}

static void
finish_errand(struct task *t)
{
	t->errand = nullptr;
	thread_wakeup(t);
}

static void
run_errand(struct task *t)
{
	bool in_user_mode = t->td->in_user_mode;

	t->td->in_user_mode = false;
	sim_set_ring(&kern.cpu->sim, 0);
	t->errand(t->arg);
	t->td->in_user_mode = in_user_mode;
	finish_errand(t);
}

/* A workload calls this between events.  Returns when it must call again. */
uint64_t
timeshare(void)
{
	struct task *t = task_current();

	task_switch_in();
	for (;;) {
		if (t->errand != nullptr) {
			run_errand(t);
		} else if (kern.now_ps >= seats[kern.cpu->id].until_ps) {
			end_turn(&seats[kern.cpu->id]);
		} else {
			return (seats[kern.cpu->id].until_ps);
		}
	}
}

/* Have a thread call this at its next turn, and wait until it has. */
void
task_do(struct task *t, void (*errand)(void *), void *arg)
{
	t->errand = errand;
	t->arg = arg;
	sched_poke(t->td->cpu);
	while (t->errand != nullptr)
		thread_sleep(t, SIM_NEVER);
}

/* From an errand, once switched out. */
void
task_exit(void)
{
	struct seat *s = &seats[kern.cpu->id];

	finish_errand(s->task);
	hand_over(s, dequeue(s));
	g_assert_not_reached();
}
