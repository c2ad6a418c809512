/* Ways to choose the next race to play in an arena. */
#ifndef SEARCH_STRATEGY_H
#define SEARCH_STRATEGY_H

#include "harness/search/arena.h"

enum strategy {
	STRATEGY_STEERED,
	STRATEGY_PCT,
	STRATEGY_WALK,
};

struct tactics {
	enum strategy strategy;
	GRand *dice;
	bool has_program; /* the plan's threads stay as they are */
};

/* Each plays one race and returns it; is_brief is as it was played. */
const struct race *strategy_play(const struct tactics *t, bool *is_brief);

#endif
