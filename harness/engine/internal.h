/* What the two engines share with each other, and with nobody else. */
#ifndef ENGINE_INTERNAL_H
#define ENGINE_INTERNAL_H

#include <signal.h>

#include "harness/kernel/kernel.h"

enum fault {
	FAULT_DIVIDE,
	FAULT_INSTRUCTION,
	FAULT_PROTECTION,
	FAULT_PAGE,
	FAULT_UNMODELLED, /* a privileged instruction that we do not serve */
};

/* fault.c.  A handler may end the run, and so never return. */
void faults_catch(void);
void signal_catch(int number, void (*handler)(int, siginfo_t *, void *));
[[noreturn]] void fault_report(enum fault f, uintptr_t address);

/* sandbox.c */
void sandbox_prepare(void);
void sandbox_enter(void);

/* trail.c */
void trail_view_signal(const greg_t *regs);

/* native.c */
void native_start(void);
bool native_serve_trap(int number, greg_t *regs);

/* rewrite.c */
void rewrite_sites(struct subject *s);
uintptr_t rewrite_copy_of(const struct subject *s, uintptr_t pc);

/* unicorn/call.c */
struct stack_frame unicorn_frame(void);
bool unicorn_owns_fault(uintptr_t address);

#endif
