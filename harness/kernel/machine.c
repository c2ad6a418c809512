/* Where a module's privileged instructions meet the machine model. */
#include "harness/kernel/kernel.h"

#define SPIN_WAIT_PS PS_PER_US

#define CR4_PCE 0x100

#define MSR_OP_WRITE 3
#define MSR_OP_RENDEZVOUS 0x30000000 /* FreeBSD 12's, to all CPUs */
#define MSR_OP_RENDEZVOUS_ALL 0x40000000

static uint64_t
events_to_overflow(const struct sim_cpu *cpu, int counter)
{
	return ((UINT64_C(1) << cpu->counters[counter].width) -
	    sim_counter_read(cpu, counter));
}

static void
on_overflow(const struct sim_cpu *cpu, int counter)
{
	emit_on(cpu, EV_OVERFLOW, 0, counter, sim_rdtsc(cpu), nullptr);
}

static void
on_load(const struct sim_cpu *cpu, int counter)
{
	emit_on(cpu, EV_LOAD, 0, counter, events_to_overflow(cpu, counter),
	    nullptr);
}

void
machine_init(void)
{
	kern.machine.on_overflow = on_overflow;
	kern.machine.on_load = on_load;
}

/* #GP in the kernel is the end of it. */
static void
insist(enum sim_result result, const char *instruction, uint32_t operand,
    uint64_t value)
{
	if (result == SIM_UNMODELLED)
		run_cannot(
		    "the subject uses %s %#x, which pmcsim does not model",
		    instruction, operand);
	if (result == SIM_GP) {
		emit(EV_GP, operand, value, instruction);
		run_end();
	}
}

static struct sim_cpu *
pay_for(uint32_t msr)
{
	uint64_t cost_ps = sim_msr_cost_ps(&kern.cpu->sim, msr);

	if (cost_ps != 0)
		cpu_spend(cost_ps);
	return (&kern.cpu->sim);
}

static enum sim_result
read_msr(uint32_t pc, uint32_t msr, uint64_t *value)
{
	struct sim_cpu *cpu = pay_for(msr);
	enum sim_result result = sim_rdmsr(cpu, msr, value);

	if (result == SIM_OK)
		emit_on(cpu, EV_RDMSR, pc, msr, *value, nullptr);
	return (result);
}

/* Tell the rules of each counter that is enabled, and was not before. */
void
machine_note_enabled(const struct sim_cpu *cpu, uint32_t pc, uint32_t before)
{
	uint32_t started = sim_counters_enabled(cpu) & ~before;

	for (int i = 0; started >> i != 0; i++)
		if ((started >> i & 1) != 0)
			emit_on(cpu, EV_ENABLE, pc, i,
			    events_to_overflow(cpu, i), cpu);
}

static enum sim_result
write_msr_on(struct sim_cpu *cpu, uint32_t pc, uint32_t msr, uint64_t value)
{
	uint32_t before = sim_counters_enabled(cpu);
	enum sim_result result;

	emit_on(cpu, EV_WRMSR, pc, msr, value, nullptr);
	result = sim_wrmsr(cpu, msr, value);
	if (!cpu->nmi_blocked)
		machine_note_enabled(cpu, pc, before);
	return (result);
}

static enum sim_result
write_msr(uint32_t pc, uint32_t msr, uint64_t value)
{
	struct sim_cpu *cpu = pay_for(msr);
	enum sim_result result = write_msr_on(cpu, pc, msr, value);

	if (cpu->in_flight != 0) { /* The write may have raised it. */
		sim_advance(cpu, kern.now_ps);
		cpu_poll();
	}
	return (result);
}

static void
cpuid(struct site_registers *r)
{
	uint32_t regs[4];

	sim_cpuid(&kern.cpu->sim, (uint32_t)r->rax, regs);
	r->rax = regs[0];
	r->rbx = regs[1];
	r->rcx = regs[2];
	r->rdx = regs[3];
}

