/*
 * The report for people: a line for each scenario, and each finding once, with
 * the profiles that share it.
 */
#include "harness/report/writer.h"

#define WIDTH 100

/* One line, however odd the names and messages that go into it. */
[[gnu::format(printf, 2, 3)]] static void
say(FILE *out, const char *format, ...)
{
	g_autofree char *line = nullptr;
	va_list ap;

	va_start(ap, format);
	line = g_strdup_vprintf(format, ap);
	va_end(ap);
	for (char *p = line; *p != '\0'; p++)
		if (g_ascii_iscntrl(*p))
			*p = '?';
	put_coloured_line(out, line);
}

static bool
same_fault(const struct reported *x, const struct reported *y)
{
	return (strcmp(x->rule, y->rule) == 0 &&
	    strcmp(x->kind, y->kind) == 0 && x->known == y->known);
}

/* Findings of results [first, end), as arrays of those that are one fault. */
static GPtrArray *
group(const struct report *r, unsigned first, unsigned end)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func(
	    (GDestroyNotify)g_ptr_array_unref);
	struct reported *f;
	unsigned g;

	for (unsigned i = first; i < end; i++) {
		for (unsigned j = 0; j < RESULT(r, i)->findings->len; j++) {
			f = REPORTED(RESULT(r, i), j);
			for (g = 0; g < groups->len &&
			    !same_fault(
				((GPtrArray *)groups->pdata[g])->pdata[0], f);)
				g++;
			if (g == groups->len)
				g_ptr_array_add(groups, g_ptr_array_new());
			g_ptr_array_add(groups->pdata[g], f);
		}
	}
	return (groups);
}

/* Break a list at its semicolons. */
static void
say_list(FILE *out, const char *label, const char *list)
{
	g_auto(GStrv) items = g_strsplit(list, "; ", -1);
	g_autoptr(GString) line = g_string_new(nullptr);

	g_string_printf(line, "#   %s:", label);
	for (char **item = items; *item != nullptr; item++) {
		if (item != items && line->len + strlen(*item) + 2 > WIDTH) {
			say(out, "%s", line->str);
			g_string_assign(line, "#    ");
		}
		g_string_append_printf(
		    line, " %s%s", *item, item[1] != nullptr ? ";" : "");
	}
	say(out, "%s", line->str);
}

static void
write_fault(const struct report *r, const GPtrArray *same, FILE *out)
{
	const struct reported *f = same->pdata[0];
	g_autofree char *replay = replay_command(r, f->result);
	g_autoptr(GString) others = g_string_new(nullptr);

	for (unsigned i = 1; i < same->len; i++)
		g_string_append_printf(others, " %s",
		    ((struct reported *)same->pdata[i])->result->profile);
	if (f->known != NOT_KNOWN) {
		say(out, "# known %s: %s (%s) on %s%s",
		    f->known == KNOWN_TO_BASELINE ? "from the baseline" :
						    "without the patch",
		    f->rule, f->kind, f->result->profile, others->str);
		return;
	}
	say(out, "# %s (%s): %s, cpu %u, at %s", f->rule, f->kind,
	    f->result->profile, f->cpu, format_duration((double)f->time_ps).s);
	say(out, "#   %s", f->message);
	if (f->location[0] != '\0')
		say(out, "#   at %s", f->location);
	if (f->events[0] != '\0')
		say_list(out, "last events", f->events);
	if (others->len > 0)
		say(out, "#   also on:%s", others->str);
	if (replay != nullptr)
		say(out, "#   replay: %s", replay);
}

static void
write_scenario(const struct report *r, unsigned number, unsigned first,
    unsigned end, FILE *out)
{
	g_autoptr(GPtrArray) groups = group(r, first, end);
	const struct result *result = RESULT(r, first), *unfinished = nullptr;
	unsigned failed = 0;

	for (unsigned i = end; i-- > first;) {
		failed += result_has_new(RESULT(r, i)) ||
		    RESULT(r, i)->failure != nullptr;
		unfinished = RESULT(r, i)->failure != nullptr ? RESULT(r, i) :
								unfinished;
	}
	if (result->skipped != nullptr)
		say(out, "ok %u - %s # SKIP %s", number, result->scenario,
		    result->skipped);
	else if (end - first == 1)
		say(out, "%sok %u - %s (%s)", failed > 0 ? "not " : "", number,
		    result->scenario, result->profile);
	else if (failed > 0)
		say(out, "not ok %u - %s (%u of %u profiles)", number,
		    result->scenario, failed, end - first);
	else
		say(out, "ok %u - %s (%u profiles)", number, result->scenario,
		    end - first);
	for (unsigned g = 0; g < groups->len; g++)
		write_fault(r, groups->pdata[g], out);
	if (r->results->len == 1 && result->interleaving != nullptr)
		interleaving_write(result->interleaving, out);
	if (unfinished != nullptr)
		say(out, "# pmcsim could not finish on %s: %s",
		    unfinished->profile, unfinished->failure);
}

/* The end of a long report is what a terminal shows. */
static void
write_summary(const struct report *r, FILE *out)
{
	g_autoptr(GPtrArray) faults = report_faults(r);
	unsigned count = faults_count_new(faults);
	const struct reported *f;

	if (count == 0)
		return;
	putc('\n', out);
	say(out, "New findings, each as first seen:");
	for (unsigned i = 0; i < count; i++) {
		f = FAULT(faults, i)->first;
		say(out, "  %s in %s on %s, at %s", f->rule,
		    f->result->scenario, f->result->profile,
		    f->location[0] != '\0' ? f->location : "no known line");
		say(out, "      %s", f->message);
	}
	putc('\n', out);
}

void
report_write_text(const struct report *r, FILE *out)
{
	g_autofree char *title = subject_title(r->subject);
	g_autofree char *tally = report_tally(r);
	unsigned end, number = 0;

	say(out, "# %s, on a simulated PMU", title);
	for (unsigned first = 0; first < r->results->len; first = end) {
		for (end = first + 1; end < r->results->len &&
		    RESULT(r, end)->scenario == RESULT(r, first)->scenario;)
			end++;
		write_scenario(r, ++number, first, end, out);
	}
	if (number > 1)
		write_summary(r, out);
	for (unsigned i = 0; i < r->notes->len; i++)
		say(out, "# note: %s", (char *)r->notes->pdata[i]);
	say(out, "%s", tally);
}
