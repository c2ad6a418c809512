/* How a run ends, and how its outcome reaches the parent. */
#include "harness/engine/run.h"

#include <unistd.h>

#include "harness/engine/worker.h"
#include "harness/kernel/kernel.h"

static int answer_fd = -1;

void
run_answers_to(int fd)
{
	answer_fd = fd;
}

void
run_answer(void)
{
	write_all(answer_fd, &outcome,
	    offsetof(struct outcome, findings[outcome.nfindings]));
}

/* The worker may write more still. */
void
run_answer_with(const void *extra, size_t size)
{
	run_answer();
	write_all(answer_fd, extra, size);
}

void
run_end(void)
{
	kern.is_observing = false;
	fiber_switch(&kern.td->fiber, nullptr);
	g_assert_not_reached();
}

/* Go back to the worker's own stack, until run_resume(). */
void
run_pause(void)
{
	fiber_switch(&kern.td->fiber, nullptr);
}

/* Returns when the run ends. */
void
run_resume(void)
{
	engine_set_pcpu(kern.cpu->pcpu);
	fiber_switch(nullptr, &kern.td->fiber);
}

/* Our own state may be broken, so nothing more is run in this process. */
void
run_cannot(const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	g_vsnprintf(outcome.failure, sizeof(outcome.failure), format, ap);
	va_end(ap);
	if (kern.td != nullptr)
		engine_trail(&outcome.failed_at);
	run_answer();
	_exit(0);
}

/*
 * A subject can scribble on its worker, so trust nothing in the answer.
 * Returns where the outcome ends in it.
 */
size_t
run_read_answer(struct outcome *o, const GString *answer, const char *death)
{
	size_t size = MIN(answer->len, sizeof(*o));

	memcpy(o, answer->str, size);
	if (death != nullptr || size < offsetof(struct outcome, findings) ||
	    o->nfindings > MAX_FINDINGS ||
	    answer->len < offsetof(struct outcome, findings[o->nfindings])) {
		memset(o, 0, offsetof(struct outcome, findings));
		g_snprintf(o->failure, sizeof(o->failure),
		    "the worker died: %s",
		    death != nullptr ? death : "it gave no answer");
	}
	o->failure[sizeof(o->failure) - 1] = '\0';
	for (struct finding *f = o->findings; f < o->findings + o->nfindings;
	    f++)
		f->rule[sizeof(f->rule) - 1] = f->kind[sizeof(f->kind) - 1] =
		    f->message[sizeof(f->message) - 1] =
			f->events[sizeof(f->events) - 1] = '\0';
	return (o->failure[0] != '\0' ?
		answer->len :
		offsetof(struct outcome, findings[o->nfindings]));
}

/* What follows the outcome, or NULL if the worker failed or told too little. */
const char *
run_read_extra(const GString *answer, const char *death, size_t least,
    const struct subject *s, GError **err)
{
	struct outcome o;
	size_t end = run_read_answer(&o, answer, death);
	g_autofree char *place = nullptr;

	if (o.failure[0] == '\0' && answer->len - end >= least)
		return (answer->str + end);
	place = subject_locate(s, &o.failed_at);
	if (*err == nullptr)
		(void)our_failure(err, "could not finish the search: %s%s%s",
		    place, *place != '\0' ? ": " : "",
		    o.failure[0] != '\0' ? o.failure :
					   "an answer was cut short");
	return (nullptr);
}
