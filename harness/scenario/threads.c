/* Playing a race's threads, while the director waits for them. */
#include "harness/scenario/play.h"

#define FRAMES 4

static RUN_STATE struct {
	const struct plan *plan;
	const struct race *race;
	int consumers; /* calls of start and stop in progress */
	bool is_unloading;
} state;

/*
 * A consumer's module depends on hwpmc, so it has finished its calls before
 * hwpmc can be unloaded.  Nothing holds a shutdown back.
 */
static void
end_module(const struct step *s)
{
	state.is_unloading |= s->choice == MODULE_UNLOAD;
	while (s->choice == MODULE_UNLOAD && state.consumers > 0)
		thread_sleep(&state.consumers, SIM_NEVER);
	if (module_is_up())
		play_end_module(
		    s->choice == MODULE_UNLOAD ? OP_UNLOAD : OP_SHUTDOWN);
}

static void
consume(const struct step *s)
{
	if (state.is_unloading)
		return;
	state.consumers++;
	play_step(s);
	if (--state.consumers == 0)
		thread_wakeup(&state.consumers);
}

static void
thread_main(void *arg)
{
	const struct race *race = state.race;
	const struct step *s;

	for (int i = 0; i < race->nmoves; i++) {
		if (race->moves[i].thread != (uintptr_t)arg)
			continue;
		s = PALETTE(state.plan, race->moves[i].step);
		if (s->verb <= DO_STOP)
			consume(s);
		else if (s->verb == DO_MODULE)
			end_module(s);
		else if (module_is_up() ||
		    (s->verb != DO_PMCSTAT && s->verb != DO_PMCCONTROL))
			play_step(s);
	}
}

/* The schedule ends with them, so that nothing disturbs the audits. */
void
threads_play(const struct plan *plan, const struct race *race)
{
	struct kthread *threads[MAX_THREADS];

	state.plan = plan;
	state.race = race;
	for (uintptr_t i = 0; i < race->nthreads; i++) {
		threads[i] = thread_create(kern.proc0,
		    &kern.cpus[race->cpus[i]], FRAMES, thread_main, (void *)i);
		thread_start(threads[i]);
	}
	for (int i = 0; i < race->nthreads; i++)
		while (threads[i]->state != THREAD_DONE)
			thread_sleep(threads[i], SIM_NEVER);
	step_alarm(UINT64_MAX, nullptr);
	emit(EV_JOIN, 0, 0, nullptr);
}
