/* Trying every schedule of a race, depth first. */
#ifndef SEARCH_EXPLORE_H
#define SEARCH_EXPLORE_H

#include "harness/search/arena.h"

struct quest {
	unsigned depth; /* nudges at most */

	/* If given, nudge n is only tried on guide n's line, with its action.
	 */
	const struct anchor *guides;

	/* If given, only first nudges at steps that leave this remainder. */
	unsigned share, shares;

	/* After each run.  True ends the quest, with `race' as it was played.
	 */
	bool (*judge)(const struct race *race, void *arg);
	void *arg;
};

bool explore(struct race *race, const struct quest *q);
bool explore_for(struct race *race, const struct fault *fault, unsigned depth,
    const struct anchor *guides, unsigned runs);

#endif
