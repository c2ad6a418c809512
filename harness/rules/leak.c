#include "harness/rules/rules.h"

static void
on_leak(const struct event *ev)
{
	const struct allocation *block = ev->detail;

	finding_at(&rule_leak, kind_in("allocated", block->made_in).s, ev,
	    &block->trail,
	    "expected no allocation to outlive hwpmc, got %" PRIu64
	    "; the first "
	    "that %s made has %zu bytes",
	    ev->a, op_phrase(block->made_in), block->size);
}

const struct rule rule_leak = {
	.name = "leak",
	.summary = "memory or a counter(9) outlives the driver",
	.on[EV_LEAK] = on_leak,
};
