/*
 * The ledger follows the sampler from outside.  The counter that a start
 * enables on a CPU is the sampler's there.  Each of its interrupts closes an
 * interval and owes a sample.  The ledger tells the rules:
 *
 *   EV_ARMED      struct pmi: a start enabled the counter
 *   EV_PMI        struct pmi: its interrupt was handled
 *   EV_WAITING    struct pmi: the interval so far, at a checkpoint
 *   EV_DELIVERED  struct delivery
 *   EV_ENDED      struct session
 */
#ifndef RULES_LEDGER_H
#define RULES_LEDGER_H

#include "harness/rules/rules.h"

/* The callback's argument for each start. */
#define COOKIE(number) ((uintptr_t)0xC00C1E0000 + (number))

enum sample_place {
	IN_KERNEL_THREAD,
	IN_USER_MODE,
	IN_KERNEL_MODE, /* of a user thread */
	NPLACES,
};

/* One call of pmc_sample_start() and what follows from it. */
struct session {
	struct session *older;
	const struct call *start;
	const struct call *ender; /* a call that it cannot outlive */
	uint64_t base;		  /* B: the reload, raised to the floor */
	enum {
		SESSION_STARTING,
		SESSION_RUNNING,
		SESSION_ENDED
	} state;
	bool may_have_ended; /* so its interrupts owe nothing any more */
	uint64_t doubted_ps; /* since when */
	bool may_be_torn;    /* an unload or shutdown may have ended it */
	bool had_rival;	     /* another could have been running when it began */
	struct trail armed_at;
	uint64_t owed[NPLACES];
	uint64_t lost[NPLACES]; /* while it was running */
	uint64_t lost_at_stop;
	uint64_t last_lost_ps;
	uint16_t last_lost_cpu;
};

struct interval {
	uint64_t busy_ps;
	uint64_t core_cycles;
	uint64_t ref_cycles;
	uint64_t aperf; /* differences, modulo 2^64 */
	uint64_t mperf;
	double ratio;	 /* of the two; 0 if they show none */
	uint64_t reload; /* what the counter was loaded with */
	uint64_t
	    slack_ps; /* how far the subject's readings may be from its ends */
	uint64_t delay_ps; /* skid and time in handlers, within it */
	uint32_t khz;	   /* at its end */
	uint32_t peak_khz; /* near either end */
	enum : uint8_t {
		AFTER_START,
		AFTER_PMI,
		AFTER_STALL
	} origin;
	bool is_steady;	   /* the clock never changed */
	bool was_upset;	   /* APERF or MPERF was written, frozen or wrapped */
	bool stepped_back; /* and it shows */
};

struct pmi {
	const struct session *session;
	const struct interval *interval;
	const struct interval *previous; /* NULL if there was none */
	uint64_t programmed;		 /* the next reload, or 0 */
	uint64_t stalled_ps; /* for EV_WAITING; not counting halts */
	enum sim_event counts;
	unsigned width;
	struct trail
	    trail; /* where the clock was read, or the counter enabled */
};

/* A sample that the subject owes. */
struct debt {
	struct session *session;
	struct interval interval;
	struct interrupted thread;
	double since_pmi_mhz; /* after a stall: over the stall as well */
	uint64_t time_ps;
	uint64_t halted_ps;
	uint64_t first_tsc; /* from the overflow to the handler's return */
	uint64_t last_tsc;
	uint64_t programmed;
	uint32_t read_at; /* the pc that read APERF */
	uint8_t counter;
	bool is_optional;
	bool is_baseless; /* the handler reloaded a counter that had not
			     overflowed */
	bool is_paid;
};

struct delivery {
	const struct sample *sample;
	const struct session *session; /* by the callback's argument, or NULL */
	const struct debt *debt;       /* or NULL */
	unsigned cpu;		       /* the debt's */
};

/* interval.c */
void interval_measure(struct interval *iv, const struct sim_truth *from,
    const struct sim_truth *to);
bool interval_has_ratio(const struct interval *iv);
double interval_ratio_error(const struct interval *iv);
double interval_real_mhz(const struct interval *iv);
double interval_mhz(const struct interval *iv);
uint64_t least_reload(const struct session *s);

/* session.c */
struct session *session_of(const struct call *start);
bool session_has_twin(const struct session *s);
struct session *session_by_cookie(uintptr_t cookie);
void session_on_call(const struct event *ev);
void session_on_return(const struct event *ev);

/* debts.c */
void debts_begin(void);
struct debt *debt_add(const struct event *ev);
uint32_t debts_open(int cpu);
void debts_on_sample(const struct event *ev);
void debts_on_checkpoint(const struct event *ev);
void debts_on_settled(const struct event *ev);
void debts_close(const struct event *ev, struct session *s);

/* ledger.c */
bool ledger_is_armed(int cpu, const struct session *s);

static inline enum sample_place
place_of(const struct interrupted *thread)
{
	if (thread->in_user_mode)
		return (IN_USER_MODE);
	return (thread->is_user_thread ? IN_KERNEL_MODE : IN_KERNEL_THREAD);
}

#endif
