/* A scenario's `steps'.  Each is a mapping with one verb, and that verb's keys.
 */
#include "harness/rules/rules.h"
#include "harness/scenario/plan.h"

#define MAX_STEPS 10000

#define KEY(member, key, bind) FIELD(struct step, member, key, bind)
#define CHOICE(key, ...)                                            \
	KEY(choice, key, bind_enum), .names = (const char *const[]) \
	{                                                           \
		__VA_ARGS__, nullptr                                \
	}

bool
bind_count(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);

	return (s != nullptr &&
	    (plan_parse_count(b->context, s, to, b->err) ||
		bind_blame(b, f, node)));
}

bool
bind_expect(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);

	return (s != nullptr &&
	    (errno_parse(s, to) ||
		bind_fail(b, node,
		    "expect: '%s' is not success, error, anything, or an errno "
		    "such as EBUSY",
		    s)));
}

/* A value, or `frozen' or `running'. */
static bool
bind_register(
    struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	g_autofree char *s = bind_text(b, node);
	struct step *step = to;

	if (s == nullptr)
		return (false);
	if (strcmp(s, "frozen") != 0 && strcmp(s, "running") != 0)
		return (bind_count(b, f, node, &step->value));
	step->choice = s[0] == 'f' ? MSR_FREEZE : MSR_THAW;
	return (true);
}

static const char *const user_events[] = { "clock", "cycles", "instructions",
	nullptr };

/* A verb's first field is the verb itself. */
static const struct field *const verbs[] = {
	[DO_START] =
	    (const struct field[]){
		{ KEY(value, "start", bind_count) },
		{ KEY(expect, "expect", bind_expect) },
		{ KEY(event, "event", bind_integer) },
		{ KEY(has_no_callback, "null_callback", bind_bool) },
		{ KEY(fail, "fail", bind_enum), .names = fallible_names },
		{ KEY(cpu, "cpu", bind_cpu) },
		{},
	    },
	[DO_STOP] =
	    (const struct field[]){
		{ CHOICE("stop", "settled", "now") },
		{},
	    },
	[DO_WAIT] =
	    (const struct field[]){
		{ KEY(value, "wait", bind_duration) },
		{},
	    },
	[DO_MODULE] =
	    (const struct field[]){
		{ CHOICE("module", "load", "unload", "shutdown") },
		{ KEY(expect, "expect", bind_expect) },
		{},
	    },
	[DO_PMCSTAT] =
	    (const struct field[]){
		{ CHOICE("pmcstat", "sample", "count", "reserve", "exit") },
		{ KEY(event, "event", bind_enum), .names = user_events },
		{ KEY(value, "every", bind_count) },
		{ KEY(all_rows, "all_rows", bind_bool) },
		{ KEY(cpu, "cpu", bind_cpu) },
		{ KEY(expect, "expect", bind_expect) },
		{},
	    },
	[DO_PMCCONTROL] =
	    (const struct field[]){
		{ CHOICE("pmccontrol", "disable", "enable", "list") },
		{ KEY(cpu, "cpu", bind_cpu) },
		{},
	    },
	[DO_APERF] =
	    (const struct field[]){
		{ "aperf", bind_register },
		{ KEY(cpu, "cpu", bind_cpu) },
		{},
	    },
	[DO_MPERF] =
	    (const struct field[]){
		{ "mperf", bind_register },
		{ KEY(cpu, "cpu", bind_cpu) },
		{},
	    },
	[DO_NMI] =
	    (const struct field[]){
		{ KEY(cpu, "nmi", bind_cpu) },
		{},
	    },
	[DO_BIND] =
	    (const struct field[]){
		{ KEY(cpu, "bind", bind_cpu) },
		{},
	    },
	[DO_PROCESS] =
	    (const struct field[]){
		{ CHOICE("process", "exit") },
		{},
	    },
	[DO_MHZ] =
	    (const struct field[]){
		{ KEY(value, "mhz", bind_speed) },
		{ KEY(cpu, "cpu", bind_cpu) },
		{},
	    },
	[DO_BUSY] =
	    (const struct field[]){
		{ KEY(value, "busy", bind_share) },
		{ KEY(cpu, "cpu", bind_cpu) },
		{},
	    },
	[DO_ALLOCATE] = allocate_fields,
	[DO_PMC] = pmc_fields,
	[DO_PROGRAM] = program_fields,
	[DO_SOFT] = soft_fields,
};

