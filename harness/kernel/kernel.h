/*
 * The simulated kernel: the FreeBSD services that hwpmc imports, on one host
 * thread and one simulated clock.  A module's code takes no simulated time;
 * time passes when it waits, or pays for an MSR access.
 */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include "harness/engine/engine.h"
#include "harness/kernel/event.h"
#include "harness/kernel/freebsd.h"
#include "harness/kernel/zone.h"

#define MAX_HELD_LOCKS 16
#define LOCK_WORDS 8 /* room for a struct mtx or sx */
#define MAX_FRAMES 500
#define FRAME_SPACING 16 /* between the addresses in a call chain */

struct kernel_config {
	uint32_t hz;
	uint32_t nsamples;
	uint32_t callchaindepth;
	uint32_t mincount;
	bool idle_ticks;  /* kern.eventtimer.idletick */
	bool apic_pmi;	  /* the counter interrupt can be enabled */
	bool hwpmc_hooks; /* options HWPMC_HOOKS */
};

enum workload_kind {
	WORK_KERNEL,
	WORK_USER,
	WORK_SYSCALLS,
};

struct workload {
	enum workload_kind kind;
	uint32_t frames;
	uint64_t user_ps; /* between system calls */
	uint64_t syscall_ps;
	uint64_t slice_ps; /* a program's turn at a CPU */
	bool has_rates;
	uint32_t per_mille[SIM_NEVENTS];
};

struct kproc {
	void *image; /* its struct proc */
	uint32_t pid;
	bool is_kernel;
};

struct held_lock {
	uintptr_t *word;
	enum lock_kind {
		LOCK_SPIN,
		LOCK_MUTEX,
		LOCK_SX,
		LOCK_SX_SHARED
	} kind;
};

struct kthread {
	struct fiber fiber;
	struct kcpu *cpu;
	struct call *call;
	struct kthread *next; /* among the actors */
	enum {
		THREAD_RUNNABLE,
		THREAD_ASLEEP,
		THREAD_DONE
	} state;
	const void *channel;
	uint64_t wake_ps;

	/* Its struct thread, and the members that a module changes inline. */
	void *image;
	uint32_t *critnest;
	int *pinned;
	uint8_t *priority;

	struct kproc *proc;
	uint32_t tid;
	uint32_t frames;
	void *kernel_frame; /* trap frames */
	void *user_frame;
	bool in_user_mode;
	bool is_bound;
	int interrupts; /* handlers that are running on its stack */
	int spinlocks;
	int epochs;
	uint32_t epoch_exits;
	int nheld;
	struct held_lock held[MAX_HELD_LOCKS];

	void (*main)(void *);
	void *arg;
};

struct kcpu {
	struct kthread *current;
	struct kthread *workload; /* runs, or idles, when no actor does */
	int id;
	int runnable;	   /* actors */
	uint64_t timer_ps; /* when an actor's sleep here ends */
	uint64_t last_tick;
	bool is_tickless;
	uint32_t nmis;
	char *pcpu;
	uint8_t *sampled; /* pmc_sampled */
	struct sim_cpu sim;
};

struct kernel {
	long countdown;		      /* steps until step_expired() */
	uint64_t expiry;	      /* the number of that step */
	const volatile void *touched; /* by the last instrumented access */
	bool writes_back; /* this step stores where the last one loaded */
	struct kcpu *cpu;
	struct kthread *td;
	uint64_t now_ps;
	uint64_t tick; /* whole ticks since time zero */
	uint64_t next_tick_ps;
	uint64_t tick_ps;
	uint64_t deadline_ps; /* a call that is still running then hangs */

	struct kcpu *cpus;
	int ncpus;
	struct kthread *actors; /* every thread but the workloads */
	struct kproc *proc0;
	bool is_parked; /* the workloads are halted, with the ticks running */
	bool is_quiet;	/* nobody will ask where anything happened */
	bool is_observing;
	bool has_real_nmis; /* in a guest; nobody polls for them */

	const struct subject *subject;
	const struct abi *abi;
	struct kernel_config config;
	struct sim_machine machine;
};

extern struct kernel kern;

/* Make a function or variable of ours available to modules. */
struct export
{
	const char *name;
	const volatile void *address;
};
#define EXPORT(name, object)                                                  \
	static const struct export export_##name                              \
	    __attribute__((used, section("exports"), aligned(16))) = { #name, \
		    (const volatile void *)&(object) }

/* A variable that modules know by the same name. */
#define EXPORT_DATA(type, name)     \
	static RUN_STATE type name; \
	EXPORT(name, name)

/* boot.c */
uintptr_t kernel_resolve(const char *name);
void kernel_boot(const struct subject *s, const struct sim_profile *profile,
    const struct kernel_config *config, int ncpus);

/* identify.c */
void cpu_identify(void);
bool cpu_has_aperf(void);

/* sched.c */
void sched_init(void);
void sched_set_time(uint64_t now_ps);
void sched_resume(struct kthread *from, struct kcpu *c);
void sched_reconsider(void);
void sched_switch(void);
void cpu_spend(uint64_t ps);

/* queue.c */
void queue_init(void);
void sched_begin(void);
void sched_poke(struct kcpu *c);
void cpu_sync(struct kcpu *c);
void cpu_step(uint64_t until_ps);
void cpu_stall(uint64_t ps);
uint64_t cpu_wake_ps(const struct kcpu *c);

