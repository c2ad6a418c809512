/*
 * A race search is a row of lanes.  A lane depends on the seed and its number
 * alone, so the row can be dealt to any number of workers and machines.
 */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "harness/search/leads.h"
#include "harness/search/strategy.h"

struct search {
	const struct subject *subject;
	uint64_t seed;
	enum strategy strategy;
	int preemptions; /* for an exhaustive search; or -1 */
	const struct lead
	    *retried;  /* only its world and needs, and no sampler */
	bool is_sweep; /* of one NMI only; see sweep.h */
	unsigned jobs;
	unsigned shard, shards;

	/* Either generated races on these profiles, or these plans' own. */
	const GPtrArray *profiles;
	const GPtrArray *plans;

	uint64_t max_runs; /* over all shards */
	uint64_t max_us;

	/* The results. */
	GArray *leads;
	uint64_t runs;
	uint64_t samples;
	uint64_t elapsed_us;
	bool was_interrupted;
};

/* What a lane's worker answers, with its leads after it. */
struct tally {
	uint64_t runs;
	uint64_t samples;
};

/* search.c */
bool search_run(struct search *s, GError **err);
bool search_must_stop(void);

/* lane.c */
uint32_t lane_count(const struct search *s);
const struct plan *lane_plan(
    const struct search *s, uint32_t lane, GRand **dice, GError **err);
void lane_play(const struct search *s, uint32_t lane, int fd);

/* shrink.c */
void shrink(struct lead *lead);

/* triage.c: plans whose cases are worth saving, one for each distinct fault. */
GPtrArray *triage(const struct search *s, GError **err);

/* script.c */
char *script_format(const struct plan *plan, const struct race *race,
    const struct anchor *anchors, unsigned nanchors);

/* retrial.c, in a worker */
void retrial(const struct subject *s, const struct plan *plan, bool may_search);

#endif
