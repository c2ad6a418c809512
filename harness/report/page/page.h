/*
 * The report as one HTML page.  It has no script and loads nothing, so it reads
 * the same from a disk, a mail or a CI service's artifacts.
 */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "harness/report/timeline.h"
#include "harness/report/writer.h"

struct page {
	const struct report *report;
	const GPtrArray *faults;
	GPtrArray *sources; /* source.c's */
	FILE *out;
};

/* findings.c */
void page_findings(const struct page *p);
void page_badge(const struct page *p, const struct fault *f);
const char *page_tone(const struct reported *f);

/* source.c */
GPtrArray *page_find_sources(const struct report *r, const GPtrArray *faults);
void page_location(const struct page *p, const char *location);
void page_sources(const struct page *p);

/* run.c */
void page_run(const struct page *p);

/* chart.c */
void page_chart(const struct page *p, unsigned cpu, uint64_t end_ps);

/* matrix.c */
void page_matrix(const struct page *p);

#endif
