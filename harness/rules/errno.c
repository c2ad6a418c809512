#include "harness/rules/rules.h"

/* A call may recover from an injected failure; the other rules then judge it.
 */
static void
on_return(const struct event *ev)
{
	const struct call *call = ev->call;
	int got = (int)ev->a;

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
	.on[EV_RETURN] = on_return,
};