/* steps.c */
void steps_init(void);
void step_alarm(uint64_t number, void (*ring)(void));
void step_expired(void);

/* snapshot.c */
void snapshot_take(void);
void snapshot_restore(void);

/* interrupt.c */
bool cpu_has_work(const struct kcpu *c);
void cpu_poll(void);
void cpu_outlast_skid(void);
void cpu_nmi(struct kcpu *c, unsigned causes);
uint64_t cpu_next_tick_ps(struct kcpu *c);
int nmi_handler_count(void);

/* thread.c */
struct kproc *proc_create(bool is_kernel);
struct kthread *thread_create(struct kproc *p, struct kcpu *c, uint32_t frames,
    void (*main)(void *), void *arg);
void thread_start(struct kthread *td);
[[noreturn]] void thread_exit(void);
void thread_migrate(struct kcpu *to);
void thread_bind(int cpu);
bool thread_sleep(const void *channel, uint64_t wake_ps);
void thread_wakeup(const void *channel);
void thread_expire_timers(struct kcpu *c);

/* timeshare.c */
void task_switch_out(void);
void task_switch_in(void);

/* frames.c */
void frames_init(void);
void frames_build(struct kthread *td);
void *frames_interrupt(struct kthread *td, struct interrupted *found);
void frames_enter_syscall(struct kthread *td);
uintptr_t frame_pc(bool user, uint32_t tid, uint32_t depth);

/* workload.c */
void workload_start(struct kcpu *c, const struct workload *w);
void workloads_park(bool parked);

/* context.c */
struct context context_now(void);
bool context_may_wait(enum wait_kind how, const char *service);
void spinlock_enter(void);
void spinlock_exit(void);
struct call *call_new(struct call call);
int64_t kernel_call(
    struct call *call, uintptr_t a0, uintptr_t a1, uintptr_t a2, uintptr_t a3);
int64_t kernel_upcall(struct call *call, uintptr_t function, uintptr_t a0,
    uintptr_t a1, uintptr_t a2);

/* lock.c */
[[gnu::format(printf, 2, 3)]]
void lock_misuse(const char *kind, const char *format, ...);
uintptr_t *lock_word(const void *lock);
void lock_init(
    uintptr_t *word, const char *name, enum lock_kind kind, int options);
void lock_acquire(uintptr_t *word, enum lock_kind kind);
void lock_release(uintptr_t *word, enum lock_kind kind);

/* inline_lock.c */
void locks_notice_release(void);

/* heap.c */
void *heap_alloc(size_t size, int flags);
void heap_free(void *p);
struct allocation *heap_find(uintptr_t address);
void heap_check(const volatile void *p, size_t size, bool write);
size_t heap_live_blocks(void);
void heap_audit(void);

/* counter.c */
size_t counters_size(int ncpus);
void counters_init(size_t offset);

/* machine.c */
void machine_init(void);
void machine_note_enabled(
    const struct sim_cpu *cpu, uint32_t pc, uint32_t before);
void machine_site(enum site_kind kind, struct site_registers *r);

/* module.c */
int module_start(int expect);
void module_end(enum op op);
bool module_is_up(void);
void module_tune(const char *name, uint32_t value);
int module_syscall(int code, void *data, struct call call);
void module_process_exit(const struct kproc *p, bool owns_pmcs);
int event_handler_count(void);

/* hwpmc.c */
struct hwpmc_globals {
	uintptr_t hook;
	uintptr_t intr;
	int ss_count;
	bool trap_calls_intr; /* as it did before FreeBSD 15 */
	uint64_t sx[LOCK_WORDS];
};
extern struct hwpmc_globals hwpmc;
void hwpmc_init(void);

/* fail.c */
enum fallible {
	FAIL_NOTHING,
	FAIL_INACTIVE,
	FAIL_ALLOCATE,
	FAIL_CONFIG,
	FAIL_WRITE,
	FAIL_READ,
	FAIL_START,
	FAIL_MALLOC,
};
extern const char *const fallible_names[];
void fail_arm(const struct call *call, enum fallible step, int cpu);
bool fail_now(enum fallible step, int cpu);

/* libkern.c */
[[gnu::format(printf, 1, 0)]]
void panic_report(const char *format, va_list ap);
[[noreturn, gnu::format(printf, 2, 3)]]
void kernel_panic(const char *kind, const char *format, ...);

static inline void
emit_on(const struct sim_cpu *cpu, enum event_kind kind, uint32_t pc,
    uint64_t a, uint64_t b, const void *detail)
{
	struct event *ev = history_next(cpu->id);

	*ev = (struct event){ kind, (uint16_t)cpu->id, pc, cpu->now_ps, a, b,
		kern.td->call, detail };
	rules_observe(ev);
}

static inline void
emit(enum event_kind kind, uint64_t a, uint64_t b, const void *detail)
{
	emit_on(&kern.cpu->sim, kind, 0, a, b, detail);
}

/* How many steps have been taken since boot. */
static inline uint64_t
kern_steps(void)
{
	return (kern.expiry - 1 - (uint64_t)kern.countdown);
}

/* Each memory access, privileged instruction and kernel call is one step. */
static inline void
step(void)
{
	if (--kern.countdown < 0)
		step_expired();
}

#endif
