#include "tests/unit/rules/stage.h"

#define CPUS 2

static struct call call;

void
stage_open(const char *settings)
{
	static struct module module;
	static struct subject subject = { .module = &module };
	static struct kthread thread = { .call = &call };
	static struct kcpu cpus[CPUS];
	const struct sim_cpu *sims = rig_boot("zen2", settings);

	for (int i = 0; i < CPUS; i++)
		cpus[i] = (struct kcpu){ .id = i, .sim = sims[i] };
	kern = (struct kernel){ .cpu = cpus,
		.td = &thread,
		.cpus = cpus,
		.ncpus = CPUS,
		.subject = &subject };
	zones_map();
	frames_init();
	rules_begin(&(struct facts){ sims->profile, CPUS, .ring_size = 256,
			.floor = 1 },
	    nullptr);
}

void
stage_enter(int cpu, enum op op)
{
	kern.cpu = &kern.cpus[cpu];
	call.op = op;
}

void
stage_run(uint64_t cycles)
{
	kern.now_ps += sim_clock_span_ps(&kern.cpus->sim.core, cycles);
	for (int i = 0; i < CPUS; i++)
		sim_advance(&kern.cpus[i].sim, kern.now_ps);
}

void
stage_expect(const char *finding)
{
	g_autoptr(GString) found = g_string_new(nullptr);

	for (uint32_t i = 0; i < outcome.nfindings; i++)
		g_string_append_printf(found, "%s (%s)",
		    outcome.findings[i].rule, outcome.findings[i].kind);
	ck_assert_str_eq(found->str, finding);
}
