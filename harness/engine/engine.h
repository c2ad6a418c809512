/* How the simulated kernel runs a module's code, and how a run ends. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "harness/subject/subject.h"

/* In a service that a module calls: the return address in the module. */
#ifdef GUEST
#define CALLER ((uint32_t)(uintptr_t)__builtin_return_address(0))
#else
#define CALLER                           \
	(engine_kind == ENGINE_UNICORN ? \
		unicorn_caller() :       \
		(uint32_t)(uintptr_t)__builtin_return_address(0))
#endif

enum engine_kind {
	ENGINE_NATIVE,
	ENGINE_UNICORN,
};

extern enum engine_kind engine_kind;
extern const char *const engine_names[];

/* What a frame pointer points at. */
struct stack_frame {
	const struct stack_frame *caller;
	uintptr_t return_pc;
};

struct fiber {
	void *context;
	struct range stack;
	void (*main)(void);
	void *frame;		       /* where it last gave way */
	struct activation *activation; /* Unicorn's innermost call on it */
};

/* The registers at a privileged instruction, as thunk.S stacks them. */
struct site_registers {
	uint64_t r11, r10, r9, r8, rdi, rsi, rbx, rdx, rcx, flags, rax, rbp, pc;
};

/* fiber.c; NULL stands for the worker's own stack. */
void fiber_create(struct fiber *f, void (*main)(void));
void fiber_switch(struct fiber *from, struct fiber *to);

/*
 * engine.c.  In the parent: choose an engine, by name or by default if that is
 * NULL, then build each subject as it asks and prepare it.  In a worker: start.
 */
bool engine_choose(const char *name, GError **err);
enum build engine_build(enum build wanted);
void engine_prepare(struct subject *s);
void engine_start(void);

/* trail.c */
void engine_trail(struct trail *trail);
void engine_view(const struct fiber *f);

/* native.c */
void engine_set_pcpu(void *block);

/* unicorn/call.c */
int64_t unicorn_call(
    uintptr_t function, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3);
uint32_t unicorn_caller(void);

/* The one way to call a function that may be the module's. */
#ifdef GUEST
int64_t engine_call(
    uintptr_t function, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3);
#else
static inline int64_t
engine_call(
    uintptr_t function, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3)
{
	if (__builtin_expect(engine_kind == ENGINE_UNICORN, 0))
		return (unicorn_call(function, a0, a1, a2, a3));
	/* NOLINTNEXTLINE: a NULL here is the subject's fault to find. */
	return (((int64_t (*)(uintptr_t, uintptr_t, uintptr_t,
	    uintptr_t))function)(a0, a1, a2, a3));
}
#endif

/* run.c: the run is over, or has met something that pmcsim cannot do. */
[[noreturn]] void run_end(void);
[[noreturn, gnu::format(printf, 1, 2)]]
void run_cannot(const char *format, ...);

#endif
