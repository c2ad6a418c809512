/* What the rules are told of the PMCs that a scenario's steps allocate. */
#ifndef KERNEL_USER_PMC_H
#define KERNEL_USER_PMC_H

#include "harness/scenario/libpmc.h"

/* For EV_PMC.  Every CPU's model has been brought up to the event's time. */
enum pmc_news {
	NEWS_ALLOCATED,
	NEWS_ATTACHED,	/* b: the target's bit */
	NEWS_DETACHING, /* likewise */
	NEWS_STARTING,
	NEWS_STARTED,
	NEWS_STOPPING,
	NEWS_STOPPED,
	NEWS_ABANDONED, /* its owner is gone, and what it logged may be lost */
	NEWS_READING,
	NEWS_READ,	/* b: the value */
	NEWS_BAD_INDEX, /* b: what hwpmc gave for RDPMC, which raised #GP */
	NEWS_LOG_CLOSED,
};

struct user_pmc {
	struct pmc_request request;
	uint32_t id;
	struct process *owner;
	struct user_pmc *next;
	struct usage *account; /* the rules' */
	bool is_running;
	bool is_gone;
};

#endif