const char *
verb_name(enum verb verb)
{
	return (verbs[verb]->key);
}

/* What the step lacks wherever it stands, or NULL. */
const char *
step_objection(const struct step *s)
{
	if (s->verb == DO_START && s->fail != FAIL_NOTHING &&
	    s->cpu == ALL_CPUS)
		return ("'fail' needs a 'cpu'");
	if (s->verb == DO_PMCSTAT && s->choice == PMCSTAT_SAMPLE &&
	    s->value == 0)
		return ("'pmcstat: sample' needs 'every'");
	return (nullptr);
}

/* Where the steps so far leave the module and the clock. */
struct progress {
	enum {
		UNLOADED_YET,
		LOADED,
		SHUT_DOWN,
		GONE
	} module;
	uint64_t time_ps;
};

/* Why the step cannot come now, or NULL. */
static const char *
objection(const struct step *s, struct progress *at)
{
	bool is_load = s->verb == DO_MODULE && s->choice == MODULE_LOAD;

	if (s->verb == DO_WAIT && (at->time_ps += s->value) > MAX_TIME_PS)
		return ("the waits add up to more than the limit of 100 days");
	if (step_objection(s) != nullptr)
		return (step_objection(s));
	if (at->module == GONE && (s->verb <= DO_STOP || is_load))
		return ("the module's code is gone after 'unload'");
	if (is_load ? at->module != UNLOADED_YET :
		      s->verb >= DO_MODULE && s->verb <= DO_PMCCONTROL &&
		    at->module != LOADED)
		return (is_load ? "the module can be loaded only once" :
				  "this step needs the module to be loaded");
	if (is_load)
		at->module = s->expect == 0 ? LOADED : SHUT_DOWN;
	else if (s->verb == DO_MODULE)
		at->module = s->choice == MODULE_UNLOAD ? GONE : SHUT_DOWN;
	return (nullptr);
}

bool
step_read(struct binder *b, yaml_node_t *node, struct step *s)
{
	g_autoptr(GString) known = g_string_new(nullptr);

	for (size_t verb = 0; verb < nitems(verbs); verb++) {
		*s = (struct step){ verb, .cpu = ALL_CPUS, .node = node };
		if (bind_find(b, node, verbs[verb]->key) != nullptr)
			return (bind_mapping(b, node, verbs[verb], s));
		g_string_append_printf(known, " %s:", verbs[verb]->key);
	}
	return (bind_fail(b, node, "a step needs one of%s", known->str));
}

bool
bind_steps(struct binder *b, const struct field *f, yaml_node_t *node, void *to)
{
	struct plan *plan = b->context;
	struct progress at = {};
	yaml_node_t *item;
	const char *why;
	struct step s;

	for (size_t i = 0; (item = bind_item(b, node, i)) != nullptr; i++) {
		if (i == MAX_STEPS)
			return (bind_fail(b, item,
			    "more than the limit of %d steps", MAX_STEPS));
		if (!step_read(b, item, &s))
			return (false);
		plan->loads_itself |= s.verb == DO_MODULE &&
		    s.choice == MODULE_LOAD;
		plan->uses_sampler |= s.verb <= DO_STOP;
		g_array_append_val(plan->steps, s);
	}
	at.module = plan->loads_itself ? UNLOADED_YET : LOADED;
	for (unsigned i = 0; i < plan->steps->len; i++)
		if ((why = objection(STEP(plan, i), &at)) != nullptr)
			return (bind_fail(b, bind_item(b, node, i), "%s", why));
	return (true);
}
