/* What mutate's command and its workers share. */
#ifndef CLI_MUTATE_H
#define CLI_MUTATE_H

#include "harness/cli/cli.h"
#include "harness/search/mutants.h"
#include "harness/search/search.h"

enum fate {
	FATE_KILLED,
	FATE_SURVIVED,
	FATE_SAME_CODE, /* the compiler makes the same of it */
	FATE_NOT_C,
	FATE_UNKNOWN, /* pmcsim failed */
	NFATES,
};

struct verdict {
	enum fate fate;
	char why[200];
};

/* The gate that each mutant must get through. */
struct ordeal {
	const struct subject *original;
	GPtrArray *plans;
	struct search search;
};

/* ordeal.c, in a worker */
struct verdict ordeal_judge(struct ordeal *o, const struct mutant *m);

#endif
