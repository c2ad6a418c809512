/*
 * Injected failures.  hwpmc's x86 methods never fail, but their callers must
 * be ready for it, so each class's pointers are turned to wrappers of ours.
 */
#include "harness/kernel/kernel.h"

#define MAX_CLASSES 8
#define FIRST_METHOD FAIL_ALLOCATE
#define METHODS (FAIL_START - FIRST_METHOD + 1)

const char *const fallible_names[] = { "nothing", "inactive", "allocate",
	"config", "write", "read", "start", "malloc", nullptr };

static RUN_STATE struct {
	const struct call *call;
	enum fallible step;
	int cpu;
	uintptr_t methods[MAX_CLASSES];
} armed;

bool
fail_now(enum fallible what, int cpu)
{
	struct call *call = kern.td->call;

	if (call != armed.call || what != armed.step || cpu != armed.cpu)
		return (false);
	call->was_sabotaged = true;
	emit_on(&kern.cpus[cpu].sim, EV_INJECT, 0,
	    (uintptr_t)fallible_names[what], what == FAIL_INACTIVE, nullptr);
	return (true);
}

static bool
is_userlands(uintptr_t pm)
{
	const struct allocation *block = heap_find(pm);

	return (block != nullptr && block->made_in == OP_SYSCALL);
}

/*
 * Clearing a row's configuration is part of recovering, and never fails.  Nor
 * does the restart of another's PMC, by a sweep within the call.
 */
static int
method(int class, int cpu, uintptr_t ri, uintptr_t pm, uintptr_t last)
{
	if (pm != 0 && !is_userlands(pm) && fail_now(armed.step, cpu))
		return (armed.step == FAIL_ALLOCATE ? BSD_EINVAL : BSD_EIO);
	return ((int)engine_call(armed.methods[class], cpu, ri, pm, last));
}

#define WRAPPER(class)                                           \
	static int wrapper_##class(                              \
	    int cpu, uintptr_t ri, uintptr_t pm, uintptr_t last) \
	{                                                        \
		return (method(class, cpu, ri, pm, last));       \
	}
WRAPPER(0)
WRAPPER(1)
WRAPPER(2)
WRAPPER(3)
WRAPPER(4)
WRAPPER(5)
WRAPPER(6)
WRAPPER(7)

/* Exchange the armed step's method, in every class, with its wrapper. */
static void
swap_methods(bool wrap)
{
	static int (*const wrappers[MAX_CLASSES])(int, uintptr_t, uintptr_t,
	    uintptr_t) = { wrapper_0, wrapper_1, wrapper_2, wrapper_3,
		wrapper_4, wrapper_5, wrapper_6, wrapper_7 };
	const struct abi *abi = kern.abi;
	const struct layout members[METHODS] = { abi->pcd_allocate_pmc,
		abi->pcd_config_pmc, abi->pcd_write_pmc, abi->pcd_read_pmc,
		abi->pcd_start_pmc };
	char *class, **md = (char **)kern.subject->md;
	struct layout member;

	if (armed.step < FIRST_METHOD || armed.step > FAIL_START)
		return;
	if (md == nullptr)
		run_cannot("cannot inject a failure: the module has no `md'");
	member = members[armed.step - FIRST_METHOD];
	for (size_t i = 0; *md != nullptr &&
	    i < MIN(abi_get(*md, abi->pmd_nclass), MAX_CLASSES);
	    i++) {
		class = (char *)abi_at(*md, abi->pmd_classdep) +
		    i * abi->pmd_classdep.size;
		if (wrap)
			armed.methods[i] = abi_get(class, member);
		abi_set(class, member,
		    wrap ? (uintptr_t)wrappers[i] : armed.methods[i]);
	}
}

/* Have one step fail, each time that this call takes it for this CPU. */
void
fail_arm(const struct call *call, enum fallible what, int cpu)
{
	swap_methods(false);
	armed.call = call;
	armed.step = what;
	armed.cpu = cpu;
	swap_methods(true);
}
