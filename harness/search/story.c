/* The moments of a race that a person needs in order to follow it. */
#include <stdio.h>

#include "harness/engine/run.h"
#include "harness/report/report.h"
#include "harness/search/arena.h"

#define MAX_BEATS 256

/* Routine interrupts leave this much room for calls, nudges and findings. */
#define RESERVE 96

struct beat {
	uint64_t time_ps;
	uint16_t cpu;
	enum beat_kind {
		BEAT_ROUTINE,
		BEAT_PLOT,
		BEAT_FINDING
	} kind;
	struct trail trail;
	char what[128];
};

static struct beat story[MAX_BEATS];
static RUN_STATE uint32_t nbeats, findings_told;
static RUN_STATE bool has_injected;

static struct beat *
add(const struct event *ev, enum beat_kind kind)
{
	struct beat *b, *end = story + nbeats;

	if (nbeats >= MAX_BEATS - RESERVE) {
		for (b = story; b < end && b->kind != BEAT_ROUTINE;)
			b++;
		if (b < end || nbeats == MAX_BEATS) {
			b = b < end ? b : story;
			memmove(b, b + 1, (end - b - 1) * sizeof(*b));
			nbeats--;
		}
	}
	b = &story[nbeats++];
	*b = (struct beat){ ev->time_ps, ev->cpu, kind };
	return (b);
}

static void
tell_nudge(const struct event *ev)
{
	static const char *const phrases[NACTIONS] = {
		[ACT_YIELD] = "waits for the others",
		[ACT_LINGER] = "waits for a thread to wake",
		[ACT_OVERFLOW] = "waits for an overflow",
		[ACT_PMI] = "waits for a counter's NMI",
		[ACT_TICK] = "waits for hardclock",
		[ACT_PREEMPT] = "is preempted",
		[ACT_MIGRATE] = "is moved to another CPU",
		[ACT_NMI] = "meets a foreign NMI",
	};
	struct beat *b = add(ev, BEAT_PLOT);

	snprintf(b->what, sizeof(b->what), "%s %s", op_name(ev->call->op),
	    ev->kind == EV_NUDGE ? phrases[ev->a] : "goes on");
	if (ev->kind == EV_NUDGE)
		engine_trail(&b->trail);
}

static void
tell_findings(const struct event *ev)
{
	const struct finding *f;
	struct beat *b;

	while (findings_told < outcome.nfindings) {
		f = &outcome.findings[findings_told++];
		b = add(ev, BEAT_FINDING);
		b->trail = f->trail;
		g_snprintf(
		    b->what, sizeof(b->what), "%s (%s)", f->rule, f->kind);
	}
}

void
story_observe(const struct event *ev)
{
	char what[sizeof(story[0].what)];
	bool is_routine = ev->kind == EV_NMI || ev->kind == EV_HARDCLOCK ||
	    ev->kind == EV_SAMPLE;

	if (ev->call->op == OP_LOAD || (ev->kind == EV_INJECT && has_injected))
		return;
	has_injected |= ev->kind == EV_INJECT;
	if (ev->kind == EV_NUDGE || ev->kind == EV_RESUME)
		tell_nudge(ev);
	else if (ev->kind == EV_JOIN)
		strcpy(add(ev, BEAT_PLOT)->what, "the threads have finished");
	else if ((is_routine || ev->kind == EV_CALL || ev->kind == EV_RETURN ||
		     ev->kind == EV_INJECT) &&
	    event_describe(ev, what, sizeof(what)))
		strcpy(
		    add(ev, is_routine ? BEAT_ROUTINE : BEAT_PLOT)->what, what);
	tell_findings(ev);
}

void
story_answer(void)
{
	run_answer_with(story, nbeats * sizeof(story[0]));
}

static char *
location_of(const struct subject *s, const struct beat *b)
{
	if (b->kind == BEAT_FINDING || b->trail.pc[0] == 0)
		return (subject_locate(s, &b->trail));
	return (g_strdup(lines_place(s, b->trail.pc[0])->location));
}

/* In the parent: an array of struct moment. */
GArray *
story_read(const struct subject *s, const char *bytes, size_t size)
{
	GArray *moments = g_array_new(FALSE, FALSE, sizeof(struct moment));
	struct moment m;
	struct beat b;

	for (size_t at = 0; at + sizeof(b) <= size; at += sizeof(b)) {
		memcpy(&b, bytes + at, sizeof(b));
		m = (struct moment){ b.time_ps, b.cpu,
			g_strndup(b.what, sizeof(b.what)), location_of(s, &b),
			b.kind == BEAT_FINDING };
		m.source = lines_text(s, m.location);
		g_array_append_val(moments, m);
	}
	return (moments);
}
