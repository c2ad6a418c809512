/*
 * A worker may compute, manage its own memory and signals, and use descriptors
 * that it already has.  Any other system call is refused, so a subject that
 * runs wild cannot open a file or a socket, or start or signal a process.
 */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

#include <errno.h>
#include <seccomp.h>
#include <unistd.h>

#include "harness/engine/internal.h"

#define MAX_FILTER 128

static const int allowed[] = { SYS_arch_prctl, SYS_brk, SYS_clock_gettime,
	SYS_close, SYS_exit, SYS_exit_group, SYS_futex, SYS_getpid, SYS_gettid,
	SYS_madvise, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap, SYS_read,
	SYS_restart_syscall, SYS_rt_sigaction, SYS_rt_sigprocmask,
	SYS_rt_sigreturn, SYS_setitimer, SYS_sigaltstack, SYS_write };

/*
 * Linux tries a new filter on every system call, to cache the answers, for a
 * sixth of a short run's time.  A first instruction that looks at more than the
 * call's number ends each try at once.
 */
static struct sock_filter filter[MAX_FILTER] = { BPF_STMT(
    BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)) };
static struct sock_fprog program = { 0, filter };

/* Once, in the parent: compiling takes longer than many a run does. */
void
sandbox_prepare(void)
{
	scmp_filter_ctx rules = seccomp_init(SCMP_ACT_TRAP);
	int fd = memfd_create("filter", MFD_CLOEXEC);
	ssize_t size = 0;

	seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP);
	for (size_t i = 0; i < nitems(allowed); i++)
		seccomp_rule_add(rules, SCMP_ACT_ALLOW, allowed[i], 0);
	if (seccomp_export_bpf(rules, fd) == 0)
		size = pread(
		    fd, filter + 1, sizeof(filter) - sizeof(filter[0]), 0);
	/* A program with no verdict is refused, so a failure stops each worker.
	 */
	program.len = 1 + MAX(size, 0) / sizeof(filter[0]);
	close(fd);
	seccomp_release(rules);
}

/* The C library copes with a refusal, unless it is abort() that was refused. */
static void
on_refusal(int number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	if (kern.subject != nullptr &&
	    range_has(kern.subject->module->code, regs[REG_RIP])) {
		trail_view_signal(regs);
		run_cannot("the subject makes the host's system call %s, which "
			   "the sandbox refuses",
		    seccomp_syscall_resolve_num_arch(
			info->si_arch, info->si_syscall));
	}
	if (info->si_syscall == SYS_tgkill)
		run_cannot("pmcsim itself crashed (%s)", strsignal(SIGABRT));
	regs[REG_RAX] = -EPERM;
}

/* With no secrets to keep, a worker need not be slowed to hide speculation. */
void
sandbox_enter(void)
{
	signal_catch(SIGSYS, on_refusal);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) != 0)
		run_cannot(
		    "cannot enter the seccomp sandbox: %s", g_strerror(errno));
}
