/* Each CPU's descriptor tables and local APIC (Intel SDM volume 3). */
#include "harness/engine/qemu/guest/kernel/standin.h"

#define TRAMPOLINE 0x8000
#define MSR_GS_BASE 0xC0000101
#define FIRST_TSS 5 /* in the GDT */

enum apic_register {
	APIC_EOI = 0x0B0,
	APIC_SPURIOUS = 0x0F0,
	APIC_COMMAND = 0x300,
	APIC_DESTINATION = 0x310,
	APIC_TIMER = 0x320,
	APIC_LINT0 = 0x350,
	APIC_COUNT = 0x380,
	APIC_DIVIDER = 0x3E0,
};

#define APIC_ENABLED 0x1FF
#define APIC_MASKED 0x10000
#define APIC_UNDIVIDED 0xB /* QEMU then counts nanoseconds */
#define IPI_INIT_OTHERS 0xC4500
#define IPI_START_OTHERS 0xC4600

struct tss {
	uint32_t reserved;
	uint64_t kernel_stack, unused[3], fault_stack, rest[7];
	uint32_t io_map;
} __attribute__((packed));

struct table_pointer {
	uint16_t limit;
	const void *base;
} __attribute__((packed));

extern const char trampoline[], trampoline_end[];
void guest_main(uint32_t metadata, uint32_t first_free);
void other_main(int cpu);

/* Null, kernel code and data, user code and data, and a TSS for each CPU. */
static uint64_t gdt[FIRST_TSS + 2 * GUEST_MAX_CPUS] = { 0, 0x00209A0000000000,
	0x0000920000000000, 0x0020FA0000000000, 0x0000F20000000000 };
static uint64_t idt[2 * 256];
static struct tss tss[GUEST_MAX_CPUS];
static char fault_stacks[GUEST_MAX_CPUS][PAGE];

static void
apic_write(enum apic_register r, uint32_t value)
{
	*(volatile uint32_t *)DEVICE(0xFEE00000 + r) = value;
}

static void
load_tables(int cpu)
{
	struct table_pointer g = { sizeof(gdt) - 1, gdt };
	struct table_pointer i = { sizeof(idt) - 1, idt };
	uint64_t base = (uintptr_t)&tss[cpu];
	int slot = FIRST_TSS + 2 * cpu;

	tss[cpu].fault_stack = (uintptr_t)&fault_stacks[cpu][PAGE];
	gdt[slot] = (sizeof(*tss) - 1) | (base & 0xFFFFFF) << 16 |
	    UINT64_C(0x89) << 40 | (base >> 24 & 0xFF) << 56;
	gdt[slot + 1] = base >> 32;
	__asm__ volatile("lgdt %0; lidt %1; ltr %w2; mov %3, %%ss"
	    :
	    : "m"(g), "m"(i), "r"(slot * 8), "r"(0x10)
	    : "memory");
}

void
cpu_setup(int cpu)
{
	memory_use();
	load_tables(cpu);
	apic_write(APIC_SPURIOUS, APIC_ENABLED);
	apic_write(APIC_LINT0, APIC_MASKED);
	apic_write(APIC_DIVIDER, APIC_UNDIVIDED);
	apic_write(APIC_TIMER, WAKE_VECTOR);
}

void
engine_set_pcpu(void *block)
{
	__asm__ volatile("wrmsr"
	    :
	    : "c"(MSR_GS_BASE), "a"(block), "d"((uintptr_t)block >> 32)
	    : "memory");
}

void
guest_main(uint32_t metadata, uint32_t first_free)
{
	memory_init(first_free);
	cpu_setup(0);
	traps_init();
	link_driver((void *)(KERNBASE + metadata));
	play_run(&handover->play);
}

void
other_main(int cpu)
{
	cpu_setup(cpu);
	engine_set_pcpu(kern.cpus[cpu].pcpu);
	sched_join();
}

void
cpus_start(void)
{
	memcpy((void *)(KERNBASE + TRAMPOLINE), trampoline,
	    (size_t)(trampoline_end - trampoline));
	apic_write(APIC_COMMAND, IPI_INIT_OTHERS);
	give_way();
	apic_write(APIC_COMMAND, IPI_START_OTHERS | TRAMPOLINE / PAGE);
}

void
cpu_wake(int cpu)
{
	apic_write(APIC_DESTINATION, (uint32_t)cpu << 24);
	apic_write(APIC_COMMAND, WAKE_VECTOR);
}

/* It may come early. */
void
cpu_wake_at(uint64_t tsc)
{
	int64_t ns = (int64_t)(tsc - __builtin_ia32_rdtsc());

	apic_write(APIC_COUNT, (uint32_t)CLAMP(ns, 1, INT32_MAX));
}

void
cpu_acknowledge(void)
{
	apic_write(APIC_EOI, 0);
}

/* For an interrupt: in user mode at this address, or halted if it is 0. */
void
cpu_wait(uintptr_t user_pc)
{
	if (user_pc != 0)
		user_run(user_pc,
		    (void *)((char *)&tss[this_cpu()] +
			offsetof(struct tss, kernel_stack)));
	else
		__asm__ volatile("sti; hlt; cli" : : : "memory");
}
