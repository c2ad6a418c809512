/*
 * The Unicorn engine: a module's instructions are emulated, each as one step,
 * and the services that it calls run on the host as they do natively.
 *
 * A fiber lends the lower half of its stack to the module.  The registers of a
 * call in progress lie in the upper half, so that any thread or interrupt can
 * use the one emulator whenever it has stopped.
 */
#include "harness/engine/census.h"
#include "harness/engine/unicorn/emulator.h"

#define INITIAL_FLAGS 0x202
#define STACK_ALIGNMENT 16

/* Of the upper half, for Unicorn's translator and the deepest service. */
#define HOST_RESERVE ((size_t)24 * 1024)

/* One call of a module's function. */
struct activation {
	struct registers regs;
	struct activation *outer;
	const struct call *call;
	uintptr_t place; /* just past the instruction that it is at */
	uint64_t instructions;
};

/* No service takes more than this; one that takes fewer ignores the rest. */
struct stacked_arguments {
	uint64_t words[16];
};

typedef __uint128_t service_fn(uint64_t, ...);

/* Its address is what a call returns to. */
static void
returned(void)
{
	g_assert_not_reached();
}

static void
serve_call(struct activation *a)
{
	struct site_registers *r = &a->regs.r;
	const uint64_t *top = (const uint64_t *)a->regs.rsp;
	__uint128_t result;

	if (range_has(kern.subject->module->code, *top))
		a->place = *top;
	result = ((service_fn *)r->pc)(r->rdi, r->rsi, r->rdx, r->rcx, r->r8,
	    r->r9, *(const struct stacked_arguments *)(top + 1));
	r->rax = (uint64_t)result;
	r->rdx = (uint64_t)(result >> 64);
	r->pc = *top;
	a->regs.rsp += sizeof(*top);
}

static void
exchange_rax(struct registers *regs, unsigned number)
{
	struct site_registers *r = &regs->r;
	uint64_t *const numbered[] = { &r->rax, &r->rcx, &r->rdx, &r->rbx,
		&regs->rsp, &r->rbp, &r->rsi, &r->rdi, &r->r8, &r->r9, &r->r10,
		&r->r11, &regs->r12, &regs->r13, &regs->r14, &regs->r15 };
	uint64_t rax = r->rax;

	r->rax = *numbered[number];
	*numbered[number] = rax;
}

static void
serve_site(struct activation *a)
{
	struct site_registers *r = &a->regs.r;
	const struct instruction *in = instruction_at(
	    kern.subject->code, r->pc);

	census_instruction(r->pc);
	a->instructions++;
	a->place = r->pc += in->length;
	if (in->site == SITE_UNMODELLED)
		fault_report(FAULT_UNMODELLED, in->address);
	exchange_rax(&a->regs, in->operand);
	machine_site(in->site, r);
	exchange_rax(&a->regs, in->operand);
}

/* The instruction takes its step now, and so must not pay again as it runs. */
static void
expire(struct activation *a)
{
	a->place = a->regs.r.pc + 1;
	step();
	kern.countdown++;
}

/* What Unicorn lacks is no fault of the subject's. */
[[noreturn]] static void
fail(const struct stop *stop)
{
	const struct instruction *in = instruction_at(
	    kern.subject->code, stop->last_pc);

	if (stop->fault == FAULT_INSTRUCTION && in != nullptr && !in->is_trap)
		run_cannot("the subject uses an instruction that Unicorn "
			   "lacks; try the native engine");
	fault_report(stop->fault, stop->address);
}

static void
resume(struct activation *a)
{
	long before = kern.countdown;
	struct stop stop;

	a->regs.gs_base = (uintptr_t)kern.cpu->pcpu;
	stop = emulator_run(&a->regs);
	a->instructions += before - kern.countdown;
	a->place = stop.last_pc + 1;
	switch (stop.reason) {
	case STOP_OUTSIDE:
		break;
	case STOP_SITE:
		serve_site(a);
		break;
	case STOP_COUNTDOWN:
		expire(a);
		break;
	case STOP_ACCESS:
		heap_check((void *)stop.address, stop.size, stop.is_write);
		break;
	case STOP_FAULT:
		fail(&stop);
	}
}

/* Kernel code has no red zone, so a nested call goes on right below. */
static uintptr_t
new_frame(const struct fiber *f)
{
	uintptr_t middle = f->stack.start + f->stack.size / 2;
	uintptr_t sp = f->activation != nullptr ? f->activation->regs.rsp :
						  middle;

	if ((uintptr_t)__builtin_frame_address(0) - middle < HOST_RESERVE)
		fault_report(FAULT_PAGE, f->stack.start);
	sp = sp / STACK_ALIGNMENT * STACK_ALIGNMENT - sizeof(uintptr_t);
	*(uintptr_t *)sp = (uintptr_t)returned;
	return (sp);
}

/* A call that a service makes for the module is part of the module's own. */
static void
account(const struct activation *a)
{
	if (a->outer != nullptr && a->outer->call == a->call)
		a->outer->instructions += a->instructions;
	else
		census_call(a->call->op, a->instructions);
}

int64_t
unicorn_call(
    uintptr_t function, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3)
{
	struct fiber *f = &kern.td->fiber;
	struct activation a = {
		.regs = { { .rdi = a0,
			      .rsi = a1,
			      .rdx = a2,
			      .rcx = a3,
			      .flags = INITIAL_FLAGS,
			      .pc = function },
		    .rsp = new_frame(f) },
		.outer = f->activation,
		.call = kern.td->call,
	};

	f->activation = &a;
	while (a.regs.r.pc != (uintptr_t)returned) {
		if (range_has(kern.subject->module->code, a.regs.r.pc))
			resume(&a);
		else
			serve_call(&a);
	}
	f->activation = a.outer;
	account(&a);
	return ((int64_t)a.regs.r.rax);
}

struct stack_frame
unicorn_frame(void)
{
	const struct activation *a = kern.td->fiber.activation;

	while (
	    a != nullptr && a->place == 0) /* It has only called a service. */
		a = a->outer;
	if (a == nullptr)
		return ((struct stack_frame){});
	return ((struct stack_frame){ (void *)a->regs.r.rbp, a->place });
}

uint32_t
unicorn_caller(void)
{
	return ((uint32_t)unicorn_frame().return_pc);
}

/* Inside the emulator, only the module's access or fetch is the module's. */
bool
unicorn_owns_fault(uintptr_t address)
{
	struct activation *a = kern.td->fiber.activation;
	struct stop stop;

	if (a == nullptr || !emulator_interrupted(&a->regs, &stop))
		return (true);
	a->place = stop.last_pc + 1;
	return (address - stop.address < sizeof(uint64_t) ||
	    address - a->regs.r.pc < BSD_PAGE_SIZE);
}
