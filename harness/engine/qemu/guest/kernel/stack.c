/* Threads' stacks, and what hwpmc must know to walk them. */
#include "harness/engine/qemu/guest/kernel/standin.h"

#define STACK_PAGES 8
#define SAVED_REGISTERS 6

extern const char user_program[], user_program_end[];

uintptr_t user_text;

/* Pairs of low and high: a stack is in a zone, and code at the top. */
static uint64_t kva_layout[8][2] = { [0 ... 7] = { ZONE_BASE(0), UINT64_MAX } };
EXPORT(kva_layout, kva_layout);
EXPORT(start_exceptions, kva_layout);
EXPORT(end_exceptions, kva_layout);

void
frames_init(void)
{
	size_t size = (size_t)(user_program_end - user_program);

	user_text = (uintptr_t)memcpy(
	    zone_alloc(ZONE_USER, size + sizeof(uint64_t)), user_program, size);
}

/* A trap cannot be taken on a page that is not there yet, so all are touched.
 */
void
frames_build(struct kthread *td)
{
	uintptr_t low = (uintptr_t)zone_alloc(
	    ZONE_SCRATCH, (STACK_PAGES + 2) * PAGE);

	low = (low / PAGE + 2) * PAGE;
	for (uintptr_t page = 0; page < STACK_PAGES; page++)
		*(volatile char *)(low + page * PAGE) = 0;
	td->fiber.stack = (struct range){ low, STACK_PAGES * PAGE };
	abi_set(td->image, ABI->td_kstack, low);
	abi_set(td->image, ABI->td_kstack_pages, STACK_PAGES);
	td->user_frame = zone_alloc(ZONE_STATE, ABI->trapframe.size);
	abi_set(td->image, ABI->td_frame, (uintptr_t)td->user_frame);
	frames_enter_syscall(td);
}

void
frames_enter_syscall(struct kthread *td)
{
	abi_set(td->user_frame, ABI->tf_cs, USER_CODE);
	abi_set(td->user_frame, ABI->tf_rip, user_text);
}

void
fiber_create(struct fiber *f, void (*main)(void))
{
	uintptr_t *top = (uintptr_t *)(f->stack.start + f->stack.size);

	top[-2] = (uintptr_t)main;
	f->context = &top[-2 - SAVED_REGISTERS];
}

void
fiber_switch(struct fiber *from, struct fiber *to)
{
	void *unused;

	stack_switch(from != nullptr ? &from->context : &unused, to->context);
}
