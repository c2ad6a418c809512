/* Fibers, on Boost.Context's fcontext, whose two functions have C linkage. */
#include <sys/mman.h>

#include "harness/kernel/kernel.h"

#define STACK_SIZE ((size_t)128 * 1024)
#define GUARD_SIZE ((size_t)16 * 1024)
#define PAGE ((uintptr_t)4096)

/* Stacks start at differing offsets, or their tops would share cache sets. */
#define STAGGER 320
#define STAGGERS 12

struct transfer {
	void *context;
	void *data;
};

struct transfer fiber_jump(void *to, void *data); /* see thunk.S */
void *make_fcontext(void *top, size_t size, void (*entry)(struct transfer));

static struct fiber worker;

/* Whoever jumped here passed itself, and learns here where to resume. */
static void
arrive(struct transfer from)
{
	((struct fiber *)from.data)->context = from.context;
}

static void
fiber_main(struct transfer from)
{
	arrive(from);
	kern.td->fiber.main();
	g_assert_not_reached();
}

void
fiber_create(struct fiber *f, void (*main)(void))
{
	static uintptr_t guarded;
	uintptr_t low;

	low = (uintptr_t)zone_alloc(
	    ZONE_SCRATCH, PAGE + GUARD_SIZE + STACK_SIZE);
	low = (low + PAGE - 1) / PAGE * PAGE;
	if (low > guarded && mprotect((void *)low, GUARD_SIZE, PROT_NONE) != 0)
		run_cannot("cannot guard a thread's stack");
	guarded = MAX(guarded, low);
	f->main = main;
	f->stack = (struct range){ low + GUARD_SIZE,
		STACK_SIZE - low / PAGE % STAGGERS * STAGGER };
	f->context = make_fcontext((void *)(f->stack.start + f->stack.size),
	    f->stack.size, fiber_main);
}

void
fiber_switch(struct fiber *from, struct fiber *to)
{
	from = from != nullptr ? from : &worker;
	from->frame = __builtin_frame_address(0);
	arrive(fiber_jump((to != nullptr ? to : &worker)->context, from));
}
