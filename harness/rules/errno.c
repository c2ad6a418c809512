#include "harness/rules/ledger.h"

#define BSD_EBUSY 16

static RUN_STATE bool has_userland; /* which may be what keeps the PMU busy */

static void
on_activity(const struct event *ev)
{
	has_userland = ev->kind != EV_AUDIT &&
	    (has_userland || ev->call->op == OP_SYSCALL);
}

/* In whichever order starts come, one at a time has the sampler. */
static void
check_rivals(const struct event *ev)
{
	const struct session *s = session_of(ev->call);

	if (ev->a == 0 && session_has_twin(s))
		finding(&rule_errno, "two-sessions", ev,
		    "expected EBUSY from one of two starts with no stop "
		    "between "
		    "them, and both succeeded");
	else if (ev->a == BSD_EBUSY && !s->had_rival && !has_userland &&
	    !ev->call->was_sabotaged)
		finding(&rule_errno, "busy-alone", ev,
		    "expected no EBUSY from pmc_sample_start() with no other "
		    "session, and got it");
}

/* A call may recover from an injected failure; the other rules then judge it.
 */
static void
on_return(const struct event *ev)
{
	const struct call *call = ev->call;
	int got = (int)ev->a;

	if (facts.is_racing && call->op == OP_START)
		check_rivals(ev);
	/* Userland has no contract with a thread that it races. */
	if (facts.is_racing && call->op == OP_SYSCALL && call->expect == 0)
		return;
	if (call->expect == EXPECT_ANYTHING ||
	    (call->was_sabotaged && got >= 0) ||
	    (call->expect == EXPECT_ERROR ? got > 0 : got == call->expect))
		return;
	finding(&rule_errno, kind_in(errno_name(got).s, call->op).s, ev,
	    "expected %s from %s, got %s",
	    call->expect == EXPECT_ERROR ? "an error" :
					   errno_name(call->expect).s,
	    op_phrase(call->op), errno_name(got).s);
}

const struct rule rule_errno = {
	.name = "errno",
	.summary = "a call's result is not the one that its contract gives",
	.on = { [EV_CALL] = on_activity,
	    [EV_AUDIT] = on_activity,
	    [EV_RETURN] = on_return },
};
