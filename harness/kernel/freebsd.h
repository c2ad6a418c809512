/*
 * Values of FreeBSD's that debug information does not give, being macros, or
 * that its stable system-call interface fixes.
 */
#ifndef KERNEL_FREEBSD_H
#define KERNEL_FREEBSD_H

enum {
	BSD_ENOENT = 2,
	BSD_EIO = 5,
	BSD_ENXIO = 6,
	BSD_EFAULT = 14,
	BSD_EINVAL = 22,
	BSD_EWOULDBLOCK = 35,
	BSD_ENAMETOOLONG = 63,
	BSD_ENOSYS = 78,
};

enum {
	MOD_LOAD,
	MOD_UNLOAD,
	MOD_SHUTDOWN,
};

enum {
	PMC_FN_PROCESS_EXEC = 1,
	PMC_FN_CSW_IN = 2,
	PMC_FN_CSW_OUT = 3,
	PMC_FN_DO_SAMPLES = 4,
	PMC_FN_MMAP = 7,
	PMC_FN_MUNMAP = 8,
	PMC_FN_USER_CALLCHAIN = 9,
	PMC_FN_SOFT_SAMPLING = 11,
	PMC_FN_THR_CREATE = 12,
	PMC_FN_THR_EXIT = 13,
	PMC_FN_THR_USERRET = 14,
	PMC_FN_THR_CREATE_LOG = 15,
	PMC_FN_THR_EXIT_LOG = 16,
};

/* These are checked against each module's debug information. */
#define PMC_CONSTANTS(X)          \
	X(PMC_OP_CONFIGURELOG, 0) \
	X(PMC_OP_GETPMCINFO, 5)   \
	X(PMC_OP_PMCADMIN, 6)     \
	X(PMC_OP_PMCALLOCATE, 7)  \
	X(PMC_OP_PMCATTACH, 8)    \
	X(PMC_OP_PMCDETACH, 9)    \
	X(PMC_OP_PMCGETMSR, 10)   \
	X(PMC_OP_PMCRELEASE, 11)  \
	X(PMC_OP_PMCRW, 12)       \
	X(PMC_OP_PMCSTART, 14)    \
	X(PMC_OP_PMCSTOP, 15)     \
	X(PMC_OP_CLOSELOG, 17)    \
	X(PMC_CLASS_K8, 2)        \
	X(PMC_CLASS_IAF, 6)       \
	X(PMC_CLASS_IAP, 7)       \
	X(PMC_CLASS_SOFT, 15)     \
	X(PMC_MODE_SS, 0)         \
	X(PMC_MODE_SC, 1)         \
	X(PMC_MODE_TS, 2)         \
	X(PMC_MODE_TC, 3)         \
	X(PMC_STATE_DISABLED, 0)  \
	X(PMC_STATE_FREE, 1)

#define PMC_ENUMERATE(name, value) name = (value),
enum {
	PMC_CONSTANTS(PMC_ENUMERATE)
};

enum {
	PMCLOG_TYPE_CLOSELOG = 1,
	PMCLOG_TYPE_INITIALIZE = 3,
	PMCLOG_TYPE_PROCEXEC = 9,
	PMCLOG_TYPE_PROCFORK = 11,
	PMCLOG_TYPE_SYSEXIT = 12,
	PMCLOG_TYPE_CALLCHAIN = 16,
};

#define PMC_VERSION 0x0A000000
#define PMC_CAP_USER 0x2
#define PMC_CAP_SYSTEM 0x4
#define PMC_EV_SOFT_FIRST 0x20000
#define PMC_F_DESCENDANTS 0x2
#define PMC_F_OLDVALUE 0x20
#define PMC_F_CALLCHAIN 0x80
#define PMC_F_EV_PMU 0x200
#define PMC_ID(cpu, mode, class, row) \
	((uint32_t)(cpu) << 20 | (mode) << 16 | (class) << 8 | (row))
#define PMC_ID_TO_CPU(id) ((id) >> 20)
#define PMC_SAMPLE_F_USERMODE 0x1
#define PMC_SAMPLE_F_FREQ_VALID 0x2

#define BSD_PAGE_SIZE 4096
#define C_HARDCLOCK 0x100
#define M_NOWAIT 0x1
#define M_WAITOK 0x2
#define M_ZERO 0x100
#define P_KPROC 0x4
#define P_WEXIT 0x2000
#define P_HWPMC 0x800000
#define TDP_CALLCHAIN 0x400000

#endif
