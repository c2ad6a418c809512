/*
 * Userland's side of the PMU, through hwpmc's system call, as pmcstat(8) and
 * pmccontrol(8) use it.  The calling thread borrows the process for each call.
 */
#include "harness/scenario/play.h"
#include "sim/registers.h"

#define MAX_ROWS 128
#define ARGUMENT_SIZE 256
#define LOG_FD 3
#define REF_CYCLES_ROW 2

static RUN_STATE struct kproc *process; /* pmcstat's, while it runs */
static RUN_STATE bool has_log;
static RUN_STATE bool *disabled; /* by CPU */
static char *argument, *row_table;

void
pmcstat_init(void)
{
	disabled = zone_alloc(ZONE_STATE, kern.ncpus);
	argument = zone_alloc(ZONE_USER, ARGUMENT_SIZE);
	row_table = zone_alloc(ZONE_USER,
	    kern.abi->pm_pmcs.offset +
		(size_t)MAX_ROWS * kern.abi->pm_pmcs.size);
}

static int
as_pmcstat(int code, struct call call)
{
	void *image = kern.td->image;
	int error;

	if (process == NULL)
		process = proc_create(false);
	abi_set(image, kern.abi->td_proc, (uintptr_t)process->image);
	error = module_syscall(code, argument, call);
	abi_set(image, kern.abi->td_proc, (uintptr_t)kern.td->proc->image);
	return (error);
}

static void
choose_event(enum user_event event, bool interrupts)
{
	static const uint64_t amd[] = { 0x76, 0x76, 0xC0 };
	static const uint64_t intel[] = { 0x013C, 0x003C, 0x00C0 };
	uint64_t bits = EVSEL_OS | EVSEL_USR | (interrupts ? EVSEL_INT : 0);
	const struct abi *abi = kern.abi;

	if (kern.machine.profile->vendor != SIM_INTEL) {
		abi_set(argument, abi->allocate_class, PMC_CLASS_K8);
		abi_set(argument, abi->amd_config, amd[event] | bits);
		return;
	}
	abi_set(argument, abi->allocate_class,
	    event == USER_CLOCK ? PMC_CLASS_IAF : PMC_CLASS_IAP);
	abi_set(argument, abi->iap_config, intel[event] | bits);
}

/* Allocate one PMC and, unless it is only reserved, start it. */
static int
add_pmc(const struct step *s, int cpu, int expect)
{
	static const int modes[] = { [PMCSTAT_SAMPLE] = PMC_MODE_SS,
		[PMCSTAT_COUNT] = PMC_MODE_SC,
		[PMCSTAT_RESERVE] = PMC_MODE_TC };
	bool samples = s->choice == PMCSTAT_SAMPLE;
	const struct abi *abi = kern.abi;
	int error;

	memset(argument, 0, ARGUMENT_SIZE);
	abi_set(argument, abi->pm_caps, PMC_CAP_USER | PMC_CAP_SYSTEM);
	abi_set(argument, abi->pm_cpu, cpu);
	abi_set(argument, abi->pm_mode, modes[s->choice]);
	abi_set(argument, abi->pm_count, samples ? s->value : 0);
	abi_set(argument, abi->pm_flags,
	    PMC_F_EV_PMU | (samples ? PMC_F_CALLCHAIN : 0));
	choose_event(s->event, samples);
	error = as_pmcstat(
	    PMC_OP_PMCALLOCATE, (struct call){ .expect = expect });
	if (error != 0 || s->choice == PMCSTAT_RESERVE)
		return (error);
	/* struct pmc_op_simple is just the id. */
	*(uint32_t *)(void *)argument = (uint32_t)abi_get(
	    argument, abi->pm_pmcid);
	return (as_pmcstat(PMC_OP_PMCSTART,
	    (struct call){ .expect = expect == EXPECT_ANYTHING ? expect : 0,
		.reload = samples ? s->value : 0,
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
	if (s->choice == PMCSTAT_SAMPLE && !has_log) {
		memset(argument, 0, ARGUMENT_SIZE);
		abi_set(argument, kern.abi->pm_logfd, LOG_FD);
		has_log = as_pmcstat(PMC_OP_CONFIGURELOG,
			      (struct call){
				  .expect = s->expect == EXPECT_ANYTHING ?
				      s->expect :
				      0 }) == 0;
	}
	if (s->choice == PMCSTAT_RESERVE)
		add_pmcs(s, ALL_CPUS);
	else
		FOREACH_CPU(cpu, s->cpu)
	add_pmcs(s, cpu);
}

void
pmcstat_exit(void)
{
	if (process != NULL)
		module_process_exit(g_steal_pointer(&process), true);
	has_log = false;
}

/* The driver's own description of a CPU's rows; it lasts for the run. */
const struct row *
pmccontrol_rows(int cpu, unsigned *count)
{
	const struct abi *abi = kern.abi;
	char *info = abi_at(row_table, abi->pm_pmcs);
	struct row *rows;
	unsigned n;

	/* The call does not say how many it wrote, so mark them all unwritten.
	 */
	for (n = 0; n < MAX_ROWS; n++)
		abi_set(info + (size_t)n * abi->pm_pmcs.size, abi->pm_enabled,
		    UINT32_MAX);
	*(int32_t *)(void *)row_table = cpu;
	module_syscall(PMC_OP_GETPMCINFO, row_table, (struct call){ 0 });
	for (n = 0; n < MAX_ROWS &&
	     abi_get(info + (size_t)n * abi->pm_pmcs.size, abi->pm_enabled) !=
		 UINT32_MAX;)
		n++;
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

	rows = pmccontrol_rows(cpu, &count);
	if (action == PMCCONTROL_LIST)
		return;
	for (ri = 0; ri < count &&
	     rows[ri].class != (is_intel ? PMC_CLASS_IAF : PMC_CLASS_K8);)
		ri++;
	memset(argument, 0, ARGUMENT_SIZE);
	*(int32_t *)(void *)argument = cpu;
	abi_set(
	    argument, kern.abi->pm_pmc, ri + (is_intel ? REF_CYCLES_ROW : 0));
	abi_set(argument, kern.abi->pm_state,
	    enable ? PMC_STATE_FREE : PMC_STATE_DISABLED);
	if (as_pmcstat(PMC_OP_PMCADMIN, (struct call){ 0 }) == 0)
		disabled[cpu] = !enable;
}

void
pmccontrol_restore(void)
{
	for (int cpu = 0; cpu < kern.ncpus; cpu++)
		if (disabled[cpu])
			pmccontrol(cpu, PMCCONTROL_ENABLE);
}
