/*
 * The lists of processes and threads that hwpmc walks, and their credentials.
 * Only init and a scenario's programs are listed, a process that has exited is
 * never reaped, and none has an address space or a file to name.
 */
#include "harness/kernel/process.h"

#define INIT_PID 1
#define USER_ID 1001

static RUN_STATE struct process *processes, *init;

EXPORT_DATA(void *, allproc);

static RUN_STATE uint64_t allproc_lock[LOCK_WORDS], proctree_lock[LOCK_WORDS];
EXPORT(allproc_lock, allproc_lock);
EXPORT(proctree_lock, proctree_lock);

static const char prison0;
EXPORT(prison0, prison0);

static const char kernelname[] = "/boot/kernel/kernel";
EXPORT(kernelname, kernelname);

void
processes_init(void)
{
	lock_init(lock_word(allproc_lock), "allproc", LOCK_SX, 0);
	lock_init(lock_word(proctree_lock), "proctree", LOCK_SX, 0);
}

static uintptr_t *
lock_of(const struct process *p)
{
	return (lock_word(abi_at(p->proc->image, kern.abi->p_mtx)));
}

/* Everyone is in group 0 alone. */
void
process_set_user(struct process *p, uint32_t uid)
{
	static const uint32_t group;
	const struct abi *abi = kern.abi;
	void *cred = zone_alloc(ZONE_STATE, abi->ucred.size);

	abi_set(cred, abi->cr_uid, uid);
	abi_set(cred, abi->cr_ruid, uid);
	abi_set(cred, abi->cr_svuid, uid);
	abi_set(cred, abi->cr_groups, (uintptr_t)&group);
	abi_set(cred, abi->cr_prison, (uintptr_t)&prison0);
	abi_set(p->proc->image, abi->p_ucred, (uintptr_t)cred);
}

/* hwpmc only reads these lists, and only forwards. */
static void
push(void *head, struct layout first, void *item, struct layout next)
{
	abi_set(item, next, abi_get(head, first));
	abi_set(head, first, (uintptr_t)item);
}

static struct process *
enlist(struct process *parent, uint64_t bit)
{
	struct process *p = zone_alloc(ZONE_STATE, sizeof(*p));
	const struct abi *abi = kern.abi;

	*p = (struct process){ proc_create(false), processes, .bit = bit };
	processes = p;
	process_set_user(p, USER_ID);
	push(&allproc, (struct layout){ 0, sizeof(allproc) }, p->proc->image,
	    abi->next_process);
	if (parent == nullptr)
		return (p);
	abi_set(p->proc->image, abi->p_pptr, (uintptr_t)parent->proc->image);
	push(parent->proc->image, abi->first_child, p->proc->image,
	    abi->next_sibling);
	return (p);
}

/* With no parent, it is init's child.  It has no thread yet. */
struct process *
process_create(struct process *parent, uint64_t bit)
{
	if (init == nullptr) {
		init = enlist(nullptr, 0);
		init->proc->pid = INIT_PID;
		abi_set(init->proc->image, kern.abi->p_pid, INIT_PID);
	}
	return (enlist(parent != nullptr ? parent : init, bit));
}

void
process_set_flag(struct process *p, uint32_t flag)
{
	lock_acquire(lock_of(p), LOCK_MUTEX);
	abi_set(p->proc->image, kern.abi->p_flag,
	    abi_get(p->proc->image, kern.abi->p_flag) | flag);
	lock_release(lock_of(p), LOCK_MUTEX);
}

static void
publish_threads(const struct process *p)
{
	const struct abi *abi = kern.abi;

	lock_acquire(lock_of(p), LOCK_MUTEX);
	abi_set(p->proc->image, abi->first_thread, 0);
	for (const struct task *t = p->tasks; t != nullptr; t = t->sibling)
		push(p->proc->image, abi->first_thread, t->td->image,
		    abi->next_thread);
	lock_release(lock_of(p), LOCK_MUTEX);
}

void
process_link_thread(struct process *p, struct task *t)
{
	abi_set(t->td->image, kern.abi->td_ucred,
	    abi_get(p->proc->image, kern.abi->p_ucred));
	t->sibling = p->tasks;
	p->tasks = t;
	publish_threads(p);
}

void
process_unlink_thread(struct task *t)
{
	struct task **link = &t->process->tasks;

	while (*link != t)
		link = &(*link)->sibling;
	*link = t->sibling;
	publish_threads(t->process);
}

static void *
pfind(uint32_t pid)
{
	struct process *p = processes;

	while (p != nullptr && p->proc->pid != pid)
		p = p->next;
	if (p == nullptr)
		return (nullptr);
	lock_acquire(lock_of(p), LOCK_MUTEX);
	return (p->proc->image);
}
EXPORT(pfind, pfind);

static void *
crhold(void *cred)
{
	return (cred);
}
EXPORT(crhold, crhold);

static int
groupmember(uint32_t gid)
{
	return (gid == 0);
}
EXPORT(groupmember, groupmember);

static int
vn_fullpath(void)
{
	return (BSD_ENOENT);
}
EXPORT(vn_fullpath, vn_fullpath);

/* One struct pmckern_map_in, whose file comes first, and an empty one. */
static void *
list_kernel_objects(void)
{
	const char **list;

	context_may_wait(WAIT_SLEEPS, "linker_hwpmc_list_objects");
	list = heap_alloc(2 * (size_t)kern.abi->pmckern_map_in.size, M_ZERO);
	list[0] = kernelname;
	return (list);
}
EXPORT(linker_hwpmc_list_objects, list_kernel_objects);
