/*
 * What happens in a run.  The kernel and the machine emit events; the rules
 * see nothing else.
 */
#ifndef KERNEL_EVENT_H
#define KERNEL_EVENT_H

#include "harness/subject/subject.h"
#include "sim/sim.h"

/* Why the kernel has entered the module. */
enum op {
	OP_NONE,
	OP_LOAD,
	OP_UNLOAD,
	OP_SHUTDOWN,
	OP_START,
	OP_STOP,
	OP_SYSCALL,
	OP_EXIT,
	OP_CALLCHAIN,
	OP_HARDCLOCK,
	OP_NMI,
	OP_SWITCH,
	OP_FORK,
	OP_EXEC,
	OP_MAP,
	OP_THREAD,
	OP_SOFT,
	OP_LOG,
};

/* A result that a call must give, if it is not one number. */
#define EXPECT_ERROR (-1)
#define EXPECT_ANYTHING (-2)

struct call {
	enum op op;
	int expect;
	uint32_t
	    number; /* counts the starts; each has its own callback argument */
	uint64_t
	    reload; /* asked for by a start, or by userland for a sampler */
	uintptr_t function;
	uint64_t began_ps;
	bool starts_pmc;    /* userland starts a PMC of its own */
	bool ends_pmcs;	    /* and here loses them all */
	bool was_sabotaged; /* a failure was injected into it */
};

/* What a thread holds, and so what it may do. */
struct context {
	int critical; /* nesting, spin locks included */
	int spinlocks;
	int mutexes;
	int sx_locks;
	int epochs;
	int pins;
	int bound_cpu; /* or -1 */
	int priority;
};

/* What an NMI found. */
struct interrupted {
	uint32_t pid;
	uint32_t tid;
	uint16_t frames; /* in its user call chain */
	uint16_t kernel_frames;
	bool in_user_mode;
	bool is_user_thread;
	uintptr_t pc;
};

struct nmi {
	struct interrupted thread;
	const struct sim_cpu *cpu;
};

struct sample {
	uint32_t pid, tid, cpu, nframes, flags, pmc_id, freq_mhz, reserved;
	uint64_t tsc;
	const uintptr_t *pcs;
	uintptr_t arg;
	unsigned callback; /* which of the two it came through */
};

struct allocation {
	uintptr_t start;
	size_t size;
	struct trail trail; /* where it was allocated, or later freed */
	enum op made_in;
	uint16_t live_locks;
	bool is_free;
};

/* One row of one CPU, as PMC_OP_GETPMCINFO shows it. */
struct row {
	uint8_t class;
	uint8_t disposition;
	bool is_enabled;
	bool is_taken;
};

enum audit_time {
	AUDIT_BOOTED,
	AUDIT_LOADED,
	AUDIT_RELEASED, /* every user of the PMU has finished */
	AUDIT_UNLOADED,
};

struct audit {
	const struct sim_cpu *cpu;
	const struct row *rows; /* while the driver is loaded */
	unsigned nrows;
	int ss_count;
	int handlers; /* NMI and event handlers that are registered */
};

#define EVENT_KINDS(X)                                                         \
	X(CALL)	       /* the event's call begins */                           \
	X(RETURN)      /* a: its result */                                     \
	X(KEPT)	       /* detail: contexts on entry and on return */           \
	X(RDMSR)       /* a: address, b: value */                              \
	X(WRMSR)       /* likewise */                                          \
	X(GP)	       /* likewise; detail: the instruction's name */          \
	X(LOAD)	       /* a: counter, b: events to its overflow */             \
	X(ENABLE)      /* likewise, outside an NMI; detail: the sim_cpu */     \
	X(OVERFLOW)    /* a: counter, b: TSC */                                \
	X(NMI)	       /* a: causes; detail: struct nmi */                     \
	X(IRET)	       /* a: claimed, b: causes; detail: the sim_cpu */        \
	X(HARDCLOCK)   /* only one that sweeps */                              \
	X(SAMPLE)      /* a: MHz, b: flags; detail: struct sample */           \
	X(LOGGED)      /* a: the PMC's id */                                   \
	X(RECORD)      /* a: its type; detail: see process.h */                \
	X(SWITCH)      /* a: phase, b: tid; detail: struct process */          \
	X(PROCESS)     /* a: the change, b: a child's bit; likewise */         \
	X(SOFT)	       /* a software event */                                  \
	X(PMC)	       /* see user_pmc.h */                                    \
	X(SLEEPY)      /* a: how it waits, b: its name; detail: context */     \
	X(LOCK_MISUSE) /* a: the kind's name; detail: text */                  \
	X(BAD_ACCESS)  /* a: address, b: size << 1 | write; detail: block */   \
	X(BAD_FREE)    /* a: address; detail: the allocation, if any */        \
	X(LEAK)	       /* a: how many in all; detail: struct allocation */     \
	X(PANIC)       /* a: the kind's name; detail: text */                  \
	X(HANG)	       /* likewise */                                          \
	X(INJECT)      /* a: the step's name, b: whether the CPU is excused */ \
	X(CHECKPOINT)  /* before a use of the PMU ends; detail: the sim_cpu */ \
	X(SETTLED)     /* every CPU has ticked, halted, for a while */         \
	X(NUDGE)       /* the scheduler steps in; a: how, b: at which step */  \
	X(RESUME)      /* and lets the thread go on */                         \
	X(JOIN)	       /* a race's threads have all finished */                \
	X(AUDIT)       /* a: enum audit_time; detail: struct audit */          \
	X(ARMED)       /* this and the rest are the ledger's: see ledger.h */  \
	X(PMI)                                                                 \
	X(WAITING)                                                             \
	X(DELIVERED)                                                           \
	X(ENDED)

#define EVENT_ENUMERATE(name) EV_##name,
enum event_kind {
	EVENT_KINDS(EVENT_ENUMERATE) NEVENT_KINDS
};

/* How a service may wait, for EV_SLEEPY. */
enum wait_kind {
	WAIT_BLOCKS, /* on a mutex, or in the allocator */
	WAIT_SLEEPS,
	WAIT_MIGRATES,
};

struct event {
	uint8_t kind;
	uint16_t cpu;
	uint32_t pc; /* a return address in the module, or 0 */
	uint64_t time_ps;
	uint64_t a;
	uint64_t b;
	struct call *call;
	const void *detail; /* valid only while the event is observed */
};

/* From harness/rules/.  An event is written straight into its CPU's history. */
struct event *history_next(int cpu);
void rules_observe(const struct event *ev);

#endif
