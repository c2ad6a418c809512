/*
 * The native engine: a module's code runs on the host's processor, with %gs
 * pointing at the simulated CPU's block.  Its faults arrive as signals.
 */
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <signal.h>
#include <unistd.h>

#include "harness/kernel/kernel.h"

#define SIGNAL_STACK_SIZE 131072
#define STACK_GUARD_REACH 65536

/*
 * A loop that takes no step at all can only be seen by the clock.  Between two
 * steps, code that works needs microseconds.
 */
#define WATCHDOG_US 4000
#define WATCHDOG_STRIKES 4

struct frame {
	const struct frame *caller;
	uintptr_t return_pc;
};

static bool has_wrgsbase;

/* While set, trails start from here and not from the caller. */
static RUN_STATE struct frame viewpoint;

void
engine_set_pcpu(void *block)
{
	if (has_wrgsbase)
		__asm__ volatile("wrgsbase %0" : : "r"(block) : "memory");
	else
		syscall(SYS_arch_prctl, ARCH_SET_GS, block);
}

/* The module's innermost frames; the first of ours beyond them ends it. */
void
engine_trail(struct trail *trail)
{
	const struct frame *f = viewpoint.caller != NULL ||
		viewpoint.return_pc != 0 ?
	    &viewpoint :
	    __builtin_frame_address(0);
	struct range code = kern.subject->module->code;
	const struct frame *next;
	int n = 0;

	*trail = (struct trail){ 0 };
	for (; n < TRAIL_DEPTH; f = next) {
		if (range_has(code, f->return_pc))
			trail->pc[n++] = (uint32_t)f->return_pc;
		else if (n > 0)
			break;
		next = f->caller;
		if (!range_has(kern.td->fiber.stack, (uintptr_t)(next + 1)) ||
		    (f != &viewpoint && next <= f))
			break;
	}
}

void
engine_view(const struct fiber *f)
{
	viewpoint = (struct frame){ f->frame, 0 };
}

/* Whether the signal came from the module, or from a service that it called. */
static bool
view_signal(const greg_t *regs)
{
	struct range code = kern.subject->module->code;
	const uintptr_t *sp = (const uintptr_t *)regs[REG_RSP];
	struct trail trail;

	if (kern.td == NULL)
		return (false);
	viewpoint = (struct frame){ (void *)regs[REG_RBP], regs[REG_RIP] + 1 };
	/* A wild call, or a service with no frame yet, has its caller on top.
	 */
	if (!range_has(code, regs[REG_RIP]) &&
	    range_has(kern.td->fiber.stack, (uintptr_t)sp) &&
	    range_has(code, *sp))
		viewpoint.return_pc = *sp;
	engine_trail(&trail);
	return (!kern.is_observing &&
	    (trail.pc[0] != 0 || kern.td->call->op != OP_NONE));
}

/* Do for a site that could not be rewritten what its trampoline would. */
static bool
serve_trap(int number, greg_t *regs)
{
	uintptr_t pc = regs[REG_RIP] - (number == SIGTRAP);
	const struct instruction *in = instruction_at(kern.subject->code, pc);

	if (in == NULL || in->address != pc || in->site == SITE_NONE)
		return (false);
	if (in->site == SITE_UNMODELLED) {
		view_signal(regs);
		run_cannot(
		    "the subject uses a privileged instruction that pmcsim "
		    "does not model");
	}
	regs[REG_RSP] -= (greg_t)sizeof(pc);
	*(uintptr_t *)regs[REG_RSP] = pc + in->length;
	regs[REG_RIP] = (greg_t)engine_thunk(in->site);
	return (true);
}

static void
on_fault(int number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	uintptr_t address = (uintptr_t)info->si_addr;
	const char *import;

	if ((number == SIGILL || number == SIGTRAP) && serve_trap(number, regs))
		return;
	if (!view_signal(regs))
		run_cannot("pmcsim itself crashed (%s at %#llx, address %#lx)",
		    strsignal(number), regs[REG_RIP], address);
	if (number == SIGFPE)
		kernel_panic("divide-error",
		    "integer divide fault: division by zero, or overflow");
	if (number == SIGILL || number == SIGTRAP)
		kernel_panic("bad-instruction", "invalid instruction or trap");
	if ((import = module_missing_at(kern.subject->module, address)) != NULL)
		run_cannot(
		    "the subject uses %s, which pmcsim does not model", import);
	if (kern.td->fiber.stack.start - address <= STACK_GUARD_REACH)
		kernel_panic("stack-overflow", "kernel stack overflow");
	if (info->si_code == SI_KERNEL || number == SIGBUS)
		kernel_panic("bad-pointer",
		    "general protection fault: a pointer holds junk");
	kernel_panic("page-fault", "page fault at address %#lx%s", address,
	    address < BSD_PAGE_SIZE ? ", through a NULL pointer" : "");
}

static void
on_watchdog(int number, siginfo_t *info, void *context)
{
	static uint64_t last_ps;
	static long last_countdown;
	static int strikes;
	const greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	if (kern.now_ps != last_ps || kern.countdown != last_countdown)
		strikes = 0;
	last_ps = kern.now_ps;
	last_countdown = kern.countdown;
	if (kern.subject == NULL ||
	    !range_has(kern.subject->module->code, regs[REG_RIP]) ||
	    ++strikes < WATCHDOG_STRIKES)
		return;
	strikes = 0;
	view_signal(regs);
	step_expired();
}

/* A handler may end the run and never return, so none blocks its signal. */
static void
handle(int number, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = { .sa_sigaction = handler,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART };

	sigaction(number, &action, NULL);
}

/* Once, in a worker. */
void
engine_start(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE,
		SIGTRAP };
	static char stack[SIGNAL_STACK_SIZE];
	const struct timeval often = { 0, WATCHDOG_US };

	has_wrgsbase = (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;
	sigaltstack(
	    &(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t i = 0; i < nitems(faults); i++)
		handle(faults[i], on_fault);
	handle(SIGVTALRM, on_watchdog);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ often, often }, NULL);
	zones_map();
}
