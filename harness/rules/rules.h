/* Rules judge a run from its events and the machine's truth alone. */
#ifndef RULES_RULES_H
#define RULES_RULES_H

#include <inttypes.h>

#include "harness/kernel/event.h"
#include "harness/kernel/zone.h"
#include "harness/util/units.h"

#define MAX_FINDINGS 32
#define MAX_KIND 96

/* A full ring is swept within three ticks, even behind a waiting entry. */
#define STALL_TICKS 4

/* A rule and its kind are a finding's identity; a run keeps one of each. */
struct finding {
	char rule[24];
	char kind[MAX_KIND];
	char message[400];
	char events[640]; /* the CPU's last ones */
	struct trail trail;
	uint32_t cpu;
	uint32_t repeats;
	uint64_t time_ps;
};

/* How a race's saved schedule fitted the subject. */
enum fit {
	FIT_EXACT,
	FIT_LOST,  /* a nudge's step never came */
	FIT_MOVED, /* it took another schedule to show the saved fault */
};

struct outcome {
	char failure[300]; /* why pmcsim could not finish the run, if so */
	struct trail failed_at;
	uint64_t samples;
	int refusal; /* what the last start returned */
	enum fit fit;
	uint32_t nfindings;
	struct finding findings[MAX_FINDINGS];
};

/* What the rules may know of a run beforehand. */
struct facts {
	const struct sim_profile *profile;
	int ncpus;
	double tsc_mhz; /* rules_begin() works it out */
	uint64_t tick_ps;
	uint32_t ring_size;
	uint32_t chain_depth;
	uint32_t floor;
	bool has_aperf;	 /* tsc_perf_stat */
	bool is_patient; /* go on however often a finding repeats */
	bool is_racing;	 /* threads call the module at the same time */
	bool is_quiet;	 /* nobody will read the findings' words */
};

typedef void observer_fn(const struct event *ev);

struct rule {
	const char *name;
	const char *summary;
	void (*begin)(void);
	observer_fn *on[NEVENT_KINDS];
};

extern struct facts facts;
extern struct outcome outcome;

/* If set, it is called with each finding, at the step that shows it. */
extern void (*on_finding)(const struct finding *f);

/* Ended by NULL. */
extern const struct rule *const all_rules[];

void rules_begin(const struct facts *f, const struct rule *extra);
void rules_derive(
    const struct event *from, enum event_kind kind, const void *detail);

/* Placed at the event's pc, or else where the module is now. */
[[gnu::format(printf, 4, 5)]]
void finding(const struct rule *rule, const char *kind, const struct event *ev,
    const char *format, ...);
[[gnu::format(printf, 5, 6)]]
void finding_at(const struct rule *rule, const char *kind,
    const struct event *ev, const struct trail *trail, const char *format, ...);

/* "kind-in-start": the same fault in another operation is another finding. */
struct kind {
	char s[MAX_KIND];
};
struct kind kind_in(const char *kind, enum op op);

/* words.c */
const char *op_name(enum op op);
const char *op_phrase(enum op op);
struct text errno_name(int error);
bool errno_parse(const char *name, int *error);
struct text counter_name(uint64_t index);

/* history.c */
void history_begin(void);
void history_format(int cpu, char *text, size_t size);
bool event_describe(const struct event *ev, char *text, size_t size);

extern const struct rule ledger, rule_bystander, rule_callback, rule_context,
    rule_errno, rule_freq_value, rule_hang, rule_leak, rule_lock, rule_memory,
    rule_msr_fault, rule_nmi_unclaimed, rule_panic, rule_period, rule_pmu_state,
    rule_reload_range, rule_sample_field, rule_sample_lost,
    rule_sample_spurious;
extern const struct rule usage_ledger, rule_count, rule_firmware, rule_log,
    rule_sample_count, rule_switch;

#endif
