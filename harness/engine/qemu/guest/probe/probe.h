/*
 * The probe: the machine model and the scenario's player, inside a guest.  It
 * is built from the sources that the native engine runs, which expect a single
 * thread.  So the CPUs take turns: one at a time is inside, with interrupts
 * off, and `kern' describes that one.
 */
#ifndef GUEST_PROBE_H
#define GUEST_PROBE_H

#include "harness/engine/qemu/wire.h"

#define HPET_ADDRESS 0xFED00000UL

extern const struct handover *handover;

#define ABI (&handover->play.subject->abi)

/* turn.c.  The second pair nests; pass probe_leave() what entering returned. */
void probe_acquire(void);
void probe_release(void);
bool probe_enter(void);
void probe_leave(bool was_inside);
bool probe_is_inside(void);

/* clock.c */
void clock_init(volatile void *hpet);
void clock_start(void);
void clock_update(void);
void clock_spend(uint64_t ps);
uint64_t clock_now_ps(void);
uint64_t clock_tsc_at(uint64_t ps);
void alarms_set(void);
void alarm_rang(void);
void alarm_snooze(void);

/* gate.c */
void gate_set(int vector, void (*handler)(void), int stack);
void gates_init(void);
void gate_serve(struct site_registers *r);
void probe_nmi(void *trapframe, bool may_nest);

/* stream.c */
extern struct call *latest_call; /* the director's */

/* unwind.c; a return address in `trap_handlers' has a trap frame above it. */
extern struct range trap_handlers;
void unwind(struct backtrace *b);

/* From each guest: the thread that is running on this CPU. */
struct kthread *guest_thread(struct kcpu *c);

static inline uint64_t
pcpu_get(struct layout member)
{
	uint64_t value;

	__asm__ volatile("movq %%gs:(%1), %0"
	    : "=r"(value)
	    : "r"((uint64_t)member.offset));
	return (member.size == sizeof(value) ? value : (uint32_t)value);
}

static inline int
this_cpu(void)
{
	return ((int)pcpu_get(ABI->pc_cpuid));
}

static inline void *
this_thread(void)
{
	return ((void *)pcpu_get(ABI->pc_curthread));
}

/* QEMU runs one CPU at a time, and this makes it move on to the next. */
static inline void
give_way(void)
{
	__asm__ volatile("pause" : : : "memory");
}

static inline uint64_t
interrupts_disable(void)
{
	uint64_t flags;

	__asm__ volatile("pushfq; popq %0; cli" : "=r"(flags) : : "memory");
	return (flags);
}

static inline void
interrupts_restore(uint64_t flags)
{
	__asm__ volatile("pushq %0; popfq" : : "r"(flags) : "memory", "cc");
}

#endif
