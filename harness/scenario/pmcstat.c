/*
 * Userland's side of the PMU, through hwpmc's system call, as pmcstat(8) and
 * pmccontrol(8) use it.  The calling thread borrows the process for each call.
 */
#include "harness/scenario/libpmc.h"
#include "harness/scenario/play.h"

#define REF_CYCLES_ROW 2

static RUN_STATE struct process *process; /* pmcstat's, while it runs */
static RUN_STATE bool has_log;
static RUN_STATE bool *disabled;     /* by CPU */
static RUN_STATE unsigned row_count; /* once it is known */
static char *row_table;

void
pmcstat_init(void)
{
	disabled = zone_alloc(ZONE_STATE, kern.ncpus);
	row_table = zone_alloc(ZONE_USER,
	    kern.abi->pm_pmcs.offset +
		(size_t)MAX_ROWS * kern.abi->pm_pmcs.size);
}

static struct process *
pmcstat(void)
{
	if (process == nullptr)
		process = libpmc_process();
	return (process);
}

/* Allocate one PMC and, unless it is only reserved, start it. */
static int
add_pmc(const struct step *s, int cpu, int expect)
{
	static const char *const names[] = { [USER_CLOCK] = "clock",
		[USER_CYCLES] = "cycles",
		[USER_INSTRUCTIONS] = "instructions" };
	const struct pmc_request request = { pmu_event_generic(
						 kern.machine.profile->vendor,
						 names[s->event]),
		cpu, s->choice == PMCSTAT_SAMPLE ? s->value : 0 };
	uint32_t id;
	int error;

	error = libpmc_allocate(pmcstat(), &request, expect, &id);
	if (error != 0 || s->choice == PMCSTAT_RESERVE)
		return (error);
	return (libpmc_simple(pmcstat(), PMC_OP_PMCSTART, id,
	    (struct call){ .expect = expect == EXPECT_ANYTHING ? expect : 0,
		.reload = request.reload,
		.starts_pmc = true }));
}

static void
add_pmcs(const struct step *s, int cpu)
{
	int error = add_pmc(s, cpu, s->expect);

	for (int n = 1; error == 0 && s->all_rows && n < MAX_ROWS; n++)
		error = add_pmc(s, cpu, EXPECT_ANYTHING);
}

void
pmcstat_step(const struct step *s)
{
	if (s->choice == PMCSTAT_EXIT) {
		play_checkpoint();
		pmcstat_exit();
		return;
	}
	if (s->choice == PMCSTAT_SAMPLE && !has_log)
		has_log = libpmc_open_log(pmcstat(),
			      s->expect == EXPECT_ANYTHING ? s->expect : 0) ==
		    0;
	if (s->choice == PMCSTAT_RESERVE)
		add_pmcs(s, ALL_CPUS);
	else
		FOREACH_CPU(cpu, s->cpu)
			add_pmcs(s, cpu);
}

void
pmcstat_exit(void)
{
	if (process != nullptr)
		module_process_exit(g_steal_pointer(&process)->proc, true);
	has_log = false;
}

/* The driver's own description of a CPU's rows; it lasts for the run. */
const struct row *
pmccontrol_rows(int cpu, unsigned *count)
{
	const struct abi *abi = kern.abi;
	char *info = abi_at(row_table, abi->pm_pmcs);
	unsigned n, most = row_count != 0 ? row_count : MAX_ROWS;
	struct row *rows;

	/* The call does not say how many it wrote, so mark them unwritten. */
	for (n = 0; n < most; n++)
		abi_set(info + (size_t)n * abi->pm_pmcs.size, abi->pm_enabled,
		    UINT32_MAX);
	*(int32_t *)(void *)row_table = cpu;
	module_syscall(PMC_OP_GETPMCINFO, row_table, (struct call){});
	for (n = 0; n < most &&
	    abi_get(info + (size_t)n * abi->pm_pmcs.size, abi->pm_enabled) !=
		UINT32_MAX;)
		n++;
	row_count = MAX(row_count, n);
	rows = zone_alloc(ZONE_STATE, n * sizeof(*rows));
	for (*count = 0; *count < n; ++*count, info += abi->pm_pmcs.size)
		rows[*count] = (struct row){
			.class = (uint8_t)abi_get(info, abi->info_class),
			.disposition = (uint8_t)abi_get(info, abi->pm_rowdisp),
			.is_enabled = abi_get(info, abi->pm_enabled) != 0,
			.is_taken = (int32_t)abi_get(info, abi->pm_ownerpid) !=
			    -1,
		};
	return (rows);
}

/* List the rows, and perhaps disable or enable the first that a sampler wants.
 */
void
pmccontrol(int cpu, enum pmccontrol_action action)
{
	bool enable = action == PMCCONTROL_ENABLE;
	bool is_intel = kern.machine.profile->vendor == SIM_INTEL;
	const struct row *rows;
	unsigned count, ri;
	void *argument;

	rows = pmccontrol_rows(cpu, &count);
	if (action == PMCCONTROL_LIST)
		return;
	for (ri = 0; ri < count &&
	    rows[ri].class != (is_intel ? PMC_CLASS_IAF : PMC_CLASS_K8);)
		ri++;
	argument = libpmc_argument();
	*(int32_t *)argument = cpu;
	abi_set(
	    argument, kern.abi->pm_pmc, ri + (is_intel ? REF_CYCLES_ROW : 0));
	abi_set(argument, kern.abi->pm_state,
	    enable ? PMC_STATE_FREE : PMC_STATE_DISABLED);
	if (libpmc_call(
		pmcstat(), PMC_OP_PMCADMIN, argument, (struct call){}) == 0)
		disabled[cpu] = !enable;
}

void
pmccontrol_restore(void)
{
	for (int cpu = 0; cpu < kern.ncpus; cpu++)
		if (disabled[cpu])
			pmccontrol(cpu, PMCCONTROL_ENABLE);
}
