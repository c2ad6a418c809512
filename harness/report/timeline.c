#include "harness/report/timeline.h"

#include <sys/mman.h>

#include <errno.h>

#include "harness/kernel/freebsd.h"
#include "harness/rules/ledger.h"

/* At least half are in use, which gives a few CPUs a bin for each pixel. */
#define MAX_BINS 2048
#define MIN_BINS 64
#define ALL_BINS 65536

static const struct timeline *timeline;
static struct rule other;

struct timeline *
timeline_new(unsigned ncpus, GError **err)
{
	struct timeline t = { ncpus, MAX_BINS };

	while (t.nbins > MIN_BINS && t.nbins * ncpus > ALL_BINS)
		t.nbins /= 2;
	t.shared = mmap(nullptr,
	    sizeof(struct binned) + sizeof(struct bin) * t.nbins * ncpus,
	    PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (t.shared != MAP_FAILED)
		return (g_memdup2(&t, sizeof(t)));
	(void)our_failure(
	    err, "cannot share the run's chart: %s", g_strerror(errno));
	return (nullptr);
}

void
bin_add(struct bin *b, enum series s, double value)
{
	struct extremes *e = &b->series[s];

	if (!bin_has(b, s))
		*e = (struct extremes){ value, value };
	b->has |= 1U << s;
	e->low = MIN(e->low, value);
	e->high = MAX(e->high, value);
}

struct bin
bins_sum(const struct bin *bins, unsigned count)
{
	struct bin sum = {};

	for (const struct bin *b = bins; b < bins + count; b++) {
		sum.last_ps = MAX(sum.last_ps, b->last_ps);
		for (int h = 0; h < NHAPPENINGS; h++)
			sum.seen[h] += b->seen[h];
		for (int s = 0; s < NSERIES; s++) {
			if (!bin_has(b, s))
				continue;
			bin_add(&sum, s, b->series[s].low);
			bin_add(&sum, s, b->series[s].high);
		}
	}
	return (sum);
}

static void
widen(const struct timeline *t)
{
	size_t half = t->nbins / 2;
	struct bin *bins;

	for (unsigned cpu = 0; cpu < t->ncpus; cpu++) {
		bins = BINS(t, cpu);
		for (size_t i = 0; i < half; i++)
			bins[i] = bins_sum(&bins[2 * i], 2);
		memset(&bins[half], 0, half * sizeof(*bins));
	}
	t->shared->shift++;
}

struct bin *
timeline_bin(const struct timeline *t, unsigned cpu, uint64_t time_ps)
{
	struct bin *b;

	while (time_ps >> t->shared->shift >= t->nbins)
		widen(t);
	b = &BINS(t, cpu)[time_ps >> t->shared->shift];
	b->last_ps = MAX(b->last_ps, time_ps);
	return (b);
}

/* Where B is at the floor, being there is no sign of a clamp. */
static bool
is_clamped(const struct pmi *p)
{
	uint64_t base = p->session->base, reload = p->interval->reload;

	return (reload / 4 == base ||
	    (reload < base && reload - least_reload(p->session) <= 1));
}

/* The truth is taken here, so that it shows even where samples are lost. */
static void
on_pmi(const struct event *ev)
{
	const struct pmi *p = ev->detail;
	struct bin *b = timeline_bin(timeline, ev->cpu, ev->time_ps);

	b->seen[SEEN_INTERRUPT]++;
	b->seen[SEEN_CLAMP] += is_clamped(p);
	b->seen[SEEN_STALL] += p->interval->origin == AFTER_STALL;
	bin_add(b, SERIES_TRUE_MHZ, interval_mhz(p->interval));
	bin_add(b, SERIES_PERIOD_PS, (double)p->interval->busy_ps);
	bin_add(b, SERIES_BASE, (double)p->session->base);
	bin_add(b, SERIES_RELOAD, (double)p->interval->reload);
	if (other.on[EV_PMI] != nullptr)
		other.on[EV_PMI](ev);
}

static void
on_delivered(const struct event *ev)
{
	const struct delivery *got = ev->detail;
	const struct debt *d = got->debt;
	double mhz = got->sample->freq_mhz;
	bool is_valid = (got->sample->flags & PMC_SAMPLE_F_FREQ_VALID) != 0;
	struct bin *b = timeline_bin(
	    timeline, got->cpu, d != nullptr ? d->time_ps : ev->time_ps);

	b->seen[SEEN_SAMPLE]++;
	b->seen[SEEN_INVALID] += !is_valid;
	if (is_valid)
		bin_add(b, SERIES_REPORTED_MHZ, mhz);
	if (is_valid && d != nullptr)
		bin_add(
		    b, SERIES_ERROR_MHZ, ABS(mhz - interval_mhz(&d->interval)));
	if (other.on[EV_DELIVERED] != nullptr)
		other.on[EV_DELIVERED](ev);
}

static void
begin(void)
{
	timeline->shared->tsc_mhz = facts.tsc_mhz;
	if (other.begin != nullptr)
		other.begin();
}

const struct rule *
timeline_observe(const struct timeline *t, const struct rule *also)
{
	static struct rule both;

	timeline = t;
	both = other = also != nullptr ? *also : (struct rule){};
	both.begin = begin;
	both.on[EV_PMI] = on_pmi;
	both.on[EV_DELIVERED] = on_delivered;
	return (&both);
}
