#include "harness/engine/engine.h"
#include "harness/rules/rules.h"

/* The access; and, in case that is not the patch's, where the block is from. */
static struct trail
trail_of(const struct allocation *block)
{
	struct trail t;
	int n = 0;

	engine_trail(&t);
	while (n < TRAIL_DEPTH / 2 && t.pc[n] != 0)
		n++;
	memcpy(&t.pc[n], block->trail.pc, (TRAIL_DEPTH - n) * sizeof(t.pc[0]));
	return (t);
}

static void
on_bad_access(const struct event *ev)
{
	const struct allocation *block = ev->detail;
	struct trail trail = trail_of(block);

	finding_at(&rule_memory,
	    kind_in(block->is_free ? "use-after-free" : "overrun", ev->call->op)
		.s,
	    ev, &trail,
	    "%s: %s %s %" PRIu64 " bytes at offset %" PRIu64 " of a %sblock of "
	    "%zu, allocated by %s",
	    block->is_free ? "use after free" : "overrun",
	    op_phrase(ev->call->op), (ev->b & 1) != 0 ? "writes" : "reads",
	    ev->b >> 1, ev->a - block->start, block->is_free ? "freed " : "",
	    block->size, op_phrase(block->made_in));
}

static void
on_bad_free(const struct event *ev)
{
	const struct allocation *block = ev->detail;

	if (block != nullptr && block->start == ev->a)
		finding(&rule_memory, kind_in("double-free", ev->call->op).s,
		    ev, "%s frees a block of %zu bytes that is free already",
		    op_phrase(ev->call->op), block->size);
	else
		finding(&rule_memory, kind_in("bad-free", ev->call->op).s, ev,
		    "%s frees %#" PRIx64 ", which malloc() did not return",
		    op_phrase(ev->call->op), ev->a);
}

const struct rule rule_memory = {
	.name = "memory",
	.summary =
	    "allocated memory is overrun, used after it is freed, or freed "
	    "twice",
	.on = { [EV_BAD_ACCESS] = on_bad_access, [EV_BAD_FREE] = on_bad_free },
};
