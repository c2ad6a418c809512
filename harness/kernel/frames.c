/*
 * Stacks for hwpmc to walk.  No thread really runs this text: each has a fixed
 * chain of frames in the kernel and another in user space, and only the
 * interrupted address changes from one NMI to the next.  Before FreeBSD 15 the
 * walker stops at once, since our kernel text is not where a kernel's would be.
 */
#include "harness/kernel/process.h"

#define FUNCTIONS 2048
#define LEAVES 251
#define TEXT_SIZE ((size_t)(FUNCTIONS + LEAVES + 1) * FRAME_SPACING)
#define KERNEL_CS 0x20
#define USER_CS 0x43

struct frame {
	uintptr_t caller;
	uintptr_t return_pc;
};

/* Its type is in no module's DWARF; it begins with pairs of low and high. */
static uint64_t kva_layout[8][2];
EXPORT(kva_layout, kva_layout);

/* No frame lies within the trap handlers, an empty range. */
EXPORT(start_exceptions, kva_layout);
EXPORT(end_exceptions, kva_layout);

void
frames_init(void)
{
	zone_alloc(ZONE_KERNEL, TEXT_SIZE);
	zone_alloc(ZONE_USER, TEXT_SIZE);
	for (size_t i = 0; i < nitems(kva_layout); i++) {
		kva_layout[i][0] = ZONE_BASE(ZONE_KERNEL);
		kva_layout[i][1] = ZONE_BASE(ZONE_KERNEL) + ZONE_SIZE;
	}
}

static uintptr_t
text_at(bool user, uint32_t function)
{
	return (ZONE_BASE(user ? ZONE_USER : ZONE_KERNEL) +
	    (uintptr_t)function * FRAME_SPACING);
}

/* Depth 0 is where a user thread makes its system calls. */
uintptr_t
frame_pc(bool user, uint32_t tid, uint32_t depth)
{
	return (text_at(user, tid % (FUNCTIONS / 2) + depth));
}

/* Whether some interrupt could have found a thread here. */
bool
frame_is_leaf(uintptr_t pc)
{
	uintptr_t offset = pc - text_at(zone_has(ZONE_USER, pc), FUNCTIONS);

	return (offset % FRAME_SPACING == 0 && offset / FRAME_SPACING < LEAVES);
}

/* Returns a trap frame that leads to the chain. */
static void *
build_chain(const struct kthread *td, bool user)
{
	enum zone zone = user ? ZONE_USER : ZONE_KERNEL;
	/* hwpmc's kernel walker does not count the outermost frame. */
	uint32_t frames = td->frames + !user;
	struct frame *f = zone_alloc(zone, frames * sizeof(*f));
	void *tf = zone_alloc(ZONE_STATE, kern.abi->trapframe.size);
	uintptr_t next = 0;

	for (uint32_t depth = frames - 1; depth > 0; depth--) {
		f[depth] = (struct frame){ next,
			frame_pc(user, td->tid, depth) };
		next = (uintptr_t)&f[depth];
	}
	abi_set(tf, kern.abi->tf_cs, user ? USER_CS : KERNEL_CS);
	abi_set(tf, kern.abi->tf_rbp, next);
	abi_set(tf, kern.abi->tf_rsp, (uintptr_t)f);
	return (tf);
}

void
frames_build(struct kthread *td)
{
	const struct abi *abi = kern.abi;

	td->kernel_frame = build_chain(td, false);
	abi_set(
	    td->image, abi->td_kstack, abi_get(td->kernel_frame, abi->tf_rsp));
	abi_set(td->image, abi->td_kstack_pages,
	    (MAX_FRAMES + 1) * sizeof(struct frame) / BSD_PAGE_SIZE + 1);
	if (td->proc->is_kernel)
		return;
	td->user_frame = build_chain(td, true);
	abi_set(td->image, abi->td_frame, (uintptr_t)td->user_frame);
	frames_enter_syscall(td);
}

void
frames_enter_syscall(struct kthread *td)
{
	abi_set(td->user_frame, kern.abi->tf_rip, frame_pc(true, td->tid, 0));
}

/* The trap frame of an NMI that comes now. */
void *
frames_interrupt(struct kthread *td, struct interrupted *found)
{
	bool user = td->in_user_mode && td->call->op == OP_NONE;
	void *tf = user ? td->user_frame : td->kernel_frame;

	*found = (struct interrupted){
		.pid = td->proc->pid,
		.tid = td->tid,
		.frames = (uint16_t)td->frames,
		.kernel_frames = kern.abi->has_kva_layout ? td->frames : 1,
		.in_user_mode = user,
		.is_user_thread = !td->proc->is_kernel,
		.pc = text_at(user, FUNCTIONS + td->cpu->nmis++ % LEAVES),
	};
	abi_set(tf, kern.abi->tf_rip, found->pc);
	return (tf);
}
