#include "harness/rules/rules.h"

static void
on_panic(const struct event *ev)
{
	finding(&rule_panic, kind_in((const char *)ev->a, ev->call->op).s, ev,
	    "panic in %s: %s", op_phrase(ev->call->op),
	    (const char *)ev->detail);
}

const struct rule rule_panic = {
	.name = "panic",
	.summary = "a kernel assertion fails, or the code faults",
	.on[EV_PANIC] = on_panic,
};
