/* Telling a recording's format from its content, and reading it. */
#include "harness/trace/formats.h"

#include <inttypes.h>

#include "harness/trace/pmclog.h"

static const struct text_format *const formats[] = { &format_ftrace,
	&format_csv, &format_turbostat, &format_perf_stat, &format_loadrec,
	&format_powerd };

/* Files that are one command away from being readable. */
static const struct {
	const char *magic;
	const char *advice;
} containers[] = {
	{ "\x1F\x8B", "it is compressed; pipe it in, as -, from zcat" },
	{ "\xFD"
	  "7zXZ",
	    "it is compressed; pipe it in, as -, from xzcat" },
	{ "\x28\xB5\x2F\xFD",
	    "it is compressed; pipe it in, as -, from zstdcat" },
	{ "BZh9", "it is compressed; pipe it in, as -, from bzcat" },
	{ "\x17\x08\x44tracing",
	    "it is a binary trace.dat; pipe it in, as -, from `trace-cmd "
	    "report'" },
	{ "PERFILE2",
	    "it is a binary perf.data; pipe it in, as -, from `perf script'" },
	{ "PK\3\4", "it is a workbook or an archive; save the sheet as CSV" },
	{ "\xD0\xCF\x11\xE0", "it is a workbook; save the sheet as CSV" },
	{ "\xFF\xFE", "it is UTF-16; save it as UTF-8" },
	{ "\xFE\xFF", "it is UTF-16; save it as UTF-8" },
};

static const char *
why_unreadable(const struct source *in)
{
	if (source_left(in) == 0)
		return ("it is empty");
	for (size_t i = 0; i < nitems(containers); i++)
		if (g_str_has_prefix(in->next, containers[i].magic))
			return (containers[i].advice);
	if (strlen(in->next) < source_left(in))
		return ("it is neither UTF-8 text nor a pmclog");
	return (
	    "its format is not known: no header row names the columns "
	    "time_s, cpu and mhz, and it is not from turbostat (with Busy% "
	    "and Bzy_MHz), ftrace, trace-cmd report, perf script, perf stat "
	    "-I -x, loadrec, powerd -v or hwpmc");
}

/* The first line in the window that one format claims decides. */
static const struct text_format *
recognise(const struct source *in, struct cells *scratch)
{
	g_autofree char *text = g_strdup(in->next);
	char *rest = text, *line;

	while ((line = strsep(&rest, "\r\n")) != nullptr)
		for (size_t i = 0; *line != '\0' && i < nitems(formats); i++)
			if (formats[i]->recognise(scratch, line))
				return (formats[i]);
	return (nullptr);
}

static bool
read_lines(const struct text_format *f, struct reader *r, GError **err)
{
	g_autoptr(GError) error = nullptr;
	char *line;

	while ((line = source_line(r->in, &error)) != nullptr &&
	    f->line(r, line, &error))
		continue;
	/* A tool that is interrupted stops in the middle of a line. */
	if (error != nullptr && r->in->was_cut && !f->is_typed) {
		recording_note(r->out,
		    "line %" PRIu64 ", the last, is cut short and is left out",
		    r->in->line);
	} else if (error != nullptr) {
		g_propagate_prefixed_error(err, g_steal_pointer(&error),
		    "%s:%" PRIu64 ": ", r->in->name, r->in->line);
		return (false);
	}
	if (f->end(r, err))
		return (true);
	g_prefix_error(err, "%s: ", r->in->name);
	return (false);
}

static struct recording *
read_text(struct source *in, const struct hints *hints, GError **err)
{
	g_autofree struct cells *cells = g_new(struct cells, 1);
	const struct text_format *f;
	struct reader r = { nullptr, in, cells };

	cells->separator = ',';
	if ((f = recognise(in, cells)) == nullptr) {
		(void)bad_input(err, "%s: %s", in->name, why_unreadable(in));
		return (nullptr);
	}
	r.out = recording_new(f->name, hints);
	r.state = g_malloc0(f->state_size);
	if (!read_lines(f, &r, err))
		g_clear_pointer(&r.out, recording_free);
	if (f->release != nullptr)
		f->release(r.state);
	g_free(r.state);
	return (r.out);
}

/* It may lack something, and so be fit only for a summary: see `missing'. */
struct recording *
recording_read(struct source *in, const struct hints *hints, GError **err)
{
	struct recording *r;

	if (!pmclog_recognise(in))
		r = read_text(in, hints, err);
	else if (!gaps_read(r = recording_new("pmclog", hints), in, err))
		g_clear_pointer(&r, recording_free);
	if (r != nullptr) {
		r->name = in->name;
		recording_finish(r);
	}
	return (r);
}

struct recording *
recording_load(const char *path, const struct hints *hints, GError **err)
{
	struct recording *r = nullptr;
	struct source in;

	if (source_open(&in, path, err))
		r = recording_read(&in, hints, err);
	source_close(&in);
	return (r);
}
