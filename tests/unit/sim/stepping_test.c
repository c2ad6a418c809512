/*
 * The model computes its events.  Here a plain reference steps through every
 * picosecond and cycle of the same random run, and the two must agree.  The
 * clocks are far faster than any real one, so that a short run has many cycles.
 */
#include "tests/unit/sim/rig.h"

#define SEEDS 40
#define ACTIONS 400
#define ROWS 40
#define RUN_PS 200000
#define COUNTERS 6
#define TSC_KHZ 70000000
#define BUS_KHZ 9000000
#define SKID_PS 1000
#define SETTINGS "tsc_mhz: 70000, bus_mhz: 9000, skid: 1ns"

/* The first is counted in reference cycles, the others in core cycles. */
static const struct {
	uint64_t code;
	enum sim_event event;
} events[] = {
	{ 0x013C, SIM_EV_BUS_CYCLES },
	{ 0x003C, SIM_EV_CYCLES },
	{ 0x00C0, SIM_EV_INSTRUCTIONS },
	{ 0x00C4, SIM_EV_BRANCHES },
	{ 0x00C5, SIM_EV_BRANCH_MISSES },
};

/* An event that comes num times in den cycles. */
struct source {
	uint64_t num, den, rest;
	uint64_t now, before; /* in this cycle and in the last */
};

struct plain_counter {
	uint64_t select, value, pmi_ps;
	size_t source;
};

struct plain_cpu {
	struct sim_point rows[ROWS], point;
	size_t next_row;
	enum sim_activity activity;
	int ring;
	uint64_t now_ps, busy_rest, core_rest, ref_rest, core, ref;
	struct source sources[nitems(events)];
	struct plain_counter counters[COUNTERS];
	uint64_t global, status, pmis, overflow_times;
	bool masked;
};

static uint64_t model_overflow_times;

static void
note_overflow(const struct sim_cpu *cpu, int counter)
{
	model_overflow_times += cpu->now_ps * (counter + 1);
}

static uint64_t
carry(uint64_t *rest, uint64_t gain, uint64_t unit)
{
	uint64_t whole = 0;

	for (*rest += gain; *rest >= unit; *rest -= unit)
		whole++;
	return (whole);
}

/* H13, as the manual words it. */
static uint64_t
increment(uint64_t select, const struct source *s)
{
	uint64_t mask = select >> 24;
	bool invert = (select & INV) != 0, is, was;

	if (mask == 0)
		return (s->now);
	is = (s->now >= mask) != invert;
	was = (s->before >= mask) != invert;
	return ((select & EDGE) != 0 ? is && !was : is);
}

static void
plain_cycle(struct plain_cpu *p, size_t source)
{
	struct source *s = &p->sources[source];
	struct plain_counter *c;

	s->before = s->now;
	s->now = carry(&s->rest, s->num, s->den);
	for (int i = 0; i < COUNTERS; i++) {
		c = &p->counters[i];
		if (c->source != source || (c->select & EN) == 0 ||
		    (p->global & BIT(i)) == 0 ||
		    (c->select & (p->ring == 0 ? OS : USR)) == 0)
			continue;
		c->value += increment(c->select, s);
		if (c->value < BIT(48))
			continue;
		c->value -= BIT(48);
		p->status |= BIT(i);
		p->overflow_times += p->now_ps * (i + 1);
		if ((c->select & INT) != 0 && c->pmi_ps == 0)
			c->pmi_ps = p->now_ps + SKID_PS;
	}
}

static void
plain_picosecond(struct plain_cpu *p)
{
	uint64_t khz, share;

	while (p->next_row < ROWS && p->rows[p->next_row].at_ps <= p->now_ps)
		p->point = p->rows[p->next_row++];
	khz = (uint64_t)p->point.khz * p->point.duty_ppm / 1000000;
	share = p->activity == SIM_RUNNING ? 1000000 : 0;
	if (p->activity == SIM_SCRIPTED)
		share = p->point.busy_ppm;
	p->now_ps++;
	if (carry(&p->busy_rest, share, 1000000) != 0) {
		if (carry(&p->ref_rest, TSC_KHZ, 1000000000) != 0) {
			p->ref++;
			plain_cycle(p, 0);
		}
		if (carry(&p->core_rest, khz, 1000000000) != 0) {
			p->core++;
			for (size_t i = 1; i < nitems(events); i++)
				plain_cycle(p, i);
		}
	}
	for (int i = 0; i < COUNTERS; i++) {
		if (p->counters[i].pmi_ps == p->now_ps) {
			p->counters[i].pmi_ps = 0;
			p->pmis += !p->masked;
			p->masked = true;
		}
	}
}

/* None, all or a part. */
static uint32_t
any_share(GRand *r)
{
	int ppm = g_rand_int_range(r, -200000, 1500000);

	return (CLAMP(ppm, 0, 1000000));
}

