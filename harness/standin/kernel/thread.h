/* Threads, processes, scheduling and time. */

#define P_KPROC 0x00000004
#define P_HWPMC 0x00800000
#define TDP_CALLCHAIN 0x00400000
#define PRI_MIN 0
#define PWAIT 0
#define SIGBUS 10

struct proc {
	struct thread *p_thread; /* FreeBSD has a list of them */
	int p_flag;
	pid_t p_pid;
	char p_comm[20];
};

struct thread {
	struct mtx *td_lock;
	struct proc *td_proc;
	struct trapframe *td_frame;
	vm_offset_t td_kstack;
	int td_kstack_pages;
	lwpid_t td_tid;
	int td_oncpu;
	int td_pflags;
	int td_pinned;
	u_int td_critnest;
	u_int td_pmcpend;
	u_char td_priority;
};

extern struct proc proc0;
#define curthread PCPU_GET(curthread)
#define curproc (curthread->td_proc)
#define FIRST_THREAD_IN_PROC(p) ((p)->p_thread)

void critical_enter_KBI(void);
void critical_exit_KBI(void);
#define critical_enter critical_enter_KBI
#define critical_exit critical_exit_KBI
#define CRITICAL_ASSERT(td) MPASS((td)->td_critnest >= 1)

/* Unlike FreeBSD's, intr_disable() is also a critical section. */
void spinlock_enter(void);
void spinlock_exit(void);
#define intr_disable() (spinlock_enter(), (register_t)0)
#define intr_restore(saved) ((void)(saved), spinlock_exit())

void sched_bind(struct thread *td, int cpu);
void sched_unbind(struct thread *td);
int sched_is_bound(struct thread *td);
void sched_prio(struct thread *td, u_char priority);
#define sched_pin() (curthread->td_pinned++, __compiler_membar())
#define sched_unpin() (__compiler_membar(), (void)curthread->td_pinned--)

#define SBT_1S ((sbintime_t)1 << 32)
#define SBT_1MS (SBT_1S / 1000)
#define SBT_1US (SBT_1S / 1000000)
#define C_HARDCLOCK 0x0100

extern volatile int ticks;
extern int hz;
extern sbintime_t tick_sbt;

void DELAY(int microseconds);
#define cpu_spinwait() __asm __volatile(PADDED("pause")::: "memory")

struct lock_object;
int pause_sbt(const char *why, sbintime_t time, sbintime_t slack, int flags);
int _sleep(const void *channel, struct lock_object *lock, int priority,
    const char *why, sbintime_t time, sbintime_t slack, int flags);
void wakeup(const void *channel);
void wakeup_one(const void *channel);
#define pause(why, nticks) pause_sbt(why, tick_sbt *(nticks), 0, C_HARDCLOCK)
#define tsleep(channel, priority, why, nticks) \
	_sleep(channel, NULL, priority, why, tick_sbt *(nticks), 0, C_HARDCLOCK)
#define msleep(channel, lock, priority, why, nticks)         \
	_sleep(channel, &(lock)->lock_object, priority, why, \
	    tick_sbt *(nticks), 0, C_HARDCLOCK)
#define mtx_sleep msleep
#define sx_sleep msleep

void smp_rendezvous(void (*setup)(void *), void (*action)(void *),
    void (*teardown)(void *), void *arg);
void smp_no_rendezvous_barrier(void *arg);

struct rendezvous_call {
	cpuset_t cpus;
	void (*steps[3])(void *);
	void *arg;
};

static inline void
rendezvous_if_chosen(void *arg)
{
	const struct rendezvous_call *r = arg;

	for (int i = 0; i < 3 && CPU_ISSET(curcpu, &r->cpus); i++)
		if (r->steps[i] != NULL)
			r->steps[i](r->arg);
}

/* Unlike FreeBSD's, it interrupts every CPU, with no barrier between steps. */
#define smp_rendezvous_cpus(cpus, setup, action, teardown, arg) \
	smp_rendezvous(NULL, rendezvous_if_chosen, NULL,        \
	    &(struct rendezvous_call){                          \
		cpus, { setup, action, teardown }, arg })
#define maybe_yield() ((void)0)

void addupc_intr(struct thread *td, uintfptr_t pc, u_int nticks);
void kern_psignal(struct proc *p, int signal);
