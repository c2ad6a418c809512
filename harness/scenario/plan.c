#include "harness/scenario/plan.h"

#include "harness/util/units.h"

#define DEFAULT_CPUS 2
#define DEFAULT_FRAMES 8

bool
bind_cpu(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	const struct plan *plan = b->context;
	g_autofree char *s = bind_text(b, node);
	uint64_t cpu;

	if (s == nullptr)
		return (false);
	if (strcmp(s, "all") == 0 || strcmp(s, "*") == 0)
		*(int *)to = ALL_CPUS;
	else if (parse_integer(s, 0, plan->cpus - 1, &cpu, b->err))
		*(int *)to = (int)cpu;
	else
		return (bind_blame(b, f, node));
	return (true);
}

/* A number, in which 2^w and 2^h are the counter's range and half; or a time.
 */
bool
plan_parse_count(
    const struct plan *plan, const char *s, uint64_t *count, GError **err)
{
	uint32_t width = profile_counter_width(&plan->machine), rest = 0;
	g_autoptr(GString) text = g_string_new(s);
	struct text power;
	uint64_t ps = 0;

	if (parse_duration(s, &ps, nullptr)) {
		*count = sim_scale(ps, plan->machine.tsc_khz, PS_PER_MS, &rest);
		return (true);
	}
	g_snprintf(power.s, sizeof(power.s), "2^%u", width);
	g_string_replace(text, "2^w", power.s, 0);
	g_snprintf(power.s, sizeof(power.s), "2^%u", width - 1);
	g_string_replace(text, "2^h", power.s, 0);
	return (parse_integer(text->str, 0, UINT64_MAX, count, nullptr) ||
	    bad_input(err,
		"'%s' is neither a count, such as 3000000, 9e9 or 2^w+1, nor a "
		"time, such as 1ms",
		s));
}

static bool
bind_kernel(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
#define KERNEL(member, bind) FIELD(struct kernel_config, member, #member, bind)
	static const struct field fields[] = {
		{ KERNEL(hz, bind_integer), .min = 10, .max = 100000 },
		{ KERNEL(nsamples, bind_integer), .min = 1, .max = 32768 },
		{ KERNEL(callchaindepth, bind_integer), .min = 1, .max = 512 },
		{ KERNEL(mincount, bind_integer) },
		{ KERNEL(idle_ticks, bind_bool) },
		{ KERNEL(apic_pmi, bind_bool) },
		{ KERNEL(hwpmc_hooks, bind_bool) },
		{},
	};
	const struct kernel_config *config = to;

	return (bind_mapping(b, node, fields, to) &&
	    ((config->nsamples & (config->nsamples - 1)) == 0 ||
		bind_fail(b, node, "nsamples: hwpmc needs a power of two")));
}

struct workload_entry {
	int cpu;
	struct workload w;
};

static bool
add_workload(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
#define WORK(member, key, bind) FIELD(struct workload_entry, member, key, bind)
	static const char *const kinds[] = { "kernel", "user", "syscalls",
		nullptr };
	static const struct field fields[] = {
		{ WORK(cpu, "cpu", bind_cpu) },
		{ WORK(w.kind, "kind", bind_enum), .names = kinds },
		{ WORK(w.frames, "frames", bind_integer), .min = 2,
		    .max = MAX_FRAMES },
		{ WORK(w.user_ps, "user", bind_duration) },
		{ WORK(w.syscall_ps, "syscall", bind_duration) },
		{ WORK(w, "rates", bind_rates) },
		{},
	};
	struct workload_entry e = { ALL_CPUS, { .frames = DEFAULT_FRAMES } };
	struct plan *plan = b->context;

	if (!bind_mapping(b, node, fields, &e))
		return (false);
	if (e.w.kind == WORK_SYSCALLS &&
	    MIN(e.w.user_ps, e.w.syscall_ps) < PS_PER_US)
		return (bind_fail(b, node,
		    "kind: syscalls needs 'user' and 'syscall' times of 1us or "
		    "more"));
	for (int cpu = 0; cpu < (int)plan->cpus; cpu++)
		if (e.cpu == ALL_CPUS || e.cpu == cpu)
			plan->workloads[cpu] = e.w;
	return (true);
}