/* Give the model and the reference the same random script and event rates. */
static struct sim_cpu *
boot_both(struct plain_cpu *p, GRand *r)
{
	struct sim_cpu *cpu = rig_boot("icelake", SETTINGS);
	struct source *s;

	*p = (struct plain_cpu){ .global = 0xFF, .masked = true };
	for (size_t i = 0; i < ROWS; i++) {
		if (i > 0)
			p->rows[i].at_ps = p->rows[i - 1].at_ps +
			    g_rand_int_range(r, 0, 2 * RUN_PS / ROWS);
		p->rows[i].khz = g_rand_int_range(r, 1000000, 200000000);
		p->rows[i].busy_ppm = any_share(r);
		p->rows[i].duty_ppm = any_share(r);
	}
	p->sources[0] = (struct source){ BUS_KHZ, TSC_KHZ };
	p->sources[1] = (struct source){ 1, 1 };
	for (size_t i = 2; i < nitems(events); i++) {
		p->sources[i] = (struct source){ g_rand_int_range(r, 0, 3000),
			1000 };
		cpu->machine->per_mille[events[i].event] = p->sources[i].num;
	}
	/* The pattern of events runs back past reset. */
	for (s = p->sources; s < p->sources + nitems(events); s++)
		s->now = (s->num + s->den - 1) / s->den;
	model_overflow_times = 0;
	cpu->machine->on_overflow = note_overflow;
	sim_follow(cpu, (struct sim_script){ p->rows, p->rows + ROWS },
	    (struct sim_script){});
	return (cpu);
}

static void
select_any(struct plain_counter *c, GRand *r)
{
	c->source = g_rand_int_range(r, 0, nitems(events));
	c->select = events[c->source].code;
	c->select |= g_rand_int(r) & (COUNT | INT | INV);
	c->select |= g_rand_int(r) & (COUNT | INT);
	if (g_rand_boolean(r)) {
		c->select |= CMASK(g_rand_int_range(r, 1, 4));
		c->select |= g_rand_int(r) & EDGE;
	}
}

/* Do one random thing to both.  The model is in ring 0. */
static void
act(struct sim_cpu *cpu, struct plain_cpu *p, GRand *r)
{
	int i = g_rand_int_range(r, 0, COUNTERS);

	switch (g_rand_int_range(r, 0, 10)) {
	case 0:
		p->ring = g_rand_boolean(r) ? 0 : 3;
		break;
	case 1:
		p->activity = i < 4 ? (enum sim_activity)i : SIM_SCRIPTED;
		sim_set_activity(cpu, p->activity);
		break;
	case 2:
		p->global = 0xFF & ~BIT(i);
		rig_write(cpu, GLOBAL_CTRL, p->global);
		break;
	case 3:
		rig_write(cpu, STATUS_CLEAR, p->status);
		sim_lvtpc_write(cpu, 32);
		p->status = 0;
		p->masked = false;
		break;
	case 4:
	case 5:
		select_any(&p->counters[i], r);
		rig_write(cpu, EVTSEL(i), p->counters[i].select);
		break;
	default:
		p->counters[i].value = BIT(48) - g_rand_int_range(r, 1, 100);
		rig_write(cpu, A_PMC(i), p->counters[i].value);
		break;
	}
}

static void
expect(const struct sim_cpu *cpu, const char *what, uint64_t got,
    uint64_t expected)
{
	if (got != expected)
		ck_abort_msg("%s at %ju ps: expected %#jx, got %#jx", what,
		    (uintmax_t)cpu->now_ps, (uintmax_t)expected,
		    (uintmax_t)got);
}

static void
compare(struct sim_cpu *cpu, const struct plain_cpu *p)
{
	for (int i = 0; i < COUNTERS; i++)
		expect(cpu, "a counter", rig_read(cpu, PMC(i)),
		    p->counters[i].value);
	expect(cpu, "APERF", rig_read(cpu, APERF), p->core);
	expect(cpu, "MPERF", rig_read(cpu, MPERF), p->ref);
	expect(cpu, "the status", rig_read(cpu, STATUS), p->status);
	expect(cpu, "interrupts", cpu->vectored, p->pmis);
	expect(
	    cpu, "times of overflow", model_overflow_times, p->overflow_times);
}

TABLE_TEST(model_agrees_with_a_cycle_by_cycle_reference, SEEDS)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(_i);
	struct plain_cpu plain;
	struct sim_cpu *cpu = boot_both(&plain, r);

	for (int i = 0; i < ACTIONS; i++) {
		act(cpu, &plain, r);
		sim_set_ring(cpu, plain.ring);
		rig_run_ps(cpu, g_rand_int_range(r, 0, 2 * RUN_PS / ACTIONS));
		while (plain.now_ps < cpu->now_ps)
			plain_picosecond(&plain);
		sim_set_ring(cpu, 0);
		compare(cpu, &plain);
	}
	ck_assert_uint_gt(plain.pmis, 0); /* The run was not an empty one. */
}
END_TEST
