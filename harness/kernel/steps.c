/*
 * Counting a module's steps.  The count shows a loop that never waits, and
 * names the places where a race's scheduler may step in.
 */
#include "harness/kernel/kernel.h"

/* Steps that one instant allows before the code is taken to loop. */
#define STEP_BUDGET 1000000
#define STEPS_PER_CPU 30000
#define STEPS_PER_ENTRY 1000
#define STEPS_PER_ENTRY_AND_CPU 100 /* to set up its rings */

static RUN_STATE struct {
	uint64_t budget;
	uint64_t review;    /* the step at which time must have moved on */
	uint64_t review_ps; /* from this */
	uint64_t alarm;
	void (*ring)(void);
} steps;

static void
wind(void)
{
	uint64_t taken = kern_steps();

	kern.expiry = MAX(MIN(steps.review, steps.alarm), taken + 1);
	kern.countdown = (long)(kern.expiry - 1 - taken);
}

void
steps_init(void)
{
	steps.review = steps.budget = STEP_BUDGET +
	    (uint64_t)STEPS_PER_CPU * kern.ncpus +
	    (STEPS_PER_ENTRY + (uint64_t)STEPS_PER_ENTRY_AND_CPU * kern.ncpus) *
		kern.config.nsamples;
	steps.review_ps = SIM_NEVER;
	kern.expiry = 1;
	step_alarm(UINT64_MAX, nullptr);
}

/* Call `ring' once, just before the step with this number or the next. */
void
step_alarm(uint64_t number, void (*ring)(void))
{
	steps.alarm = number;
	steps.ring = ring;
	wind();
}

[[noreturn]] static void
loops(void)
{
	emit(EV_HANG, (uintptr_t)"loop", 0,
	    "runs on and on without waiting for anything");
	run_end();
}

/* An engine also calls it early, for a loop that takes no step at all. */
void
step_expired(void)
{
	bool rings = kern_steps() >= steps.alarm;

	if (kern.countdown >= 0)
		loops();
	if (kern_steps() >= steps.review) {
		if (kern.now_ps == steps.review_ps)
			loops();
		steps.review = kern_steps() + steps.budget;
		steps.review_ps = kern.now_ps;
	}
	step_alarm(rings ? UINT64_MAX : steps.alarm, steps.ring);
	if (rings)
		steps.ring();
	kern.writes_back = false;
}
