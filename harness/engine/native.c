/*
 * The native engine: a module's code runs on the host's processor, with %gs
 * pointing at the simulated CPU's block.
 */
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <unistd.h>

#include "harness/engine/internal.h"

/*
 * A loop that takes no step at all can only be seen by the clock.  Between two
 * steps, code that works needs microseconds.
 */
#define WATCHDOG_US 4000
#define WATCHDOG_STRIKES 4

static bool has_wrgsbase;

/* The emulator takes the block from kern.cpu whenever it resumes. */
void
engine_set_pcpu(void *block)
{
	if (has_wrgsbase)
		__asm__ volatile("wrgsbase %0" : : "r"(block) : "memory");
	else if (engine_kind == ENGINE_NATIVE)
		syscall(SYS_arch_prctl, ARCH_SET_GS, block);
}

/* Send a site that had no room for a jump to its trampoline. */
bool
native_serve_trap(int number, greg_t *regs)
{
	uintptr_t copy, pc = regs[REG_RIP] - (number == SIGTRAP);
	const struct instruction *in = instruction_at(kern.subject->code, pc);

	if (in == nullptr || in->address != pc || in->site == SITE_NONE)
		return (false);
	if ((copy = rewrite_copy_of(kern.subject, pc)) == 0) {
		trail_view_signal(regs);
		fault_report(FAULT_UNMODELLED, pc);
	}
	regs[REG_RIP] = (greg_t)copy;
	return (true);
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
	if (kern.subject == nullptr ||
	    !range_has(kern.subject->module->code, regs[REG_RIP]) ||
	    ++strikes < WATCHDOG_STRIKES)
		return;
	strikes = 0;
	trail_view_signal(regs);
	step_expired();
}

void
native_start(void)
{
	const struct timeval often = { 0, WATCHDOG_US };

	has_wrgsbase = (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;
	signal_catch(SIGVTALRM, on_watchdog);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ often, often }, nullptr);
}
