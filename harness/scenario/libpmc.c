#include "harness/scenario/libpmc.h"

#include "sim/registers.h"

#define LOG_FD 3
#define FIRST_WITH_EV_PMU 0x0A000000

/* A process to own PMCs.  It has no thread: an actor borrows it for a call. */
struct process *
libpmc_process(void)
{
	return (process_create(nullptr, 0));
}

void *
libpmc_argument(void)
{
	return (zone_alloc(ZONE_USER, kern.abi->pmc_op_pmcallocate.size));
}

static void
assume(struct kproc *p)
{
	kern.td->proc = p;
	abi_set(kern.td->image, kern.abi->td_proc, (uintptr_t)p->image);
	abi_set(kern.td->image, kern.abi->td_ucred,
	    abi_get(p->image, kern.abi->p_ucred));
}

int
libpmc_call(struct process *p, int op, void *argument, struct call call)
{
	struct kproc *own = kern.td->proc;
	int error;

	assume(p->proc);
	error = module_syscall(op, argument, call);
	assume(own);
	return (error);
}

static int
mode_of(const struct pmc_request *r)
{
	if (r->cpu < 0)
		return (r->reload != 0 ? PMC_MODE_TS : PMC_MODE_TC);
	return (r->reload != 0 ? PMC_MODE_SS : PMC_MODE_SC);
}

/* On a processor that has no event table, FreeBSD 12 goes by its own names. */
static uint64_t
old_k8_event(uint64_t select)
{
	static const struct {
		uint64_t select;
		const char *name;
	} events[] = {
		{ 0x76, "PMC_EV_K8_BU_CPU_CLK_UNHALTED" },
		{ 0xC0, "PMC_EV_K8_FR_RETIRED_X86_INSTRUCTIONS" },
		{ 0xC2, "PMC_EV_K8_FR_RETIRED_BRANCHES" },
		{ 0xC3, "PMC_EV_K8_FR_RETIRED_BRANCHES_MISPREDICTED" },
	};
	uint64_t code = 0;

	for (size_t i = 0; i < nitems(events); i++)
		if (events[i].select == select)
			debug_enumerator(
			    kern.subject->debug, events[i].name, &code);
	return (code);
}

static void
set_event(void *argument, const struct pmc_request *r)
{
	const struct abi *abi = kern.abi;
	uint64_t select = r->event.select | EVSEL_OS | EVSEL_USR |
	    (r->reload != 0 ? EVSEL_INT : 0);

	abi_set(argument, abi->allocate_class, r->event.class);
	if (r->event.class == PMC_CLASS_SOFT) {
		abi_set(argument, abi->pm_ev, PMC_EV_SOFT_FIRST);
	} else if (r->event.class == PMC_CLASS_K8) {
		abi_set(argument, abi->amd_config, select);
		if (abi->version < FIRST_WITH_EV_PMU)
			abi_set(argument, abi->pm_ev,
			    old_k8_event(r->event.select));
	} else {
		abi_set(argument, abi->iap_config, select);
	}
}

int
libpmc_allocate(
    struct process *p, const struct pmc_request *r, int expect, uint32_t *id)
{
	const struct abi *abi = kern.abi;
	void *argument = libpmc_argument();
	bool is_from_table = abi->version >= FIRST_WITH_EV_PMU &&
	    r->event.class != PMC_CLASS_SOFT;
	int error;

	abi_set(argument, abi->pm_caps, PMC_CAP_USER | PMC_CAP_SYSTEM);
	abi_set(argument, abi->pm_cpu, r->cpu);
	abi_set(argument, abi->pm_mode, mode_of(r));
	abi_set(argument, abi->pm_count, r->reload);
	abi_set(argument, abi->pm_flags,
	    (is_from_table ? PMC_F_EV_PMU : 0) |
		(r->reload != 0 ? PMC_F_CALLCHAIN : 0) |
		(r->descendants ? PMC_F_DESCENDANTS : 0));
	set_event(argument, r);
	error = libpmc_call(
	    p, PMC_OP_PMCALLOCATE, argument, (struct call){ .expect = expect });
	*id = (uint32_t)abi_get(argument, abi->pm_pmcid);
	return (error);
}

/* Start, stop or release: a struct pmc_op_simple is just the id. */
int
libpmc_simple(struct process *p, int op, uint32_t id, struct call call)
{
	uint32_t *argument = libpmc_argument();

	*argument = id;
	return (libpmc_call(p, op, argument, call));
}

/* Attach or detach. */
int
libpmc_target(struct process *p, int op, uint32_t id, uint32_t pid, int expect)
{
	void *argument = libpmc_argument();

	abi_set(argument, kern.abi->attach_id, id);
	abi_set(argument, kern.abi->attach_pid, pid);
	return (
	    libpmc_call(p, op, argument, (struct call){ .expect = expect }));
}

int
libpmc_read(struct process *p, uint32_t id, int expect, uint64_t *value)
{
	void *argument = libpmc_argument();
	int error;

	abi_set(argument, kern.abi->rw_id, id);
	abi_set(argument, kern.abi->rw_flags, PMC_F_OLDVALUE);
	error = libpmc_call(
	    p, PMC_OP_PMCRW, argument, (struct call){ .expect = expect });
	*value = abi_get(argument, kern.abi->pm_value);
	return (error);
}

int
libpmc_get_msr(struct process *p, uint32_t id, int expect, uint32_t *index)
{
	void *argument = libpmc_argument();
	int error;

	abi_set(argument, kern.abi->getmsr_id, id);
	error = libpmc_call(
	    p, PMC_OP_PMCGETMSR, argument, (struct call){ .expect = expect });
	*index = (uint32_t)abi_get(argument, kern.abi->pm_msr);
	return (error);
}

int
libpmc_open_log(struct process *p, int expect)
{
	void *argument = libpmc_argument();

	abi_set(argument, kern.abi->pm_logfd, LOG_FD);
	return (libpmc_call(p, PMC_OP_CONFIGURELOG, argument,
	    (struct call){ .expect = expect }));
}
