/*
 * hwpmc's life on FreeBSD.  The kernel links and registers it as usual, but its
 * MOD_LOAD waits until the scenario asks for it.
 */
#include "harness/engine/qemu/guest/freebsd/bsd.h"
#include "harness/engine/qemu/guest/freebsd/user.h"

#define HWPMC_FILE_ID 2 /* the first after the kernel */
#define USER_ROOM (USER_END - USER_BUFFER)

typedef int handler_fn(void *module, int event, void *arg);
typedef int hook_fn(void *thread, int function, void *arg);

struct request {
	uintptr_t code, data;
	int error;
};

extern hook_fn *bsd_pmc_hook;
extern int bsd_pmc_kernel_version;
int bsd_kern_kldunload(void *thread, int id, int flags);
void bsd_kern_reboot(int how);

static handler_fn *handler;
static void *module, *handler_arg;
static hook_fn *hook;
static struct sema shutting_down, never;
static bool is_up;
static size_t used[2]; /* of the spare memory: for user space, and for us */

/* ZONE_USER is copied to a process for each of its system calls, and back. */
void *
zone_alloc(enum zone zone, size_t size)
{
	bool is_ours = zone != ZONE_USER;
	uintptr_t address = handover->spare.start + (is_ours ? USER_ROOM : 0) +
	    used[is_ours];

	used[is_ours] += (size + 15) & ~(size_t)15;
	if (used[0] > USER_ROOM || used[1] > handover->spare.size - USER_ROOM)
		run_cannot("the probe is out of memory");
	return ((void *)address);
}

/* The director delivers MOD_SHUTDOWN, and the machine must outlast that. */
static int
on_event(void *self, int event, void *arg)
{
	module = self;
	handler_arg = arg;
	if (event == MOD_SHUTDOWN) {
		sema_post(&shutting_down);
		sema_wait(&never);
	}
	return (event == MOD_LOAD ? 0 : handler(module, event, arg));
}

void
driver_hold_back(void)
{
	bsd_sema_init(&shutting_down, 0, "pmcsim shutdown");
	bsd_sema_init(&never, 0, "pmcsim never");
	handler = (handler_fn *)abi_get(handover->syscall_data, ABI->chainevh);
	abi_set(handover->syscall_data, ABI->chainevh, (uintptr_t)on_event);
}

static int
on_hook(void *thread, int function, void *arg)
{
	static struct call call = { OP_HARDCLOCK };

	if (function != PMC_FN_DO_SAMPLES)
		return (hook(thread, function, arg));
	probe_acquire();
	emit(EV_HARDCLOCK, 0, 0, nullptr);
	kern.td->interrupts++;
	kernel_upcall(&call, (uintptr_t)hook, (uintptr_t)thread, function,
	    (uintptr_t)arg);
	kern.td->interrupts--;
	probe_release();
	return (0);
}

static int
load(void)
{
	int error;

	if (!kern.config.hwpmc_hooks)
		kernel_write(&bsd_pmc_kernel_version, &(int){}, sizeof(int));
	error = handler(module, MOD_LOAD, handler_arg);
	if ((hook = bsd_pmc_hook) != nullptr)
		bsd_pmc_hook = on_hook;
	return (error);
}

int
module_start(int expect)
{
	int error;

	if (module == nullptr)
		run_cannot("the kernel did not link hwpmc");
	error = (int)kernel_call(call_new((struct call){ OP_LOAD, expect,
				     .function = (uintptr_t)load }),
	    0, 0, 0, 0);
	is_up = error == 0;
	return (error);
}

static void
reboot(void *unused)
{
	bsd_kern_reboot(0);
}

static int
finish(enum op op)
{
	if (op == OP_UNLOAD && !handover->is_compiled_in)
		return (bsd_kern_kldunload(this_thread(), HWPMC_FILE_ID, 0));
	return (handler(
	    module, op == OP_UNLOAD ? MOD_UNLOAD : MOD_SHUTDOWN, handler_arg));
}

void
module_end(enum op op)
{
	is_up = false;
	if (op == OP_SHUTDOWN) {
		probe_release();
		kproc_start(reboot, nullptr, "pmcsim reboot");
		sema_wait(&shutting_down);
		director_return();
	}
	kernel_call(call_new((struct call){
			op, .ends_pmcs = true, .function = (uintptr_t)finish }),
	    op, 0, 0, 0);
}

bool
module_is_up(void)
{
	return (is_up);
}

static int
call_driver(struct agent *a)
{
	const void *sysent = (void *)abi_get(
	    handover->syscall_data, ABI->new_sysent);
	struct request *r = a->arg;

	bsd_copyout((void *)handover->spare.start, USER_BUFFER, used[0]);
	/* NOLINTNEXTLINE: abi_get() gives 0 only for an absent member. */
	r->error = ((int (*)(void *, void *))abi_get(sysent, ABI->sy_call))(
	    a->thread, r);
	bsd_copyin(USER_BUFFER, (void *)handover->spare.start, used[0]);
	return (ORDER_NONE);
}

static int
forward(struct agent *a, uintptr_t code, uintptr_t data)
{
	struct request r = { code, data - handover->spare.start + USER_BUFFER };

	agent_run(a, call_driver, &r);
	return (r.error);
}

/* It is made by the process that the player has lent to its thread. */
int
module_syscall(int code, void *data, struct call call)
{
	call.op = OP_SYSCALL;
	call.function = (uintptr_t)forward;
	return ((int)kernel_call(call_new(call),
	    (uintptr_t)agent_of((void *)abi_get(kern.td->image, ABI->td_proc)),
	    code, (uintptr_t)data, 0));
}

static int
exit_process(struct agent *a)
{
	agent_end(a);
	return (0);
}

void
module_process_exit(const struct kproc *p, bool owns_pmcs)
{
	kernel_call(call_new((struct call){ OP_EXIT, .ends_pmcs = owns_pmcs,
			.function = (uintptr_t)exit_process }),
	    (uintptr_t)agent_of(p->image), 0, 0, 0);
}
