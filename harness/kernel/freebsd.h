/*
 * Values of FreeBSD's that debug information does not give, being macros, or
 * that its stable system-call interface fixes.
 */
#ifndef KERNEL_FREEBSD_H
#define KERNEL_FREEBSD_H

enum {
	BSD_EIO = 5,
	BSD_ENXIO = 6,
	BSD_EFAULT = 14,
	BSD_EINVAL = 22,
	BSD_EWOULDBLOCK = 35,
	BSD_ENOSYS = 78,
};

enum {
	MOD_LOAD,
	MOD_UNLOAD,
	MOD_SHUTDOWN,
};

enum {
	PMC_FN_DO_SAMPLES = 4,
	PMC_FN_USER_CALLCHAIN = 9,
	PMC_FN_THR_USERRET = 14,
};

enum {
	PMC_OP_CONFIGURELOG = 0,
	PMC_OP_GETPMCINFO = 5,
	PMC_OP_PMCADMIN = 6,
	PMC_OP_PMCALLOCATE = 7,
	PMC_OP_PMCRELEASE = 11,
	PMC_OP_PMCSTART = 14,
};

enum {
	PMC_CLASS_K8 = 2,
	PMC_CLASS_IAF = 6,
	PMC_CLASS_IAP = 7,
};

enum {
	PMC_MODE_SS,
	PMC_MODE_SC,
	PMC_MODE_TS,
	PMC_MODE_TC,
};

enum {
	PMC_STATE_DISABLED,
	PMC_STATE_FREE,
};

#define PMC_VERSION 0x0A000000
#define PMC_CAP_USER 0x2
#define PMC_CAP_SYSTEM 0x4
#define PMC_F_CALLCHAIN 0x80
#define PMC_F_EV_PMU 0x200
#define PMC_ID(cpu, mode, class, row) \
	((uint32_t)(cpu) << 20 | (mode) << 16 | (class) << 8 | (row))
#define PMC_SAMPLE_F_USERMODE 0x1
#define PMC_SAMPLE_F_FREQ_VALID 0x2

#define BSD_PAGE_SIZE 4096
#define C_HARDCLOCK 0x100
#define M_NOWAIT 0x1
#define M_WAITOK 0x2
#define M_ZERO 0x100
#define P_KPROC 0x4
#define TDP_CALLCHAIN 0x400000

#endif
