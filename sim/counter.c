/*
 * Counting and overflow, common to both vendors.  A counter is a rational
 * multiple of the core or reference clock, so its value and its next overflow
 * are both computed, never stepped.  Events are spread evenly over cycles.
 */
#include "sim/internal.h"

#define REF_COUNTER (SIM_FIXED0 + 2)
#define FORCE_ABORT_COUNTER 3

void
counter_add(struct sim_cpu *cpu, int first, uint32_t count, uint32_t width)
{
	for (int i = first; i < first + (int)count; i++) {
		cpu->present |= BIT(i);
		cpu->counters[i].width = (uint8_t)sim_min(width, 63);
		cpu->counters[i].den = 1;
	}
}

static const struct sim_clock *
clock_of(const struct sim_cpu *cpu, const struct sim_counter *c)
{
	if (c->select.event == SIM_EV_REF_CYCLES ||
	    c->select.event == SIM_EV_BUS_CYCLES)
		return (&cpu->ref);
	return (&cpu->core);
}

/* Events since reset, had the counter always counted as it does now. */
static uint64_t
events(const struct sim_cpu *cpu, const struct sim_counter *c, uint32_t *rest)
{
	uint64_t ticks = clock_of(cpu, c)->ticks;

	*rest = c->phase;
	if (c->num == c->den)
		return (ticks);
	return (sim_scale(ticks, c->num, c->den, rest));
}

/* The value before it is cut to the counter's width. */
static uint64_t
unwrapped(const struct sim_cpu *cpu, int index)
{
	const struct sim_counter *c = &cpu->counters[index];
	uint32_t rest;

	if ((cpu->counting & BIT(index)) == 0)
		return (c->value);
	return (c->value + (events(cpu, c, &rest) - c->mark));
}

static void
rebase(struct sim_cpu *cpu, int index, uint64_t value)
{
	struct sim_counter *c = &cpu->counters[index];
	uint32_t rest;

	c->value = value & (BIT(c->width) - 1);
	c->mark = events(cpu, c, &rest);
	cpu->stale = true;
}

uint64_t
sim_counter_read(const struct sim_cpu *cpu, int index)
{
	return (unwrapped(cpu, index) & (BIT(cpu->counters[index].width) - 1));
}

uint32_t
sim_counters_enabled(const struct sim_cpu *cpu)
{
	return (cpu->selected & cpu->global);
}

/* Start and stop counters after a change of enables, freeze or ring. */
void
counters_regate(struct sim_cpu *cpu)
{
	const struct sim_select *s;
	uint32_t counting;

	counting = cpu->frozen ? 0 : sim_counters_enabled(cpu);
	FOREACH_COUNTER(i, counting) {
		s = &cpu->counters[i].select;
		if (!(cpu->ring == 0 ? s->os : s->usr)) /* H37 */
			counting &= ~BIT(i);
	}
	/* H65: the microcode keeps this counter unless aborts are forced. */
	if ((cpu->profile->cpuid.leaf_7_edx & CPUID_7_EDX_FORCE_ABORT) != 0 &&
	    cpu->force_abort == 0)
		counting &= ~BIT(FORCE_ABORT_COUNTER);
	FOREACH_COUNTER(i, counting ^ cpu->counting)
		rebase(cpu, (int)i, unwrapped(cpu, (int)i));
	cpu->counting = counting;
}

/*
 * H13.  With events spread evenly, a cycle holds either num / den of them or
 * one more, so the cycles that meet the mask are evenly spread too, and so are
 * the rest.  The phase puts each count on the very cycle that causes it.
 */
static void
apply_mask(struct sim_counter *c)
{
	const struct sim_select *s = &c->select;
	uint32_t least, met, unmet;
	bool invert;

	least = s->mask == 0 ? 1 : s->mask;
	invert = s->invert && s->mask != 0;
	if (c->num / c->den >= least)
		met = c->den;
	else if (c->num / c->den + 1 == least)
		met = c->num % c->den;
	else
		met = 0;
	unmet = c->den - met;
	if (!s->edge) {
		c->num = invert ? unmet : met;
		c->phase = invert ? c->den - 1 : 0;
	} else if (met <= unmet) { /* Each cycle that meets it stands alone. */
		c->num = met;
		c->phase = invert ? unmet % c->den : 0;
	} else {
		c->num = unmet;
		c->phase = invert ? c->den - 1 : met - 1;
	}
}

static void
set_rate(const struct sim_cpu *cpu, struct sim_counter *c)
{
	const struct sim_profile *p = cpu->profile;
	const struct sim_select *s = &c->select;

	c->num = c->den = PER_MILLE;
	c->phase = 0;
	if (clock_of(cpu, c) == &cpu->core) {
		c->num = cpu->per_mille[s->event];
	} else if (s->event == SIM_EV_BUS_CYCLES && p->bus_khz != 0) {
		c->num = p->bus_khz;
		c->den = p->tsc_khz;
	}
	if (s->mask != 0 || s->edge)
		apply_mask(c);
}

/* The rates of events have changed. */
void
counters_rerate(struct sim_cpu *cpu)
{
	uint64_t value;

	FOREACH_COUNTER(i, cpu->selected) {
		value = unwrapped(cpu, (int)i);
		set_rate(cpu, &cpu->counters[i]);
		rebase(cpu, (int)i, value);
	}
}

/* The fields that both vendors' select registers share (H12, H29). */
struct sim_select
counter_decode(uint64_t evsel, enum sim_event event)
{
	return ((struct sim_select){
	    .event = event,
	    .enabled = (evsel & EVSEL_EN) != 0,
	    .os = (evsel & EVSEL_OS) != 0,
	    .usr = (evsel & EVSEL_USR) != 0,
	    .interrupt = (evsel & EVSEL_INT) != 0,
	    .edge = (evsel & EVSEL_EDGE) != 0,
	    .invert = (evsel & EVSEL_INV) != 0,
	    .mask = (uint8_t)(evsel >> 24),
	});
}

