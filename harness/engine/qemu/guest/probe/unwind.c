/* Following frame pointers. */
#include "harness/engine/qemu/guest/probe/probe.h"

#define LARGEST_FRAME 8192

struct range trap_handlers;

/* Returns false at the end of the stack. */
static inline bool
go_up(const struct stack_frame **f, uintptr_t *pc)
{
	const struct stack_frame *next;
	const void *trapframe;

	if (*f == nullptr)
		return (false);
	*pc = (*f)->return_pc;
	next = (*f)->caller;
	if (range_has(trap_handlers, *pc)) {
		trapframe = *f + 1;
		*pc = abi_get(trapframe, ABI->tf_rip) + 1;
	}
	*f = next > *f && (uintptr_t)next - (uintptr_t)*f < LARGEST_FRAME ?
	    next :
	    nullptr;
	return (true);
}

void
unwind(struct backtrace *b)
{
	const struct stack_frame *f = __builtin_frame_address(0);

	*b = (struct backtrace){};
	for (int n = 0; n < BACKTRACE_DEPTH && go_up(&f, &b->pc[n]);)
		n++;
}

/* The low halves of the guest's addresses, which the host translates. */
void
engine_trail(struct trail *trail)
{
	struct range code = handover->play.subject->module->code;
	const struct stack_frame *f = __builtin_frame_address(0);
	uintptr_t pc;

	*trail = (struct trail){};
	for (int n = 0; n < TRAIL_DEPTH && go_up(&f, &pc);) {
		if (range_has(code, pc))
			trail->pc[n++] = (uint32_t)pc;
		else if (n > 0)
			break;
	}
}
