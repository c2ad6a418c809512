#include "harness/rules/rules.h"

static void
on_misuse(const struct event *ev)
{
	finding(&rule_lock, kind_in((const char *)ev->a, ev->call->op).s, ev,
	    "%s: %s", op_phrase(ev->call->op), (const char *)ev->detail);
}

static void
on_kept(const struct event *ev)
{
	const struct context *before = ev->detail, *after = before + 1;
	int had = before->mutexes + before->sx_locks;
	int has = after->mutexes + after->sx_locks;

	if (has != had)
		finding(&rule_lock, kind_in("kept", ev->call->op).s, ev,
		    "expected %s to return with %d locks held, got %d",
		    op_phrase(ev->call->op), had, has);
}

const struct rule rule_lock = {
	.name = "lock",
	.summary = "a lock is kept on return, taken twice, released unheld, "
		   "freed undestroyed, or not held where it is asserted",
	.on = { [EV_LOCK_MISUSE] = on_misuse, [EV_KEPT] = on_kept },
};
