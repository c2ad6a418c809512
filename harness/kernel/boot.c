/* Bringing up the simulated kernel, and the table of what it exports. */
#include "harness/kernel/kernel.h"

#define CACHE_LINE 64
#define UPTIME_S 1000

RUN_STATE struct kernel kern;

extern const struct export __start_exports[], __stop_exports[];

/* Too large to restore for each run, and never changed after boot. */
static uintptr_t dpcpu_off[SIM_MAX_CPUS];
EXPORT(dpcpu_off, dpcpu_off);
static uint64_t all_cpus[SIM_MAX_CPUS / 64];
EXPORT(all_cpus, all_cpus);

EXPORT_DATA(int, bootverbose);
EXPORT_DATA(int, mp_ncpus);
EXPORT_DATA(unsigned, mp_maxid);
EXPORT_DATA(int, vm_ndomains);

uintptr_t
kernel_resolve(const char *name)
{
	for (const struct export *e = __start_exports; e < __stop_exports; e++)
		if (strcmp(e->name, name) == 0)
			return ((uintptr_t)e->address);
	return (0);
}

static void *
pcpu_find(unsigned cpu)
{
	if (cpu >= (unsigned)kern.ncpus)
		kernel_panic("bad-cpu", "pcpu_find(%u): no such CPU", cpu);
	return (kern.cpus[cpu].pcpu);
}
EXPORT(pcpu_find, pcpu_find);

static size_t
whole_lines(size_t size)
{
	return ((size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
}

/* Behind %gs: a struct pcpu, a copy of the per-CPU set, and the counters. */
static void
cpu_init(struct kcpu *c, int id)
{
	struct range set = kern.subject->module->pcpu;
	size_t fixed = whole_lines(kern.abi->pcpu.size);
	uint64_t uptime = (uint64_t)kern.machine.profile->tsc_khz * 1000 *
	    UPTIME_S;

	c->id = id;
	c->timer_ps = SIM_NEVER;
	c->pcpu = zone_alloc(ZONE_STATE,
	    fixed + whole_lines(set.size) + counters_size(kern.ncpus));
	c->sampled = memcpy(c->pcpu + fixed, (void *)set.start, set.size);
	counters_init(fixed + whole_lines(set.size));
	dpcpu_off[id] = (uintptr_t)c->sampled - set.start;
	all_cpus[id / 64] |= UINT64_C(1) << id % 64;
	abi_set(c->pcpu, kern.abi->pc_cpuid, id);
	abi_set(c->pcpu, kern.abi->pc_dynamic, dpcpu_off[id]);
	abi_set(c->pcpu, kern.abi->pc_prvspace, (uintptr_t)c->pcpu);

	/* The pair has a past, in which the clock was half as fast again. */
	sim_cpu_init(&c->sim, &kern.machine, id);
	sim_perf_set(&c->sim, &c->sim.aperf, uptime / 2 * 3);
	sim_perf_set(&c->sim, &c->sim.mperf, uptime);
}

/* Each CPU still needs its workload before sched_begin(). */
void
kernel_boot(const struct subject *s, const struct sim_profile *profile,
    const struct kernel_config *config, int ncpus)
{
	kern.subject = s;
	kern.abi = &s->abi;
	kern.config = *config;
	kern.ncpus = mp_ncpus = ncpus;
	mp_maxid = ncpus - 1;
	vm_ndomains = 1;
	sim_machine_init(&kern.machine, profile);
	machine_init();
	kern.cpus = zone_alloc(ZONE_STATE, ncpus * sizeof(*kern.cpus));
	for (int id = 0; id < ncpus; id++)
		cpu_init(&kern.cpus[id], id);
	kern.cpu = kern.cpus;
	cpu_identify();
	sched_init();
	frames_init();
	kern.proc0 = proc_create(true);
	hwpmc_init();
}
