/*
 * Samples as the log that pmcstat -S would have made.  The workloads have no
 * files, so the paths only name their text.  The wall clock reads zero, so that
 * a run always gives the same bytes.
 */
#include "harness/kernel/kernel.h"
#include "harness/report/samples.h"
#include "harness/trace/pmclog.h"

#define CPU_AMD_K8 0x01
#define CPU_GENERIC 0x400
#define F_CALLCHAIN 0x80
#define F_NEEDS_LOGFILE 0x20000
#define ID_CPU_SHIFT 20
#define ID_INVALID UINT32_MAX

#define RECORD(type_, ...) \
	(&(struct pmclog_record){ .type = (type_), __VA_ARGS__ })

static uint32_t allocated[SIM_MAX_CPUS]; /* the last PMC id of each CPU */
static uint64_t last_tsc;
static bool has_begun;

static void
put(struct pmclog_record *r, const char *text)
{
	if (text != nullptr) {
		r->tail = text;
		r->tail_size = strlen(text);
	}
	samples_wrote(pmclog_put(samples_at, r));
}

/* enum pmc_cputype, for the models that have a built-in profile. */
static uint32_t
cpu_type(enum sim_vendor vendor, unsigned family, unsigned model)
{
	static const uint8_t intel[][2] = { { 0x0F, 0x88 }, { 0x17, 0x88 },
		{ 0x55, 0x99 }, { 0x6A, 0x9C }, { 0x7E, 0x9B },
		{ 0x97, 0x9D } };

	if (vendor == SIM_AMD || vendor == SIM_HYGON)
		return (CPU_AMD_K8);
	for (size_t i = 0; i < nitems(intel); i++)
		if (vendor == SIM_INTEL && family == 6 && model == intel[i][0])
			return (intel[i][1]);
	return (CPU_GENERIC);
}

static void
put_initialize(const struct sim_profile *p)
{
	uint32_t id = p->cpuid.signature, vendor[4];
	unsigned family = (id >> 8 & 0xF) + (id >> 20 & 0xFF);
	unsigned model = (id >> 4 & 0xF) | (id >> 12 & 0xF0);
	struct text cpuid;

	sim_cpuid(&kern.cpus->sim, 0, vendor);
	g_snprintf(cpuid.s, sizeof(cpuid.s), "%.4s%.4s%.4s-%u-%02X-%X",
	    (char *)&vendor[1], (char *)&vendor[3], (char *)&vendor[2], family,
	    model, id & 0xF);
	put(RECORD(PMCLOG_INITIALIZE, .of[PL_VERSION] = PMCLOG_VERSION,
		.of[PL_ARCH] = cpu_type(p->vendor, family, model),
		.of[PL_TSC_FREQ] = (uint64_t)p->tsc_khz * 1000),
	    cpuid.s);
}

/* A user process is a static PIE: it has a load base and no run-time linker. */
static void
put_process(const struct kthread *td, const char *name)
{
	g_autofree char *path = g_strconcat("/pmcsim/", name, nullptr);
	uint32_t pid = td->proc->pid, flags = td->proc->is_kernel ? P_KPROC : 0;

	put(RECORD(
		PMCLOG_PROC_CREATE, .of[PL_PID] = pid, .of[PL_FLAGS] = flags),
	    name);
	put(RECORD(PMCLOG_THR_CREATE, .of[PL_TID] = td->tid, .of[PL_PID] = pid,
		.of[PL_FLAGS] = flags),
	    name);
	if (!td->proc->is_kernel)
		put(RECORD(PMCLOG_PROCEXEC, .of[PL_PID] = pid,
			.of[PL_PMCID] = ID_INVALID,
			.of[PL_DYN] = ZONE_BASE(ZONE_USER)),
		    path);
}

static void
put_preamble(void)
{
	put_initialize(facts.profile);
	for (const struct kthread *td = kern.actors; td != nullptr;
	    td = td->next)
		put_process(td, "kernel");
	for (int cpu = 0; cpu < kern.ncpus; cpu++)
		put_process(kern.cpus[cpu].workload, workload_name(cpu).s);
	put(RECORD(PMCLOG_MAP_IN, .of[PL_PID] = PMCLOG_KERNEL_PID,
		.of[PL_START] = ZONE_BASE(ZONE_KERNEL)),
	    "/pmcsim/kernel");
	has_begun = true;
}

/*
 * A sampler's period is in cycles of the TSC, whichever counter times it; and
 * libpmc refuses a log with an event that it has no name for.
 */
static void
put_allocation(uint32_t id, const struct session *s)
{
	allocated[(id >> ID_CPU_SHIFT) % SIM_MAX_CPUS] = id;
	put(RECORD(PMCLOG_PMCALLOCATE, .tsc = last_tsc, .of[PL_PMCID] = id,
		.of[PL_EVENT] = PMCLOG_EVENT_TSC,
		.of[PL_FLAGS] = F_CALLCHAIN | F_NEEDS_LOGFILE,
		.of[PL_RATE] = s != nullptr ? s->base : 0),
	    nullptr);
}

/* Only a sample tells its PMC's id.  The first stands for every CPU's. */
static void
write_sample(const struct event *ev)
{
	static struct pmclog_record r = { PMCLOG_CALLCHAIN };
	const struct delivery *got = ev->detail;
	const struct sample *s = got->sample;

	if (!has_begun) {
		put_preamble();
		for (int cpu = 0; cpu < kern.ncpus; cpu++)
			put_allocation((uint32_t)cpu << ID_CPU_SHIFT |
				s->pmc_id % (1 << ID_CPU_SHIFT),
			    got->session);
	}
	if (allocated[(s->pmc_id >> ID_CPU_SHIFT) % SIM_MAX_CPUS] != s->pmc_id)
		put_allocation(s->pmc_id, got->session);
	last_tsc = r.tsc = s->tsc;
	r.of[PL_PID] = s->pid;
	r.of[PL_TID] = s->tid;
	r.of[PL_PMCID] = s->pmc_id;
	r.of[PL_CPUFLAGS] = s->cpu << PMCLOG_CPU_SHIFT |
	    (s->flags & PMC_SAMPLE_F_USERMODE ? PMCLOG_USERMODE : 0);
	r.tail = s->pcs;
	r.tail_size = sample_frames(s) * sizeof(*s->pcs);
	put(&r, nullptr);
}

static void
end_log(void)
{
	if (!has_begun)
		put_preamble();
	put(RECORD(PMCLOG_CLOSELOG, .tsc = last_tsc), nullptr);
}

const struct sample_format samples_pmclog = {
	"pmclog",
	{ ".pmclog", ".pmc" },
	.on_delivered = write_sample,
	.end = end_log,
};