/* The instructions that leave a value in EDX:EAX. */
static uint64_t
read_pair(enum site_kind kind, struct site_registers *r)
{
	uint32_t operand = (uint32_t)r->rcx;
	uint64_t value = 0;

	switch (kind) {
	case SITE_RDMSR:
		insist(read_msr((uint32_t)r->pc, operand, &value), "RDMSR",
		    operand, 0);
		break;
	case SITE_RDPMC:
		insist(sim_rdpmc(pay_for(0), operand, &value), "RDPMC", operand,
		    0);
		break;
	case SITE_RDPRU:
		insist(sim_rdpru(pay_for(0), operand, &value), "RDPRU", operand,
		    0);
		break;
	case SITE_RDTSCP:
		r->rcx = kern.cpu->id;
		[[fallthrough]];
	default:
		value = sim_rdtsc(&kern.cpu->sim);
		break;
	}
	return (value);
}

[[gnu::used]] void
machine_site(enum site_kind kind, struct site_registers *r)
{
	uint64_t value;

	step();
	switch (kind) {
	case SITE_WRMSR:
		value = r->rdx << 32 | (uint32_t)r->rax;
		insist(write_msr((uint32_t)r->pc, (uint32_t)r->rcx, value),
		    "WRMSR", (uint32_t)r->rcx, value);
		break;
	case SITE_CPUID:
		cpuid(r);
		break;
	case SITE_READ_CR4: /* Of its bits, only PCE is modelled. */
		r->rax = kern.cpu->sim.user_rdpmc ? CR4_PCE : 0;
		break;
	case SITE_WRITE_CR4:
		kern.cpu->sim.user_rdpmc = (r->rax & CR4_PCE) != 0;
		break;
	case SITE_PAUSE:
		cpu_spend(SPIN_WAIT_PS);
		break;
	default:
		value = read_pair(kind, r);
		r->rax = (uint32_t)value;
		r->rdx = value >> 32;
		break;
	}
}

static int
forgive(enum sim_result result, const char *instruction, uint32_t msr)
{
	if (result == SIM_UNMODELLED)
		insist(result, instruction, msr, 0);
	return (result == SIM_OK ? 0 : BSD_EFAULT);
}

static int
rdmsr_safe(uint32_t msr, uint64_t *value)
{
	step();
	return (forgive(read_msr(CALLER, msr, value), "RDMSR", msr));
}
EXPORT(rdmsr_safe, rdmsr_safe);

static int
wrmsr_safe(uint32_t msr, uint64_t value)
{
	step();
	return (forgive(write_msr(CALLER, msr, value), "WRMSR", msr));
}
EXPORT(wrmsr_safe, wrmsr_safe);

static void
x86_msr_op(uint32_t msr, uint32_t op, uint64_t value)
{
	int ring;

	if (op != (MSR_OP_RENDEZVOUS_ALL | MSR_OP_WRITE) &&
	    (op != (MSR_OP_RENDEZVOUS | MSR_OP_WRITE) ||
		kern.abi->version >= PMC_VERSION))
		run_cannot(
		    "the subject uses x86_msr_op(%#x), which pmcsim does "
		    "not model",
		    op);
	for (struct kcpu *c = kern.cpus; c < kern.cpus + kern.ncpus; c++) {
		cpu_sync(c);
		ring = c->sim.ring;
		sim_set_ring(&c->sim, 0);
		insist(write_msr_on(&c->sim, CALLER, msr, value), "WRMSR", msr,
		    value);
		sim_set_ring(&c->sim, ring);
	}
}
EXPORT(x86_msr_op, x86_msr_op);

/* The caller visits each CPU in turn, with interrupts off: none is held. */
static void
smp_rendezvous(
    uintptr_t setup, uintptr_t action, uintptr_t teardown, uintptr_t arg)
{
	const uintptr_t phases[] = { setup, action, teardown };
	struct kcpu *home = kern.cpu;

	if (kern.td == home->workload || kern.td->interrupts > 0 ||
	    kern.td->spinlocks > 0)
		kernel_panic(
		    "rendezvous", "smp_rendezvous() with interrupts disabled");
	spinlock_enter();
	for (size_t i = 0; i < nitems(phases); i++) {
		for (int cpu = 0; phases[i] != 0 && cpu < kern.ncpus; cpu++) {
			thread_migrate(&kern.cpus[cpu]);
			engine_call(phases[i], arg, 0, 0, 0);
		}
	}
	thread_migrate(home);
	spinlock_exit();
}
EXPORT(smp_rendezvous, smp_rendezvous);
