/*
 * The true use of each PMC that a scenario allocates.  A driver starts and
 * stops a counter somewhere within a call or a context switch, so the truth is
 * a range: the events that it must have counted, and those that it may have.
 */
#ifndef RULES_USAGE_H
#define RULES_USAGE_H

#include "harness/kernel/user_pmc.h"
#include "harness/rules/rules.h"

/* Of one thread; or, for a system PMC, of its CPU. */
struct tally {
	struct tally *next;
	uint32_t tid; /* 0 for a CPU */
	uint32_t pid;
	uint64_t least;
	uint64_t most;
	uint64_t rounding; /* events that the model may have cut or added */
	uint64_t samples;
};

struct usage {
	const struct user_pmc *pmc;
	struct usage *next;
	struct usage *peer;   /* on the same CPU, or in process mode */
	struct meter *meters; /* one for each CPU that it can count on */
	struct tally *tallies;
	uint64_t targets; /* a set of programs */

	uint32_t starts;
	bool may_count;
	bool must_count;
	uint64_t least_at_read;
};

struct usage *usage_accounts(void);
struct usage *usage_sampler(uint32_t id);
struct tally *usage_tally(struct usage *a, uint32_t tid);
const struct trail *usage_trail(const struct usage *a);
struct tally usage_total(const struct usage *a);

/* The thread of a program that the CPU has switched in, or 0. */
uint32_t usage_thread(int cpu);

#endif
