/* Putting the probe between FreeBSD and the machine. */
#include "harness/engine/qemu/guest/freebsd/bsd.h"

#define SI_SUB_SYSCALLS 0xD800000
#define CR0_WP 0x10000
#define JMP_REL32 0xE9

struct sysinit {
	uint32_t subsystem, order;
	const void *next;
	void (*function)(void);
	const void *data;
};

extern char bsd_DELAY[], bsd_sys_getpid[], bsd_vpanic[], bsd_start_exceptions[],
    bsd_end_exceptions[];
void bsd_nmi_register_handler(int (*handler)(void *));
void *bsd_pmap_mapdev(uint64_t address, size_t size);
void probe_lacks(void);

void
kernel_write(void *to, const void *from, size_t size)
{
	uint64_t cr0, flags = interrupts_disable();

	__asm__ volatile("mov %%cr0, %0" : "=r"(cr0));
	__asm__ volatile("mov %0, %%cr0" : : "r"(cr0 & ~CR0_WP) : "memory");
	memcpy(to, from, size);
	__asm__ volatile("mov %0, %%cr0" : : "r"(cr0) : "memory");
	interrupts_restore(flags);
}

void
kernel_replace(void *function, const void *ours)
{
	struct {
		uint8_t opcode;
		uint32_t distance;
	} __attribute__((packed)) jump = { JMP_REL32,
		(uint32_t)((uintptr_t)ours - (uintptr_t)function -
		    sizeof(jump)) };

	kernel_write(function, &jump, sizeof(jump));
}

static int64_t
serve(uintptr_t *service, const char *name, uintptr_t a0, uintptr_t a1,
    uintptr_t a2)
{
	int64_t result;

	probe_acquire();
	if (*service == 0)
		*service = kernel_resolve(name);
	result = ((int64_t (*)(uintptr_t, uintptr_t, uintptr_t))*service)(
	    a0, a1, a2);
	probe_release();
	return (result);
}

/* These reach the PMU for hwpmc; the simulated kernel's reach the model. */
#define SERVICES(X)             \
	X(lapic_disable_pcint)  \
	X(lapic_enable_pcint)   \
	X(lapic_reenable_pcint) \
	X(nmi_register_handler) \
	X(nmi_remove_handler)   \
	X(rdmsr_safe)           \
	X(wrmsr_safe)           \
	X(x86_msr_op)

#define DEFINE(name)                                                         \
	extern char theirs_##name[] __asm__("bsd_" #name);                   \
	static int64_t ours_##name(uintptr_t a0, uintptr_t a1, uintptr_t a2) \
	{                                                                    \
		static uintptr_t service;                                    \
                                                                             \
		return (serve(&service, #name, a0, a1, a2));                 \
	}
#define REPLACE(name) kernel_replace(theirs_##name, ours_##name);

SERVICES(DEFINE)

#define IDENTITY(type, name, assign)                              \
	do {                                                      \
		extern type bsd_##name;                           \
                                                                  \
		bsd_##name assign *(type *)kernel_resolve(#name); \
	} while (0)

/* The kernel goes on needing the features that it has found in QEMU's CPU. */
static void
take_profile(void)
{
	IDENTITY(uint32_t, amd_feature, |=);
	IDENTITY(uint32_t, amd_feature2, =);
	IDENTITY(uint32_t, cpu_exthigh, =);
	IDENTITY(uint32_t, cpu_feature2, |=);
	IDENTITY(uint32_t, cpu_high, =);
	IDENTITY(uint32_t, cpu_id, =);
	IDENTITY(uint32_t, cpu_power_ecx, =);
	IDENTITY(uint32_t, cpu_stdext_feature3, |=);
	IDENTITY(uint32_t, cpu_vendor_id, =);
	IDENTITY(uint64_t, tsc_freq, =);
	IDENTITY(int, tsc_is_invariant, =);
	IDENTITY(int, tsc_perf_stat, =);
	IDENTITY(int, vm_guest, =);
}

static int
on_nmi(void *trapframe)
{
	probe_nmi(trapframe, false);
	return (1);
}

/*
 * FreeBSD's own would take many seconds to stop the other CPUs and reset.  If
 * a bad argument makes this one fault, it comes here again and reports that.
 */
[[gnu::format(printf, 1, 0)]] static void
on_panic(const char *format, va_list ap)
{
	const char *trap;
	uintptr_t cr2;

	__asm__ volatile("mov %%cr2, %0" : "=r"(cr2));
	probe_enter();
	if (strcmp(format, "%s") != 0) {
		panic_report(format, ap);
		run_end();
	}
	if (strcmp(trap = va_arg(ap, const char *), "page fault") == 0)
		kernel_panic("page-fault", "page fault at address %#lx", cr2);
	kernel_panic("trap", "%s", trap);
}

/* Before the driver initialises, and while nothing else uses the probe. */
void
kernel_take_over(void)
{
	trap_handlers = (struct range){ (uintptr_t)bsd_start_exceptions,
		(size_t)(bsd_end_exceptions - bsd_start_exceptions) };
	clock_init(bsd_pmap_mapdev(HPET_ADDRESS, BSD_PAGE_SIZE));
	bsd_printf(CONSOLE_MARK);
	gates_init();
	take_profile();
	bsd_nmi_register_handler(on_nmi);
	SERVICES(REPLACE)
	kernel_replace(bsd_DELAY, kernel_delay);
	kernel_replace(bsd_vpanic, on_panic);
}

/* The host binds to this what only the simulated kernel's services call. */
void
probe_lacks(void)
{
	run_cannot("the scenario needs a service that the probe lacks");
}

/* The rest begins when init makes its first system call. */
static void
attach(void)
{
	driver_hold_back();
	kernel_replace(bsd_sys_getpid, agent_syscall);
}

static struct sysinit record = { SI_SUB_SYSCALLS - 1, .function = attach };
static const struct sysinit *const listed
    __attribute__((used, section("set_sysinit_set"))) = &record;
