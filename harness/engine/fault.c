/*
 * A module's faults, as the panics that they would be.  Under either engine the
 * services run on the host's processor, so a bad pointer can raise a signal.
 */
#include "harness/engine/internal.h"

#define SIGNAL_STACK_SIZE 131072
#define STACK_GUARD_REACH 65536

[[noreturn]] static void
page_fault(uintptr_t address)
{
	const char *import = module_missing_at(kern.subject->module, address);

	if (import != nullptr)
		run_cannot(
		    "the subject uses %s, which pmcsim does not model", import);
	if (kern.td->fiber.stack.start - address <= STACK_GUARD_REACH)
		kernel_panic("stack-overflow", "kernel stack overflow");
	kernel_panic("page-fault", "page fault at address %#lx%s", address,
	    address < BSD_PAGE_SIZE ? ", through a NULL pointer" : "");
}

void
fault_report(enum fault f, uintptr_t address)
{
	switch (f) {
	case FAULT_DIVIDE:
		kernel_panic("divide-error",
		    "integer divide fault: division by zero, or overflow");
	case FAULT_INSTRUCTION:
		kernel_panic("bad-instruction", "invalid instruction or trap");
	case FAULT_PROTECTION:
		kernel_panic("bad-pointer",
		    "general protection fault: a pointer holds junk");
	case FAULT_UNMODELLED:
		run_cannot("the subject uses a privileged instruction that "
			   "pmcsim does not model");
	default:
		page_fault(address);
	}
}

/* Whether a signal came from the module, or from a service that it called. */
static bool
is_subjects(const greg_t *regs, uintptr_t address)
{
	struct trail trail;

	if (kern.td == nullptr)
		return (false);
	if (engine_kind == ENGINE_NATIVE)
		trail_view_signal(regs);
	else if (!unicorn_owns_fault(address))
		return (false);
	engine_trail(&trail);
	return (!kern.is_observing &&
	    (trail.pc[0] != 0 || kern.td->call->op != OP_NONE));
}

static enum fault
fault_of(const siginfo_t *info)
{
	if (info->si_signo == SIGFPE)
		return (FAULT_DIVIDE);
	if (info->si_signo == SIGILL || info->si_signo == SIGTRAP)
		return (FAULT_INSTRUCTION);
	if (info->si_signo == SIGBUS || info->si_code == SI_KERNEL)
		return (FAULT_PROTECTION);
	return (FAULT_PAGE);
}

static void
on_fault(int number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	uintptr_t address = (uintptr_t)info->si_addr;

	if (fault_of(info) == FAULT_INSTRUCTION &&
	    native_serve_trap(number, regs))
		return;
	if (!is_subjects(regs, address))
		run_cannot("pmcsim itself crashed (%s at %#llx, address %#lx)",
		    strsignal(number), regs[REG_RIP], address);
	fault_report(fault_of(info), address);
}

void
signal_catch(int number, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = { .sa_sigaction = handler,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART };

	sigaction(number, &action, nullptr);
}

void
faults_catch(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE,
		SIGTRAP };
	static char stack[SIGNAL_STACK_SIZE];

	sigaltstack(
	    &(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, nullptr);
	for (size_t i = 0; i < nitems(faults); i++)
		signal_catch(faults[i], on_fault);
}
