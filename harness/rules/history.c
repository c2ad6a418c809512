/* Each CPU's last few events, which a finding shows. */
#include <stdio.h>

#include "harness/kernel/process.h"
#include "harness/rules/rules.h"

#define KEPT 16
#define SHOWN 10

static struct event (*rings)[KEPT];
static uint32_t *counts;

void
history_begin(void)
{
	rings = zone_alloc(ZONE_SCRATCH, facts.ncpus * sizeof(*rings));
	counts = zone_alloc(ZONE_STATE, facts.ncpus * sizeof(*counts));
}

struct event *
history_next(int cpu)
{
	return (&rings[cpu][counts[cpu]++ % KEPT]);
}

static const char *
msr_name(uint64_t msr, struct text *number)
{
	if (msr == 0xE7 || msr == 0xE8)
		return (msr == 0xE8 ? "APERF" : "MPERF");
	snprintf(number->s, sizeof(number->s), "%#" PRIx64, msr);
	return (number->s);
}

/* False for an event that only repeats another, or is itself the finding. */
bool
event_describe(const struct event *ev, char *text, size_t size)
{
	struct text number;

	if (ev->call->op == OP_SYSCALL && !ev->call->starts_pmc &&
	    (ev->kind == EV_CALL || ev->kind == EV_RETURN))
		return (false);
	switch (ev->kind) {
	case EV_CALL:
		return (
		    snprintf(text, size, "%s begins", op_name(ev->call->op)));
	case EV_RETURN:
		if (ev->call->op != OP_START && ev->call->op != OP_SYSCALL)
			return (snprintf(
			    text, size, "%s ends", op_name(ev->call->op)));
		return (snprintf(text, size, "%s ends: %s",
		    op_name(ev->call->op), errno_name((int)ev->a).s));
	case EV_RDMSR:
	case EV_WRMSR:
		return (snprintf(text, size,
		    ev->a == 0xE7 || ev->a == 0xE8 ? "%s %s = %" PRIu64 :
						     "%s %s = %#" PRIx64,
		    ev->kind == EV_RDMSR ? "rdmsr" : "wrmsr",
		    msr_name(ev->a, &number), ev->b));
	case EV_OVERFLOW:
		return (snprintf(
		    text, size, "%s overflows", counter_name(ev->a).s));
	case EV_NMI:
		return (snprintf(text, size, "%s",
		    (ev->a & SIM_NMI_PMI) != 0 ? "NMI" : "foreign NMI"));
	case EV_SWITCH:
		return (
		    (ev->a == SWITCH_IN_BEGINS || ev->a == SWITCH_OUT_ENDS) &&
		    snprintf(text, size, "thread %" PRIu64 " switched %s",
			ev->b, ev->a == SWITCH_IN_BEGINS ? "in" : "out"));
	case EV_HARDCLOCK:
		return (snprintf(text, size, "hardclock"));
	case EV_SAMPLE:
		return (
		    snprintf(text, size, "sample: %" PRIu64 " MHz, %s", ev->a,
			(ev->b & PMC_SAMPLE_F_FREQ_VALID) != 0 ? "valid" :
								 "invalid"));
	case EV_INJECT:
		return (snprintf(
		    text, size, "injected failure: %s", (const char *)ev->a));
	default:
		return (false);
	}
}

void
history_format(int cpu, char *text, size_t size)
{
	const struct event *ev, *shown[SHOWN];
	uint32_t count = counts[cpu];
	char line[80];
	int n = 0;

	for (uint32_t back = 1; back <= MIN(count, KEPT) && n < SHOWN; back++)
		if (event_describe(ev = &rings[cpu][(count - back) % KEPT],
			line, sizeof(line)))
			shown[n++] = ev;
	text[0] = '\0';
	for (ev = nullptr; n-- > 0; ev = shown[n]) {
		if (ev != nullptr)
			g_strlcat(text, "; ", size);
		if (ev == nullptr || ev->time_ps != shown[n]->time_ps) {
			snprintf(line, sizeof(line), "[%s] ",
			    format_duration((double)shown[n]->time_ps).s);
			g_strlcat(text, line, size);
		}
		event_describe(shown[n], line, sizeof(line));
		g_strlcat(text, line, size);
	}
}
