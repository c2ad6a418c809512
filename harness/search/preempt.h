/* What a nudge can do to the code that is about to take a step. */
#ifndef SEARCH_PREEMPT_H
#define SEARCH_PREEMPT_H

#include "harness/scenario/race.h"

/* A mask of the actions that x86 and FreeBSD allow here, and that would tell.
 */
unsigned preempt_choices(void);
bool preempt_has_rival(void);
void preempt(enum action action, uint32_t step);

#endif
