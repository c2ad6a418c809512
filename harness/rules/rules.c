/* Handing each event to the rules that want it, and keeping their findings. */
#include "harness/rules/rules.h"

#include "harness/kernel/kernel.h"

#define MAX_OBSERVERS 15

/* A storm of interrupts teaches nothing more after this many. */
#define ENOUGH_REPEATS 2000

const struct rule *const all_rules[] = { &rule_freq_value, &rule_period,
	&rule_reload_range, &rule_sample_lost, &rule_panic, &rule_msr_fault,
	&rule_sample_field, &rule_sample_spurious, &rule_callback, &rule_errno,
	&rule_nmi_unclaimed, &rule_memory, &rule_leak, &rule_lock,
	&rule_context, &rule_hang, &rule_pmu_state, &rule_bystander,
	&rule_count, &rule_sample_count, &rule_log, &rule_switch,
	&rule_firmware, nullptr };

struct facts facts;
struct outcome outcome;
void (*on_finding)(const struct finding *f);

static observer_fn *observers[NEVENT_KINDS][MAX_OBSERVERS + 1];

static void
enlist(const struct rule *rule)
{
	size_t n;

	for (int kind = 0; kind < NEVENT_KINDS; kind++) {
		for (n = 0; observers[kind][n] != nullptr; n++)
			continue;
		g_assert(n < MAX_OBSERVERS);
		observers[kind][n] = rule->on[kind];
	}
	if (rule->begin != nullptr)
		rule->begin();
}

/* `extra', if any, observes after all the rules. */
void
rules_begin(const struct facts *f, const struct rule *extra)
{
	facts = *f;
	facts.tsc_mhz = f->profile->tsc_khz / 1000.0;
	memset(observers, 0, sizeof(observers));
	history_begin();
	enlist(&ledger);
	enlist(&usage_ledger);
	for (const struct rule *const *rule = all_rules; *rule != nullptr;
	    rule++)
		enlist(*rule);
	if (extra != nullptr)
		enlist(extra);
}

static inline void
dispatch(const struct event *ev)
{
	for (observer_fn *const *o = observers[ev->kind]; *o != nullptr; o++)
		(*o)(ev);
}

void
rules_observe(const struct event *ev)
{
	kern.is_observing = true;
	dispatch(ev);
	kern.is_observing = false;
}

void
rules_derive(const struct event *from, enum event_kind kind, const void *detail)
{
	dispatch(&(struct event){ kind, from->cpu, from->pc, from->time_ps,
	    from->a, from->b, from->call, detail });
}

/* Returns NULL if there is nothing to add, or no room for more. */
static struct finding *
new_finding(const struct rule *rule, const char *kind, const struct event *ev)
{
	struct finding *f;

	for (f = outcome.findings; f < outcome.findings + outcome.nfindings;
	    f++) {
		if (strcmp(f->kind, kind) != 0 ||
		    strcmp(f->rule, rule->name) != 0)
			continue;
		if (++f->repeats == ENOUGH_REPEATS && !facts.is_patient)
			run_end();
		return (nullptr);
	}
	if (outcome.nfindings == MAX_FINDINGS)
		return (nullptr);
	outcome.nfindings++;
	g_strlcpy(f->rule, rule->name, sizeof(f->rule));
	g_strlcpy(f->kind, kind, sizeof(f->kind));
	f->cpu = ev->cpu;
	f->time_ps = ev->time_ps;
	f->repeats = 1;
	if (facts.is_quiet)
		return (nullptr);
	history_format(ev->cpu, f->events, sizeof(f->events));
	return (f);
}

[[gnu::format(printf, 2, 0)]] static void
describe(struct finding *f, const char *format, va_list ap)
{
	g_vsnprintf(f->message, sizeof(f->message), format, ap);
	if (on_finding != nullptr)
		on_finding(f);
}

void
finding(const struct rule *rule, const char *kind, const struct event *ev,
    const char *format, ...)
{
	struct finding *f = new_finding(rule, kind, ev);
	va_list ap;

	if (f == nullptr)
		return;
	engine_trail(&f->trail);
	if (ev->pc != 0 && ev->pc != f->trail.pc[0])
		f->trail = (struct trail){ { ev->pc } };
	if (f->trail.pc[0] == 0 && ev->call->function != 0)
		f->trail.pc[0] = (uint32_t)ev->call->function + 1;
	va_start(ap, format);
	describe(f, format, ap);
	va_end(ap);
}

void
finding_at(const struct rule *rule, const char *kind, const struct event *ev,
    const struct trail *trail, const char *format, ...)
{
	struct finding *f = new_finding(rule, kind, ev);
	va_list ap;

	if (f == nullptr)
		return;
	f->trail = *trail;
	va_start(ap, format);
	describe(f, format, ap);
	va_end(ap);
}

struct kind
kind_in(const char *kind, enum op op)
{
	struct kind k;

	g_strlcpy(k.s, kind, sizeof(k.s));
	g_strlcat(k.s, "-in-", sizeof(k.s));
	g_strlcat(k.s, op_name(op), sizeof(k.s));
	return (k);
}
