/* The choice of a format, and the buffer that all of them write to. */
#include "harness/report/samples.h"

#include <errno.h>

#include "harness/engine/engine.h"
#include "harness/engine/worker.h"
#include "harness/kernel/process.h"
#include "harness/util/put.h"

#define WRITE_SIZE 65536

static const struct sample_format *const formats[] = { &samples_csv,
	&samples_jsonl, &samples_folded, &samples_pmclog };

static const struct sample_format *chosen = &samples_csv;
static char buffer[WRITE_SIZE + SAMPLES_ROOM];
static int out_fd;
static bool is_logged;

char *samples_at;

const struct sample_format *
samples_named(const char *name)
{
	for (size_t i = 0; i < nitems(formats); i++)
		if (g_strcmp0(name, formats[i]->name) == 0)
			return (formats[i]);
	return (nullptr);
}

const struct sample_format *
samples_for_path(const char *path)
{
	g_autofree char *lower = g_ascii_strdown(path, -1);

	for (size_t i = 0; i < nitems(formats); i++)
		for (const char *const *s = formats[i]->suffixes; *s != nullptr;
		    s++)
			if (g_str_has_suffix(lower, *s))
				return (formats[i]);
	return (nullptr);
}

void
samples_choose(const struct sample_format *format, bool logged)
{
	chosen = format;
	is_logged = logged;
}

static void
flush(void)
{
	if (!write_all(out_fd, buffer, (size_t)(samples_at - buffer)))
		run_cannot("cannot write the samples: %s", g_strerror(errno));
	samples_at = buffer;
}

void
samples_wrote(char *end)
{
	samples_at = end;
	if (end >= buffer + WRITE_SIZE)
		flush();
}

/* Each CPU's workload is a process with one thread, and both have this name. */
struct text
workload_name(unsigned cpu)
{
	struct text name;

	put_number(put_text(name.s, "workload"), cpu, '\0');
	return (name);
}

static void
on_record(const struct event *ev)
{
	if (ev->a == PMCLOG_TYPE_CALLCHAIN)
		chosen->on_logged(ev->detail);
}

const struct rule *
samples_begin(int fd)
{
	static struct rule writer;

	out_fd = fd;
	samples_at = buffer;
	writer.begin = is_logged ? chosen->begin_logged : chosen->begin;
	writer.on[EV_RECORD] = is_logged ? on_record : nullptr;
	writer.on[EV_DELIVERED] = chosen->on_delivered;
	return (&writer);
}

void
samples_finish(void)
{
	if (chosen->end != nullptr)
		chosen->end();
	flush();
}