/* When the counter will have counted n more events, at today's rates. */
static uint64_t
after_events_ps(const struct sim_cpu *cpu, int index, uint64_t n)
{
	const struct sim_counter *c = &cpu->counters[index];
	uint32_t rest;

	if (c->num != c->den) {
		events(cpu, c, &rest);
		n = sim_unscale(n, c->num, c->den, rest);
		if (n == SIM_NEVER)
			return (SIM_NEVER);
	}
	return (cpu_after_busy_ps(cpu, sim_clock_span_ps(clock_of(cpu, c), n)));
}

/* Set the status bit (H23) and, if asked for, send the interrupt on its way. */
static void
signal_overflow(struct sim_cpu *cpu, int index, uint64_t sent_ps)
{
	struct sim_counter *c = &cpu->counters[index];

	cpu->overflowed |= BIT(index);
	cpu->unreloaded |= BIT(index);
	cpu->echo |= cpu->too_short & BIT(index); /* H61 */
	if (!c->select.interrupt || (cpu->in_flight & BIT(index)) != 0)
		return;
	c->pmi_ps = sim_add_saturating(sent_ps, cpu->profile->skid_ps);
	cpu->in_flight |= BIT(index);
	cpu->stale = true;
}

/* The counter has just wrapped. */
static void
overflow(struct sim_cpu *cpu, int index, uint64_t sent_ps)
{
	if (index == REF_COUNTER && cpu->profile->ref_pmi_repeats)
		cpu->echo |= BIT(index); /* H62 */
	signal_overflow(cpu, index, sent_ps);
	if ((cpu->debugctl & DEBUGCTL_FREEZE_ON_PMI) != 0 &&
	    cpu->counters[index].select.interrupt)
		intel_freeze(cpu);
	if (cpu->machine->on_overflow != 0)
		cpu->machine->on_overflow(cpu, index);
}

/* H61, H62: repeat the overflows that software has finished with. */
void
counters_echo(struct sim_cpu *cpu)
{
	uint32_t again = cpu->echo & ~(cpu->overflowed | cpu->unreloaded);

	cpu->echo &= ~again;
	FOREACH_COUNTER(i, again)
		signal_overflow(cpu, (int)i, cpu->now_ps);
}

/* H47: the disabling write is itself counted. */
static void
count_disabling_write(struct sim_cpu *cpu, int index)
{
	uint64_t value = unwrapped(cpu, index) + cpu->profile->disable_events;

	rebase(cpu, index, value);
	if (value >= BIT(cpu->counters[index].width))
		overflow(cpu, index, cpu->now_ps);
}

void
counter_select(struct sim_cpu *cpu, int index, struct sim_select select)
{
	struct sim_counter *c = &cpu->counters[index];
	uint64_t value;

	if (cpu->profile->disable_events != 0 && !select.enabled &&
	    (cpu->counting & BIT(index)) != 0)
		count_disabling_write(cpu, index);
	value = unwrapped(cpu, index);
	c->select = select;
	set_rate(cpu, c);
	rebase(cpu, index, value);
	cpu->selected &= ~BIT(index);
	cpu->selected |= (uint32_t)select.enabled << index;
	counters_regate(cpu);
}

/* H18: a write to a running counter takes effect. */
void
counter_write(struct sim_cpu *cpu, int index, uint64_t value)
{
	const struct sim_counter *c = &cpu->counters[index];

	rebase(cpu, index, value);
	cpu->unreloaded &= ~BIT(index);
	cpu->too_short &= ~BIT(index);
	if (BIT(c->width) - c->value < cpu->profile->min_period)
		cpu->too_short |= BIT(index);
	if (cpu->machine->on_load != 0)
		cpu->machine->on_load(cpu, index);
}

uint64_t
counters_next_ps(const struct sim_cpu *cpu)
{
	uint64_t left, next_ps = SIM_NEVER;

	FOREACH_COUNTER(i, cpu->counting) {
		left = BIT(cpu->counters[i].width) - unwrapped(cpu, (int)i);
		next_ps = sim_min(next_ps, after_events_ps(cpu, (int)i, left));
	}
	FOREACH_COUNTER(i, cpu->in_flight)
		next_ps = sim_min(next_ps, cpu->counters[i].pmi_ps);
	return (next_ps);
}

/* H48: the next event may have come in the same cycle as the wrap. */
static uint64_t
pmi_sent_ps(const struct sim_cpu *cpu, int index)
{
	if (cpu->profile->pmi_one_event_late && cpu->counters[index].value == 0)
		return (after_events_ps(cpu, index, 1));
	return (cpu->now_ps);
}

/* Wrap the counters (H17) and land the interrupts that are due now. */
void
counters_expire(struct sim_cpu *cpu)
{
	uint32_t wrapped = 0;
	uint64_t value;

	/* Find them all first: one overflow may freeze the others. */
	FOREACH_COUNTER(i, cpu->counting) {
		value = unwrapped(cpu, (int)i);
		if (value >= BIT(cpu->counters[i].width)) {
			rebase(cpu, (int)i, value);
			wrapped |= BIT(i);
		}
	}
	FOREACH_COUNTER(i, wrapped)
		overflow(cpu, (int)i, pmi_sent_ps(cpu, (int)i));
	FOREACH_COUNTER(i, cpu->in_flight) {
		if (cpu->counters[i].pmi_ps <= cpu->now_ps) {
			cpu->in_flight &= ~BIT(i);
			lapic_pmi(cpu);
		}
	}
}