static bool
bind_workloads(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	return (bind_each(b, f, node, add_workload, nullptr));
}

static bool
bind_trace(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *name = bind_text(b, node), *path = nullptr;
	struct plan *plan = b->context;

	if (name == nullptr)
		return (false);
	if (plan->clock->rows > 0)
		return (
		    bind_fail(b, node, "give 'clock' or 'trace', not both"));
	path = g_canonicalize_filename(name, plan->variant->scenario->folder);
	if ((plan->trace = trace_load(path, b->err)) == nullptr)
		return (bind_blame(b, f, node));
	return (plan->trace->cpus <= plan->cpus ||
	    bind_fail(b, node, "trace: %s names CPU %u, and 'cpus' is %u", name,
		plan->trace->cpus - 1, plan->cpus));
}

static bool
bind_cpus(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	struct plan *plan = b->context;

	if (node != nullptr && !bind_integer(b, f, node, to))
		return (false);
	plan->workloads = g_renew(struct workload, plan->workloads, plan->cpus);
	for (uint32_t cpu = 0; cpu < plan->cpus; cpu++)
		plan->workloads[cpu] =
		    (struct workload){ .frames = DEFAULT_FRAMES };
	return (true);
}

struct plan *
plan_make(const struct variant *v, const struct profile *p, GError **err)
{
	static const struct field fields[] = {
		{ "version", bind_later },
		{ "about", bind_later },
		{ "profiles", bind_later },
		{ "needs", bind_later },
		{ "each", bind_later },
		{ FIELD(struct plan, cpus, "cpus", bind_cpus), .min = 1,
		    .max = SIM_MAX_CPUS },
		{ FIELD(struct plan, machine, "machine", bind_machine) },
		{ FIELD(struct plan, kernel, "kernel", bind_kernel) },
		{ FIELD(
		    struct plan, is_module_only, "module_only", bind_bool) },
		{ "workload", bind_workloads },
		{ "clock", bind_clock },
		{ "trace", bind_trace },
		{ "steps", bind_steps },
		{ "threads", bind_threads },
		{ "schedule", bind_schedule },
		{},
	};
	struct plan *plan = g_new(struct plan, 1);
	struct binder b = { v->scenario->file, v->variables, plan, err };

	*plan = (struct plan){
		.variant = v,
		.profile = p,
		.cpus = DEFAULT_CPUS,
		.machine = p->machine,
		.kernel = { .hz = 1000,
		    .nsamples = 256,
		    .callchaindepth = 128,
		    .mincount = 1000,
		    .apic_pmi = true,
		    .hwpmc_hooks = true },
		.clock = trace_new(),
		.steps = g_array_new(FALSE, FALSE, sizeof(struct step)),
		.palette = g_array_new(FALSE, FALSE, sizeof(struct step)),
		.anchors = g_array_new(FALSE, FALSE, sizeof(struct anchor)),
	};
	plan->trace = plan->clock;
	bind_cpus(&b, nullptr, nullptr, nullptr);
	if (bind_mapping(&b, bind_root(&b), fields, plan) &&
	    user_check(&b, plan) &&
	    (plan->steps->len > 0 || plan->race != nullptr ||
		bind_fail(&b, bind_root(&b), "a scenario needs 'steps'")))
		return (plan);
	plan_free(plan);
	return (nullptr);
}

void
plan_free(struct plan *plan)
{
	trace_free(plan->clock);
	g_array_unref(plan->steps);
	g_array_unref(plan->palette);
	g_array_unref(plan->anchors);
	g_free(plan->race);
	g_free(plan->workloads);
	g_free(plan);
}
