/* How the simulated kernel runs a module's code, and how a run ends. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "harness/subject/subject.h"

/* In a service that a module calls: the return address in the module. */
#define CALLER ((uint32_t)(uintptr_t)__builtin_return_address(0))

struct fiber {
	void *context;
	struct range stack;
	void (*main)(void);
	void *frame; /* where it last gave way */
};

/* The registers at a privileged instruction, as thunk.S stacks them. */
struct site_registers {
	uint64_t r11, r10, r9, r8, rdi, rsi, rbx, rdx, rcx, flags, rax, rbp, pc;
};

/* fiber.c; NULL stands for the worker's own stack. */
void fiber_create(struct fiber *f, void (*main)(void));
void fiber_switch(struct fiber *from, struct fiber *to);

/* rewrite.c */
void engine_prepare(struct subject *s);
uintptr_t engine_thunk(enum site_kind kind);

/* native.c */
void engine_start(void);
void engine_set_pcpu(void *block);
void engine_trail(struct trail *trail);
void engine_view(const struct fiber *f);

static inline int64_t
engine_call(
    uintptr_t function, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3)
{
	/* NOLINTNEXTLINE: a call through NULL is the subject's fault to find.
	 */
	return (((int64_t(*)(uintptr_t, uintptr_t, uintptr_t,
	    uintptr_t))function)(a0, a1, a2, a3));
}

/* run.c: the run is over, or has met something that pmcsim cannot do. */
__attribute__((noreturn)) void run_end(void);
__attribute__((noreturn)) void run_cannot(const char *format, ...)
    G_GNUC_PRINTF(1, 2);

#endif
