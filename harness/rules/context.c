#include "harness/rules/rules.h"

/* Why the thread may not wait in this way, or NULL if it may. */
static const char *
obstacle(enum op op, enum wait_kind how, const struct context *c)
{
	int thread_lock = how == WAIT_MIGRATES;

	if (op == OP_NMI || op == OP_HARDCLOCK)
		return ("in an interrupt handler");
	if (c->spinlocks > thread_lock)
		return ("with interrupts disabled");
	if (c->critical > thread_lock)
		return ("in a critical section");
	if (how == WAIT_MIGRATES && c->spinlocks == 0)
		return ("without the thread lock");
	if (how == WAIT_MIGRATES && c->pins > 0)
		return ("while pinned");
	if (how != WAIT_BLOCKS && c->epochs > 0)
		return ("in an epoch section");
	if (how != WAIT_BLOCKS && c->mutexes > 0)
		return ("with a mutex held");
	return (nullptr);
}

static void
on_sleepy(const struct event *ev)
{
	static const char *const kinds[] = { [WAIT_BLOCKS] = "blocks",
		[WAIT_SLEEPS] = "sleeps",
		[WAIT_MIGRATES] = "migrates" };
	const char *why = obstacle(ev->call->op, ev->a, ev->detail);

	if (why != nullptr)
		finding(&rule_context, kind_in(kinds[ev->a], ev->call->op).s,
		    ev, "%s uses %s, which %s, %s", op_phrase(ev->call->op),
		    (const char *)ev->b,
		    ev->a == WAIT_BLOCKS     ? "may block" :
			ev->a == WAIT_SLEEPS ? "may sleep" :
					       "switches threads",
		    why);
}

static void
compare(const struct event *ev, const char *kind, const char *what, int want,
    int got)
{
	if (got != want)
		finding(&rule_context, kind_in(kind, ev->call->op).s, ev,
		    "expected %s to return with %s %d, got %d",
		    op_phrase(ev->call->op), what, want, got);
}

static void
on_kept(const struct event *ev)
{
	const struct context *before = ev->detail, *after = before + 1;

	compare(ev, "critical", "a critical nesting of", before->critical,
	    after->critical);
	compare(
	    ev, "epoch", "an epoch nesting of", before->epochs, after->epochs);
	compare(ev, "pinned", "a pin count of", before->pins, after->pins);
	compare(ev, "binding", "the thread's binding (-1 is none) at CPU",
	    before->bound_cpu, after->bound_cpu);
	if (before->bound_cpu == after->bound_cpu)
		compare(ev, "priority", "the thread's priority at",
		    before->priority, after->priority);
}

const struct rule rule_context = {
	.name = "context",
	.summary = "code sleeps or blocks where it may not, or returns with a "
		   "critical section, epoch, binding or priority changed",
	.on = { [EV_SLEEPY] = on_sleepy, [EV_KEPT] = on_kept },
};
