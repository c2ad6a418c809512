/*
 * A module's life: its start-up records, its one system call, its tunables and
 * its event handlers.  Of the kernel's events, only fork, exit and
 * shutdown ever happen.
 */
#include "harness/kernel/process.h"

#define MAX_HANDLERS 16

struct handler {
	const char *event; /* NULL if the slot is free */
	uintptr_t function;
	uintptr_t arg;
};

static RUN_STATE struct handler handlers[MAX_HANDLERS];
static RUN_STATE const void *moduledata;
static RUN_STATE uintptr_t system_call;
static RUN_STATE int load_error;
static RUN_STATE bool is_up;

static const void *const *
set_of(const char *name, size_t *count)
{
	struct range set = module_section(kern.subject->module, name);

	*count = set.size / sizeof(void *);
	return ((const void *const *)set.start);
}

/* Like a line in loader.conf, it is passed over if nothing has that name. */
void
module_tune(const char *name, uint32_t value)
{
	const struct abi *abi = kern.abi;
	const void *const *oids;
	uint32_t *variable;
	size_t count;

	oids = set_of("set_sysctl_set", &count);
	for (size_t i = 0; i < count; i++) {
		variable = (uint32_t *)abi_get(oids[i], abi->oid_arg1);
		if (variable != nullptr &&
		    g_strcmp0((char *)abi_get(oids[i], abi->oid_name), name) ==
			0)
			*variable = value;
	}
}

static int
module_event(int event)
{
	return ((int)engine_call(abi_get(moduledata, kern.abi->evhand), 0,
	    event, abi_get(moduledata, kern.abi->priv), 0));
}

static void
module_register_init(const void *data)
{
	if (moduledata != nullptr)
		run_cannot("the subject declares a second kernel module");
	moduledata = data;
	load_error = module_event(MOD_LOAD);
}
EXPORT(module_register_init, module_register_init);

static int
syscall_module_handler(uintptr_t module, int event, const void *data)
{
	const struct abi *abi = kern.abi;

	system_call = abi_get(
	    (void *)abi_get(data, abi->new_sysent), abi->sy_call);
	return ((int)engine_call(abi_get(data, abi->chainevh), module, event,
	    abi_get(data, abi->chainarg), 0));
}
EXPORT(syscall_module_handler, syscall_module_handler);

static uint64_t
rank_of(const void *record, size_t index, bool reverse)
{
	uint64_t rank = abi_get(record, kern.abi->subsystem) << 36 |
	    abi_get(record, kern.abi->order) << 8 | MIN(index, 0xFF);

	return (reverse ? ~rank : rank);
}

/* By subsystem and order, or the reverse.  There are few enough to search. */
static void
run_records(const char *set, bool reverse)
{
	const void *const *records, *next;
	uint64_t best, done = 0, rank;
	size_t count;

	for (records = set_of(set, &count);; done = best + 1) {
		next = nullptr;
		best = UINT64_MAX;
		for (size_t i = 0; i < count; i++) {
			rank = rank_of(records[i], i, reverse);
			if (rank >= done && rank < best) {
				best = rank;
				next = records[i];
			}
		}
		if (next == nullptr)
			return;
		engine_call(abi_get(next, kern.abi->func),
		    abi_get(next, kern.abi->udata), 0, 0, 0);
	}
}

static void
invoke(const char *event, uintptr_t first, uintptr_t second)
{
	for (const struct handler *h = handlers; h < handlers + MAX_HANDLERS;
	    h++)
		if (h->event != nullptr && g_str_has_prefix(h->event, event))
			engine_call(h->function, h->arg, first, second, 0);
}

static int
load(void)
{
	run_records("set_sysinit_set", false);
	return (load_error);
}

static int
unload(void)
{
	int error = module_event(MOD_UNLOAD);

	if (error == 0)
		run_records("set_sysuninit_set", true);
	return (error);
}

static int
shut_down(void)
{
	invoke("shutdown_pre_sync", 0, 0);
	invoke("shutdown_post_sync", 0, 0);
	module_event(MOD_SHUTDOWN);
	return (0);
}

static int
exit_process(uintptr_t image)
{
	invoke("process_exit", image, 0);
	return (0);
}

static int
fork_process(uintptr_t parent, uintptr_t child)
{
	invoke("process_fork", parent, child);
	return (0);
}

int
module_start(int expect)
{
	int error;

	error = (int)kernel_call(call_new((struct call){ OP_LOAD, expect,
				     .function = (uintptr_t)load }),
	    0, 0, 0, 0);
	is_up = error == 0;
	return (error);
}

/* OP_UNLOAD or OP_SHUTDOWN. */
void
module_end(enum op op)
{
	struct call call = { op, .ends_pmcs = true,
		.function = (uintptr_t)(op == OP_UNLOAD ? unload : shut_down) };

	is_up = false;
	kernel_call(call_new(call), 0, 0, 0, 0);
}

bool
module_is_up(void)
{
	return (is_up);
}

/* `call' need only say what is expected, and what it does to PMCs. */
int
module_syscall(int code, void *data, struct call call)
{
	const uintptr_t args[] = { code, (uintptr_t)data };

	if (system_call == 0)
		return (BSD_ENOSYS);
	call.op = OP_SYSCALL;
	call.function = system_call;
	return ((int)kernel_call(
	    call_new(call), (uintptr_t)kern.td->image, (uintptr_t)args, 0, 0));
}

void
module_process_exit(const struct kproc *p, bool owns_pmcs)
{
	struct call call = { OP_EXIT, .function = (uintptr_t)exit_process,
		.ends_pmcs = owns_pmcs };

	kernel_call(call_new(call), (uintptr_t)p->image, 0, 0, 0);
}

void
module_process_fork(const struct kproc *parent, const struct kproc *child)
{
	struct call call = { OP_FORK, .function = (uintptr_t)fork_process };

	kernel_call(call_new(call), (uintptr_t)parent->image,
	    (uintptr_t)child->image, 0, 0);
}

int
event_handler_count(void)
{
	int count = 0;

	for (const struct handler *h = handlers; h < handlers + MAX_HANDLERS;
	    h++)
		count += h->event != nullptr;
	return (count);
}

static struct handler *
eventhandler_register(
    void *list, const char *event, uintptr_t function, uintptr_t arg)
{
	struct handler *h = handlers;

	while (h->event != nullptr)
		if (++h == handlers + MAX_HANDLERS)
			run_cannot("more than %d event handlers", MAX_HANDLERS);
	*h = (struct handler){ event, function, arg };
	return (h);
}
EXPORT(eventhandler_register, eventhandler_register);

static const void *
eventhandler_find_list(const char *event)
{
	return (handlers);
}
EXPORT(eventhandler_find_list, eventhandler_find_list);

/* Unlike FreeBSD's, it does not wait for a handler that is running. */
static void
eventhandler_deregister(void *list, struct handler *h)
{
	h->event = nullptr;
}
EXPORT(eventhandler_deregister, eventhandler_deregister);
