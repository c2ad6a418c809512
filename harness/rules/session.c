/*
 * When a session begins and ends.  Calls on different CPUs can overlap: a stop
 * surely ends a session that was running when it was called, and may end one
 * whose start it overlaps.
 */
#include "harness/rules/ledger.h"

static RUN_STATE struct session *newest;
static RUN_STATE int enders_running;

static bool
is_ender(const struct call *call)
{
	return (call->op == OP_STOP || call->op == OP_UNLOAD ||
	    call->op == OP_SHUTDOWN);
}

struct session *
session_of(const struct call *start)
{
	struct session *s = newest;

	while (s != nullptr && s->start != start)
		s = s->older;
	return (s);
}

struct session *
session_by_cookie(uintptr_t cookie)
{
	struct session *s = newest;

	while (s != nullptr && COOKIE(s->start->number) != cookie)
		s = s->older;
	return (s);
}

/* Whether another session is surely running beside this one. */
bool
session_has_twin(const struct session *s)
{
	for (const struct session *o = newest; o != nullptr; o = o->older)
		if (o != s && o->state == SESSION_RUNNING && !o->may_have_ended)
			return (!s->may_have_ended);
	return (false);
}

void
session_on_call(const struct event *ev)
{
	struct session *s;

	if (ev->call->op == OP_START) {
		s = zone_alloc(ZONE_STATE, sizeof(*s));
		s->older = newest;
		s->start = ev->call;
		s->base = MAX(ev->call->reload, facts.floor);
		s->may_have_ended = enders_running > 0;
		s->doubted_ps = enders_running > 0 ? ev->time_ps : SIM_NEVER;
		for (struct session *o = newest; o != nullptr; o = o->older)
			if (o->state != SESSION_ENDED)
				o->had_rival = s->had_rival = true;
		newest = s;
	} else if (is_ender(ev->call)) {
		enders_running++;
		for (s = newest; s != nullptr; s = s->older) {
			s->may_have_ended = true;
			s->doubted_ps = MIN(s->doubted_ps, ev->time_ps);
			s->may_be_torn |= ev->call->op != OP_STOP;
			if (s->state == SESSION_RUNNING && s->ender == nullptr)
				s->ender = ev->call;
		}
	}
}

static void
end(const struct event *ev, struct session *s)
{
	s->state = SESSION_ENDED;
	s->may_have_ended = true;
	debts_close(ev, s);
	rules_derive(ev, EV_ENDED, s);
}

void
session_on_return(const struct event *ev)
{
	struct session *s;

	if (ev->call->op == OP_START) {
		s = session_of(ev->call);
		outcome.refusal = (int)ev->a;
		if (ev->a == 0)
			s->state = SESSION_RUNNING;
		else
			end(ev, s);
	} else if (is_ender(ev->call)) {
		enders_running--;
		for (s = newest; s != nullptr; s = s->older)
			if (s->ender == ev->call)
				end(ev, s);
	}
}
