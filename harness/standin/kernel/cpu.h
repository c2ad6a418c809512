/* The processor: its instructions, its identity, and per-CPU data. */

#define MSR_TSC 0x010
#define MSR_MPERF 0x0e7
#define MSR_APERF 0x0e8
#define MSR_TSX_FORCE_ABORT 0x10f
#define MSR_DEBUGCTLMSR 0x1d9
#define MSR_HWCR 0xc0010015

#define CPU_VENDOR_AMD 0x1022
#define CPU_VENDOR_CENTAUR 0x111d
#define CPU_VENDOR_HYGON 0x1d94
#define CPU_VENDOR_INTEL 0x8086
#define CPUID2_PDCM 0x00008000
#define CPUID_PERF_STAT 0x00000001
#define CPUID_STDEXT3_TSXFA 0x00002000
#define AMDID2_IBS 0x00000400
#define AMDID2_PCXC 0x00800000
#define AMDID2_PNXC 0x01000000
#define AMDID2_PTSCEL2I 0x10000000
#define CPUID_TO_FAMILY(id) (((id) >> 8 & 0xf) + ((id) >> 20 & 0xff))
#define CPUID_TO_MODEL(id) (((id) >> 4 & 0xf) | ((id) >> 12 & 0xf0))
#define VM_GUEST_NO 0

extern u_int amd_feature, amd_feature2, cpu_exthigh, cpu_feature2, cpu_high,
    cpu_id, cpu_power_ecx, cpu_stdext_feature3, cpu_vendor_id;
extern int tsc_is_invariant, tsc_perf_stat, vm_guest;
extern uint64_t tsc_freq;

#define READ_PAIR(instruction, selector)      \
	({                                    \
		uint32_t high_, low_;         \
		__asm __volatile(instruction  \
		    : "=a"(low_), "=d"(high_) \
		    : "c"(selector));         \
		(uint64_t)high_ << 32 | low_; \
	})

/* The padding gives the loader room for a jump, whatever comes next. */
#define PADDED(instruction) instruction "; nopl (%%rax)"

static __always_inline uint64_t
rdmsr(u_int msr)
{
	return (READ_PAIR(PADDED("rdmsr"), msr));
}

static __always_inline uint64_t
rdpmc(u_int index)
{
	return (READ_PAIR(PADDED("rdpmc"), index));
}

static __always_inline uint64_t
rdtsc(void)
{
	return (READ_PAIR(PADDED("rdtsc"), 0));
}

#define rdtscp rdtsc
#define rdtsc_ordered rdtsc
#define get_cyclecount rdtsc

static __always_inline void
wrmsr(u_int msr, uint64_t value)
{
	__asm __volatile(PADDED("wrmsr")
	    :
	    : "c"(msr), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)));
}

static __always_inline void
do_cpuid(u_int leaf, u_int *regs)
{
	__asm __volatile(PADDED("cpuid")
	    : "=a"(regs[0]), "=b"(regs[1]), "=c"(regs[2]), "=d"(regs[3])
	    : "0"(leaf), "2"(0));
}

#define lfence __compiler_membar
#define mfence __compiler_membar

#define MSR_OP_WRITE 0x00000003
#define MSR_OP_RENDEZVOUS_ALL 0x40000000
void x86_msr_op(u_int msr, u_int op, uint64_t value, uint64_t *result);
int rdmsr_safe(u_int msr, uint64_t *value);
int wrmsr_safe(u_int msr, uint64_t value);

struct trapframe {
	register_t tf_rbp;
	register_t tf_rip;
	register_t tf_cs;
	register_t tf_rsp;
};
#define TRAPF_USERMODE(tf) (((tf)->tf_cs & 3) == 3)
#define TRAPF_PC(tf) ((tf)->tf_rip)

int lapic_enable_pcint(void);
void lapic_disable_pcint(void);
void lapic_reenable_pcint(void);
void nmi_register_handler(int (*handler)(struct trapframe *));
void nmi_remove_handler(int (*handler)(struct trapframe *));

struct pcpu {
	struct thread *pc_curthread;
	u_int pc_cpuid;
	int pc_domain;
	uintptr_t pc_dynamic;
};

#define PCPU_GET(member)                                           \
	({                                                         \
		__typeof(((struct pcpu *)0)->pc_##member) member_; \
		__asm __volatile("mov %%gs:%c1, %0"                \
		    : "=r"(member_)                                \
		    : "i"(offsetof(struct pcpu, pc_##member)));    \
		member_;                                           \
	})
#define curcpu PCPU_GET(cpuid)
struct pcpu *pcpu_find(u_int cpu);

extern uintptr_t dpcpu_off[];
#define DPCPU_DECLARE(type, name) extern type pcpu_entry_##name
#define DPCPU_DEFINE(type, name) \
	type pcpu_entry_##name __section("set_pcpu") __used
#define DPCPU_DEFINE_STATIC(type, name) static DPCPU_DEFINE(type, name)
#define DPCPU_AT(offset, variable) \
	((__typeof(variable) *)((offset) + (uintptr_t)&(variable)))
#define DPCPU_PTR(name) DPCPU_AT(PCPU_GET(dynamic), pcpu_entry_##name)
#define DPCPU_GET(name) (*DPCPU_PTR(name))
#define DPCPU_SET(name, value) (DPCPU_GET(name) = (value))
#define DPCPU_ID_PTR(cpu, name) DPCPU_AT(dpcpu_off[cpu], pcpu_entry_##name)
#define DPCPU_ID_GET(cpu, name) (*DPCPU_ID_PTR(cpu, name))
#define DPCPU_ID_SET(cpu, name, value) (DPCPU_ID_GET(cpu, name) = (value))

typedef struct {
	u_long __bits[MAXCPU / 64];
} cpuset_t;
#define DPCPU_SUM(name)                                   \
	({                                                \
		__typeof(pcpu_entry_##name) sum_ = 0;     \
		u_int cpu_;                               \
		CPU_FOREACH(cpu_)                         \
			sum_ += DPCPU_ID_GET(cpu_, name); \
		sum_;                                     \
	})

#define CPU_WORD(cpu, set) ((set)->__bits[(cpu) / 64])
#define CPU_BIT(cpu) (1UL << (cpu) % 64)
#define CPU_ISSET(cpu, set) ((CPU_WORD(cpu, set) & CPU_BIT(cpu)) != 0)
#define CPU_SET(cpu, set) ((void)(CPU_WORD(cpu, set) |= CPU_BIT(cpu)))
#define CPU_CLR(cpu, set) ((void)(CPU_WORD(cpu, set) &= ~CPU_BIT(cpu)))
#define CPU_ZERO(set) bzero(set, sizeof(cpuset_t))

extern cpuset_t all_cpus;
extern u_int mp_maxid;
extern int mp_ncpus;
#define CPU_SETOF(cpu, set) (CPU_ZERO(set), CPU_SET(cpu, set))
#define CPU_ABSENT(cpu) (!CPU_ISSET(cpu, &all_cpus))
#define CPU_FOREACH(cpu)                            \
	for ((cpu) = 0; (cpu) <= mp_maxid; (cpu)++) \
		if (!CPU_ABSENT(cpu))
