#include "harness/rules/ledger.h"

static void
on_delivered(const struct event *ev)
{
	const struct delivery *got = ev->detail;
	const struct session *s = got->debt != nullptr ? got->debt->session :
							 got->session;

	if (ev->call->op == OP_NMI)
		finding(&rule_callback, "in-nmi", ev,
		    "expected the callback from hardclock, got it in the NMI "
		    "handler, where not even a spin lock is safe");
	if (s == nullptr || got->session != s)
		finding(&rule_callback, "argument", ev,
		    "expected the argument given to the running session's "
		    "start, "
		    "got %#" PRIxPTR,
		    got->sample->arg);
	else if (got->sample->callback != s->start->number % 2)
		finding(&rule_callback, "function", ev,
		    "expected the running session's callback, got that of "
		    "another start");
	else if (s->state == SESSION_ENDED)
		finding(&rule_callback, "after-stop", ev,
		    "expected no callback after %s returned, and got one",
		    s->ender != nullptr ? op_phrase(s->ender->op) :
					  "a failed start");
}

const struct rule rule_callback = {
	.name = "callback",
	.summary = "the callback gets the wrong argument, or runs in an NMI or "
		   "after its session has ended",
	.on[EV_DELIVERED] = on_delivered,
};
