/* A trace: each CPU's frequency and busy share over time. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "harness/util/error.h"
#include "sim/sim.h"

#define ALL_CPUS (-1)
#define TRACE_MAX_ROWS 50000000U

struct trace {
	/* Arrays of struct sim_point, in order of time; NULL while empty. */
	GArray *common;
	GArray **own; /* one for each of `cpus' */

	uint32_t cpus; /* one more than the highest CPU named, or 0 */
	uint32_t rows;
	uint64_t last_ps;
	uint32_t min_khz; /* over the rows that have busy time */
	uint32_t max_khz;
};

struct trace *trace_new(void);
void trace_free(struct trace *t);
bool trace_add(struct trace *t, int cpu, struct sim_point point, GError **err);
const struct sim_point *trace_latest(const struct trace *t, int cpu);
struct sim_script trace_script(const struct trace *t, int cpu);

/* load.c */
const struct trace *trace_load(const char *path, GError **err);

/* csv.c */
struct trace *trace_read_csv(const char *path, GError **err);

#endif
