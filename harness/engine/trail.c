/* Where in the module a thread is, found by following its frame pointers. */
#include "harness/engine/internal.h"

/* While set, native trails start from here and not from the caller. */
static RUN_STATE struct stack_frame viewpoint;

/* The module's innermost frames; the first of ours beyond them ends it. */
static void
walk(const struct stack_frame *first, struct trail *trail)
{
	struct range code = kern.subject->module->code;
	const struct stack_frame *f, *next;
	int n = 0;

	*trail = (struct trail){};
	for (f = first; n < TRAIL_DEPTH; f = next) {
		if (range_has(code, f->return_pc))
			trail->pc[n++] = (uint32_t)f->return_pc;
		else if (n > 0)
			break;
		next = f->caller;
		if (next == nullptr ||
		    !range_has(kern.td->fiber.stack, (uintptr_t)(next + 1)) ||
		    (uintptr_t)next % sizeof(uintptr_t) != 0 ||
		    (f != first && next <= f))
			break;
	}
}

void
engine_trail(struct trail *trail)
{
	struct stack_frame first = viewpoint;

	if (engine_kind == ENGINE_UNICORN)
		first = unicorn_frame();
	else if (first.caller == nullptr && first.return_pc == 0)
		first = *(const struct stack_frame *)__builtin_frame_address(0);
	walk(&first, trail);
}

void
engine_view(const struct fiber *f)
{
	viewpoint = (struct stack_frame){ f->frame, 0 };
}

void
trail_view_signal(const greg_t *regs)
{
	struct range code = kern.subject->module->code;
	const uintptr_t *sp = (const uintptr_t *)regs[REG_RSP];

	viewpoint = (struct stack_frame){ (void *)regs[REG_RBP],
		regs[REG_RIP] + 1 };
	/* A wild call, or a service with no frame yet, has its caller on top.
	 */
	if (!range_has(code, regs[REG_RIP]) &&
	    range_has(kern.td->fiber.stack, (uintptr_t)sp) &&
	    range_has(code, *sp))
		viewpoint.return_pc = *sp;
}
