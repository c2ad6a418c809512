/* User processes, as process-mode PMCs and the log file know them. */
#ifndef KERNEL_PROCESS_H
#define KERNEL_PROCESS_H

#include "harness/kernel/kernel.h"

/* The scenario's processes are numbered, so that a word can hold a set. */
#define MAX_PROGRAMS 64

struct process {
	struct kproc *proc;
	struct process *next;
	struct task *tasks; /* its living threads, newest first */
	uint64_t bit;	    /* its place in a set, or 0 */
};

/* A thread that takes turns at the CPUs; see timeshare.c. */
struct task {
	struct kthread *td;
	struct process *process; /* NULL for a CPU's own workload */
	struct task *sibling;
	struct task *next; /* in the run queue */
	const struct workload *work;
	uint32_t turns;
	bool is_switched_in;
	void (*errand)(void *);
	void *arg;
};

/* For EV_SWITCH. */
enum switch_phase {
	SWITCH_IN_BEGINS,
	SWITCH_IN_ENDS,
	SWITCH_OUT_BEGINS,
	SWITCH_OUT_ENDS,
};

/* For EV_PROCESS. */
enum process_change {
	PROCESS_FORKS,
	PROCESS_EXECS,
	PROCESS_GAINED_PRIVILEGE,
	PROCESS_EXITS,
};

/* For EV_RECORD.  Only a call chain has the ids and the address. */
struct record {
	uint32_t type; /* PMCLOG_TYPE_*, or 0 for bytes that make no record */
	uint32_t pid;
	uint32_t tid;
	uint32_t pmc_id;
	uint32_t cpu;
	uint64_t tsc;
	uintptr_t pc;
};

/* process.c */
void processes_init(void);
struct process *process_create(struct process *parent, uint64_t bit);
void process_set_user(struct process *p, uint32_t uid);
void process_link_thread(struct process *p, struct task *t);
void process_unlink_thread(struct task *t);
void process_set_flag(struct process *p, uint32_t flag);

/* lifecycle.c; all but the first run as a thread of the process. */
void program_launch(struct process *p, const struct workload *w);
void program_fork(struct process *child);
void program_exec(bool is_setuid);
void program_map(void);
void program_add_thread(const struct workload *w);
[[noreturn]] void program_end_thread(void);
[[noreturn]] void program_exit(void);

/* timeshare.c */
struct task *task_create(struct process *p, const struct workload *w);
void task_start(struct task *t);
struct task *task_current(void);
void task_do(struct task *t, void (*errand)(void *), void *arg);
[[noreturn]] void task_exit(void);
uint64_t timeshare(void);
extern bool is_timesharing;

/* workload.c */
void workload_main(void *workload);
void workload_set_mix(struct kcpu *c, const struct workload *w);

/* frames.c */
bool frame_is_leaf(uintptr_t pc);

/* module.c */
void module_process_fork(const struct kproc *parent, const struct kproc *child);

/* soft.c */
void soft_init(void);
void soft_fire(void);

/* hwpmc.c */
void hwpmc_notify(enum op op, const struct kthread *td, int what, void *arg);
bool hwpmc_follows(const struct kproc *p);

#endif
