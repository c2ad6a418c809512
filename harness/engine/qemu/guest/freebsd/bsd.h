/*
 * The probe as a FreeBSD module.  The host binds bsd_NAME to the kernel's NAME,
 * static or not, and structures are reached through the driver's DWARF; so no
 * header of FreeBSD's is needed.  Call these only from outside the probe.
 */
#ifndef GUEST_BSD_H
#define GUEST_BSD_H

#include "harness/engine/qemu/guest/probe/probe.h"

/* Larger than the kernel's. */
struct sema {
	uint64_t opaque[32];
};

void bsd_sema_init(struct sema *s, int value, const char *name);
void bsd__sema_post(struct sema *s, const char *file, int line);
void bsd__sema_wait(struct sema *s, const char *file, int line);
int bsd__sema_timedwait(struct sema *s, int ticks, const char *file, int line);
int bsd_kproc_create(void (*main)(void *), void *arg, void **proc, int flags,
    int pages, const char *name, ...);
int bsd_printf(const char *format, ...);
int bsd_copyin(uintptr_t user, void *kernel, size_t size);
int bsd_copyout(const void *kernel, uintptr_t user, size_t size);

#define sema_post(s) bsd__sema_post(s, __FILE__, __LINE__)
#define sema_wait(s) bsd__sema_wait(s, __FILE__, __LINE__)
#define kproc_start(main, arg, name) \
	bsd_kproc_create(main, arg, nullptr, 0, 0, name)

/* attach.c */
void kernel_write(void *to, const void *from, size_t size);
void kernel_replace(void *function, const void *ours);
void kernel_take_over(void);

/* director.c */
void director_main(void *unused);
void director_return(void);

/* driver.c */
void driver_hold_back(void);

/* leak.c */
void leaks_begin(void);

/* process.c.  A user process, which spends its life in our system call. */
struct agent {
	struct kproc proc; /* first */
	void *thread;
	struct sema woken;
	int (*job)(struct agent *); /* returns an enum order */
	void *arg;
	bool is_awaited;
	bool repeats; /* it needs no waking for its next job */
};

int agent_syscall(void *thread);
struct agent *agent_create(void);
struct agent *agent_of(const void *image);
void agent_run(struct agent *a, int (*job)(struct agent *), void *arg);
void agent_end(struct agent *a);

/* workload.c */
void workloads_begin(void);
void kernel_delay(int microseconds);

#endif
