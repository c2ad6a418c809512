/* Dealing a search's lanes to workers, until its runs or its time are used. */
#include "harness/search/search.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/engine/run.h"
#include "harness/engine/worker.h"

#define PROGRESS_US 500000

struct dealer {
	struct search *search;
	GError **err;
	int64_t shown_us;
};

static volatile sig_atomic_t is_interrupted;
static int64_t began_us, deadline_us;

/* A terminal sends it to the workers too; otherwise they finish their lanes. */
static void
on_interrupt(int number)
{
	is_interrupted = true;
}

bool
search_must_stop(void)
{
	return (is_interrupted ||
	    (deadline_us != 0 && g_get_monotonic_time() >= deadline_us));
}

static uint32_t
lane_at(const struct search *s, unsigned index)
{
	return (index * s->shards + s->shard);
}

static void
play(unsigned index, int fd, void *arg)
{
	const struct dealer *d = arg;

	lane_play(d->search, lane_at(d->search, index), fd);
}

static void
show_progress(struct dealer *d)
{
	int64_t now_us = g_get_monotonic_time();

	if (now_us - MAX(d->shown_us, began_us) < PROGRESS_US ||
	    !isatty(STDERR_FILENO))
		return;
	d->shown_us = now_us;
	fprintf(stderr, "\r%" PRIu64 " runs in %" PRId64 " s, %u leads\033[K",
	    d->search->runs, (now_us - began_us) / G_USEC_PER_SEC,
	    d->search->leads->len);
}

static void
played(unsigned index, const GString *answer, const char *death, void *arg)
{
	struct dealer *d = arg;
	struct search *s = d->search;
	struct tally tally;
	struct lead lead;
	const char *p;

	p = run_read_extra(answer, death, sizeof(tally), s->subject, d->err);
	if (p == nullptr)
		return;
	memcpy(&tally, p, sizeof(tally));
	s->runs += tally.runs;
	s->samples += tally.samples;
	for (p += sizeof(tally); p + sizeof(lead) <= answer->str + answer->len;
	    p += sizeof(lead))
		leads_add(s->leads, memcpy(&lead, p, sizeof(lead)));
	show_progress(d);
}

/* However short the time, the first lane is begun. */
static bool
is_over(unsigned index, void *arg)
{
	const struct dealer *d = arg;

	return (*d->err != nullptr || (index > 0 && search_must_stop()));
}

bool
search_run(struct search *s, GError **err)
{
	struct sigaction catch = { .sa_handler = on_interrupt,
		.sa_flags = SA_RESTART | SA_RESETHAND };
	struct sigaction old_int, old_term;
	uint32_t lanes = lane_count(s);
	struct dealer d = { s, err };
	g_autoptr(GError) error = nullptr;

	s->leads = g_array_new(FALSE, FALSE, sizeof(struct lead));
	lines_index(s->subject);
	began_us = g_get_monotonic_time();
	deadline_us = s->max_us != 0 ? began_us + (int64_t)s->max_us : 0;
	sigaction(SIGINT, &catch, &old_int);
	sigaction(SIGTERM, &catch, &old_term);
	if (!work_run(
		&(struct work){ (lanes + s->shards - 1 - s->shard) / s->shards,
		    s->jobs, &d, play, played, is_over },
		&error) &&
	    *err == nullptr)
		*err = g_steal_pointer(&error);
	sigaction(SIGINT, &old_int, nullptr);
	sigaction(SIGTERM, &old_term, nullptr);
	s->elapsed_us = g_get_monotonic_time() - began_us;
	s->was_interrupted = is_interrupted;
	if (d.shown_us != 0)
		fputs("\r\033[K", stderr);
	return (*err == nullptr);
}
