/* Faults, interrupts and NMIs. */
#include "harness/engine/internal.h"
#include "harness/engine/qemu/guest/kernel/standin.h"

#define STUB_SIZE 16
#define MAX_TRAPFRAME 256
#define FAULT_STACK 1
#define HLT 0xF4

enum vector {
	DIVIDE_ERROR = 0,
	NMI = 2,
	DOUBLE_FAULT = 8,
	STACK_FAULT = 12,
	GENERAL_PROTECTION = 13,
	PAGE_FAULT = 14,
};

struct trap {
	uint64_t rbp, return_pc, vector, error, rip, cs, flags, rsp;
};

void trap_stubs(void); /* entry.S */
void trap(const struct trap *t);

void
traps_init(void)
{
	for (int vector = 0; vector <= WAKE_VECTOR; vector++)
		gate_set(vector,
		    (void (*)(void))(
			(uintptr_t)trap_stubs + (uintptr_t)vector * STUB_SIZE),
		    vector == DOUBLE_FAULT ? FAULT_STACK : 0);
}

/* The model has a latch of its own, and a handler may end in a thread switch.
 */
static void
unblock_nmis(void)
{
	__asm__ volatile("mov %%rsp, %%rax; push $0; push %%rax; pushfq; "
			 "push $8; push $1f; iretq; 1:"
	    :
	    :
	    : "rax", "memory");
}

static void
nmi(const struct trap *t)
{
	uint64_t frame[MAX_TRAPFRAME / sizeof(uint64_t)] = {};

	abi_set(frame, ABI->tf_cs, t->cs);
	abi_set(frame, ABI->tf_rbp, t->rbp);
	abi_set(frame, ABI->tf_rip, t->rip);
	abi_set(frame, ABI->tf_rsp, t->rsp);
	unblock_nmis();
	probe_nmi(frame, range_has(kern.subject->module->code, t->rip));
	/* It may have come between working out how long to wait and waiting. */
	if (t->cs != USER_CODE && ((const uint8_t *)t->rip)[-1] != HLT &&
	    !probe_is_inside())
		cpu_wake(this_cpu());
}

static enum fault
fault_of(enum vector vector)
{
	switch (vector) {
	case DIVIDE_ERROR:
		return (FAULT_DIVIDE);
	case STACK_FAULT:
	case GENERAL_PROTECTION:
		return (FAULT_PROTECTION);
	case DOUBLE_FAULT: /* A page fault found no room for its frame. */
	case PAGE_FAULT:
		return (FAULT_PAGE);
	default:
		return (FAULT_INSTRUCTION);
	}
}

static void
fault(const struct trap *t)
{
	uintptr_t address;

	__asm__ volatile("mov %%cr2, %0" : "=r"(address));
	if (t->vector == PAGE_FAULT && memory_fault(address))
		return;
	if (kern.td == nullptr || !probe_enter() ||
	    kern.td->call->op == OP_NONE)
		run_cannot(
		    "the stand-in guest itself crashed (trap %lu at %#lx, "
		    "address %#lx)",
		    t->vector, t->rip, address);
	fault_report(fault_of(t->vector), address);
}

void
trap(const struct trap *t)
{
	if (t->vector == WAKE_VECTOR)
		cpu_acknowledge();
	else if (t->vector == NMI)
		nmi(t);
	else
		fault(t);
}
