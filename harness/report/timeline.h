/*
 * A run's samples, reduced to what a chart can show.  Each CPU has a fixed
 * number of bins, which double in width whenever the run outgrows them.  A bin
 * keeps the extremes of each series, so one outlier in a million survives.
 */
#ifndef REPORT_TIMELINE_H
#define REPORT_TIMELINE_H

#include "harness/rules/rules.h"

enum series {
	SERIES_TRUE_MHZ,
	SERIES_REPORTED_MHZ, /* of the samples that are flagged valid */
	SERIES_ERROR_MHZ,    /* the distance between the two */
	SERIES_PERIOD_PS,    /* busy time since the last interrupt */
	SERIES_RELOAD,	     /* what the counter was loaded with */
	SERIES_BASE,	     /* B */
	NSERIES,
};

enum happening {
	SEEN_INTERRUPT,
	SEEN_SAMPLE,
	SEEN_CLAMP,
	SEEN_STALL,
	SEEN_INVALID,
	NHAPPENINGS,
};

struct extremes {
	double low, high;
};

/* All zeros is an empty bin. */
struct bin {
	uint64_t last_ps;
	uint64_t seen[NHAPPENINGS];
	struct extremes series[NSERIES];
	unsigned has; /* a bit for each series */
};

/* What the worker writes.  The subject can too, so no index is kept here. */
struct binned {
	unsigned shift; /* a bin is 2^shift ps wide */
	double tsc_mhz;
	struct bin bins[];
};

struct timeline {
	unsigned ncpus;
	unsigned nbins; /* for each CPU */
	struct binned *shared;
};

#define BINS(t, cpu) (&(t)->shared->bins[(size_t)(cpu) * (t)->nbins])

/* In the parent, before the worker starts. */
struct timeline *timeline_new(unsigned ncpus, GError **err);

/* In the worker: an observer that also does the work of `other', if any. */
const struct rule *timeline_observe(
    const struct timeline *t, const struct rule *other);

struct bin *timeline_bin(
    const struct timeline *t, unsigned cpu, uint64_t time_ps);
void bin_add(struct bin *b, enum series s, double value);
struct bin bins_sum(const struct bin *bins, unsigned count);

static inline bool
bin_has(const struct bin *b, enum series s)
{
	return ((b->has >> s & 1) != 0);
}

#endif
