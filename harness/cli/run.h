/* What the two halves of `pmcsim run' share. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "harness/cli/hints.h"

#define DEFAULT_PROFILE "zen2"
#define DEFAULT_RATE "1000"

struct run_options {
	struct common common;
	struct hint_options hint;
	char *profile, *trace, *reload, *rate, *duration, *workload, *event,
	    *output;
};

struct run {
	struct plan *plan;
	struct recording *recording; /* or NULL */

	/* Where a case expects the trace, if its own file will not do. */
	char *copy_path;
};

/* run_plan.c */
bool run_plan(const struct run_options *o, struct run *run, GError **err);

#endif
