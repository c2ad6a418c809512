/* Which plans a guest can play.  Its code takes time, as native code does not.
 */
#include "harness/engine/qemu/qemu.h"
#include "harness/util/file.h"

/* A sample's whole cost, with room to spare.  All CPUs share QEMU's clock. */
#define SAMPLE_COST_PS ((15 * PS_PER_US) << ICOUNT_SHIFT)

#define MAX_TICKS 2000000 /* over all CPUs */
#define MAX_POINTS 4000000
#define MAX_RING_BYTES (128 * MIB)

static bool
is_too_fast(const struct plan *plan, uint64_t reload)
{
	return (MAX(reload, plan->kernel.mincount) <
	    plan->cpus * SAMPLE_COST_PS * plan->machine.tsc_khz / PS_PER_MS);
}

static const char *
step_objection_in(
    const struct guest *g, const struct plan *plan, const struct step *s)
{
	static const char too_fast[] =
	    "a guest cannot take samples as fast as it asks";

	switch (s->verb) {
	case DO_START:
		if (g->probe != nullptr && s->fail != FAIL_NOTHING)
			return ("failures are not injected into FreeBSD");
		return ((s->expect == 0 || s->expect == EXPECT_ANYTHING) &&
			    is_too_fast(plan, s->value) ?
			too_fast :
			nullptr);
	case DO_PMCSTAT:
		if (g->subject->abi.version < PMC_VERSION &&
		    plan->machine.vendor != SIM_INTEL)
			return ("a guest lacks FreeBSD 12's names for AMD's "
				"events");
		return (
		    s->choice == PMCSTAT_SAMPLE && is_too_fast(plan, s->value) ?
			too_fast :
			nullptr);
	case DO_BIND:
		return (g->probe != nullptr ?
			"a thread's binding is not followed in FreeBSD" :
			nullptr);
	case DO_STOP:
	case DO_WAIT:
	case DO_MODULE:
	case DO_PMCCONTROL:
	case DO_APERF:
	case DO_MPERF:
	case DO_NMI:
	case DO_PROCESS:
	case DO_MHZ:
	case DO_BUSY:
		return (nullptr);
	default:
		return ("a guest plays no libpmc calls or programs");
	}
}

uint64_t
plan_waits_ps(const struct plan *plan)
{
	uint64_t total_ps = 0;

	for (unsigned i = 0; i < plan->steps->len; i++)
		if (STEP(plan, i)->verb == DO_WAIT)
			total_ps += STEP(plan, i)->value;
	return (total_ps);
}

static const char *
size_objection(const struct plan *plan)
{
	const struct kernel_config *k = &plan->kernel;

	if (plan->cpus > GUEST_MAX_CPUS)
		return (
		    "a guest has " G_STRINGIFY(GUEST_MAX_CPUS) " CPUs at most");
	if (PS_PER_S / k->hz < plan->cpus * SAMPLE_COST_PS)
		return ("a guest cannot tick as fast as it asks");
	if (plan_waits_ps(plan) / (PS_PER_S / k->hz) * plan->cpus > MAX_TICKS)
		return ("it lasts too long to play every tick");
	if (plan->trace->points > MAX_POINTS ||
	    (size_t)plan->cpus * k->nsamples * k->callchaindepth *
		    sizeof(uint64_t) >
		MAX_RING_BYTES)
		return ("its trace or rings are too large for a guest");
	return (nullptr);
}

const char *
guest_objection(const struct guest *g, const struct plan *plan)
{
	const char *why = size_objection(plan);

	if (plan->race != nullptr)
		return ("a guest cannot follow a schedule of threads");
	for (unsigned i = 0; why == nullptr && i < plan->steps->len; i++)
		why = step_objection_in(g, plan, STEP(plan, i));
	return (why);
}
