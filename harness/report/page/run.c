/* One run, a CPU at a time: its totals, and its chart. */
#include "harness/report/page/page.h"

/* Past these, a chart starts folded away unless it has a finding. */
#define OPEN_CPUS 4

static bool
has_finding_on(const struct result *result, unsigned cpu)
{
	for (unsigned i = 0; i < result->findings->len; i++)
		if (REPORTED(result, i)->cpu == cpu)
			return (true);
	return (false);
}

/* All charts share one axis of time, which takes in every finding. */
static uint64_t
find_end(const struct report *r, uint64_t end_ps)
{
	for (unsigned i = 0; i < RESULT(r, 0)->findings->len; i++)
		end_ps = MAX(end_ps, REPORTED(RESULT(r, 0), i)->time_ps);
	return (end_ps);
}

static void
write_totals(FILE *out, const struct bin *all)
{
	static const char *const words[NHAPPENINGS] = {
		[SEEN_INTERRUPT] = "interrupts",
		[SEEN_SAMPLE] = "samples",
		[SEEN_CLAMP] = "clamped",
		[SEEN_STALL] = "after a stall",
		[SEEN_INVALID] = "with no frequency",
	};

	for (int h = 0; h < NHAPPENINGS; h++)
		if (h <= SEEN_SAMPLE || all->seen[h] > 0)
			fprintf(out, "%s%" PRIu64 " %s", h > 0 ? ", " : "",
			    all->seen[h], words[h]);
	if (bin_has(all, SERIES_ERROR_MHZ))
		fprintf(out, "; largest error %.1f MHz",
		    all->series[SERIES_ERROR_MHZ].high);
}

static void
write_cpu(const struct page *p, unsigned cpu, uint64_t end_ps)
{
	const struct timeline *t = p->report->timeline;
	struct bin all = bins_sum(BINS(t, cpu), t->nbins);
	bool is_open = cpu < OPEN_CPUS ||
	    has_finding_on(RESULT(p->report, 0), cpu);

	fprintf(p->out,
	    "<details class=\"cpu\"%s>\n<summary><b>CPU %u</b><span>",
	    is_open ? " open" : "", cpu);
	write_totals(p->out, &all);
	fputs("</span></summary>\n", p->out);
	if (all.last_ps > 0)
		page_chart(p, cpu, end_ps);
	fputs("</details>\n", p->out);
}

void
page_run(const struct page *p)
{
	const struct timeline *t = p->report->timeline;
	uint64_t last_ps = bins_sum(BINS(t, 0), t->ncpus * t->nbins).last_ps;

	/* Races and userland's PMCs are not charted. */
	if (last_ps == 0)
		return;
	markup(p->out,
	    "<h2>Over time <small>%s, TSC at %g MHz</small></h2>\n"
	    "<ul class=\"legend\"><li class=\"true\">true</li>"
	    "<li class=\"subject\">the subject's</li>"
	    "<li class=\"asked\">asked for</li><li class=\"clamp\">clamped</li>"
	    "<li class=\"stall\">after a stall</li>"
	    "<li class=\"invalid\">no frequency</li>"
	    "<li class=\"fail\">a finding, as first seen</li></ul>\n",
	    RESULT(p->report, 0)->profile, t->shared->tsc_mhz);
	for (unsigned cpu = 0; cpu < t->ncpus; cpu++)
		write_cpu(p, cpu, find_end(p->report, last_ps));
}
