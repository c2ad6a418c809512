/*
 * The stand-in guest: the simulated kernel's services on real CPUs, with the
 * probe linked in.  A CPU keeps its turn while it runs the driver, and gives it
 * up only to wait; so NMIs land at any instruction, but threads do not race.
 */
#ifndef GUEST_STANDIN_H
#define GUEST_STANDIN_H

#include "harness/engine/qemu/guest/probe/probe.h"

#define PAGE ((uintptr_t)BSD_PAGE_SIZE)
#define USER_CODE 0x1B
#define WAKE_VECTOR 32 /* from the local timer, or another CPU */

/* The top GiB of addresses ends with the devices, and is otherwise empty. */
#define DEVICE(address) ((volatile void *)(0xFFFFFFFF00000000 | (address)))
#define NOWHERE 0xFFFFFFFFC0000000

/* entry.S */
void user_run(uintptr_t pc, uint64_t *kernel_stack);
void stack_switch(void **from, void *to);

/* cpu.c */
void cpu_setup(int cpu);
void cpus_start(void);
void cpu_wake(int cpu);
void cpu_wake_at(uint64_t tsc);
void cpu_acknowledge(void);
void cpu_wait(uintptr_t user_pc);

/* link.c */
void link_driver(const uint32_t *metadata);

/* memory.c */
void memory_init(uint64_t first_free);
void memory_use(void);
bool memory_fault(uintptr_t address);

/* sched.c */
__attribute__((noreturn)) void sched_join(void);

/* stack.c */
extern uintptr_t user_text;

/* trap.c */
void traps_init(void);

#endif
