/*
 * One CPU's frequency, period and reload, as panels of SVG over one axis of
 * time.  A value describes the interval that ends at its interrupt, so lines
 * are steps; where a bin holds many values, the line visits both extremes.
 */
#include <math.h>

#include "harness/report/page/page.h"

#define WIDTH 1000
#define LEFT 64
#define RIGHT 980
#define TOP 14
#define PANEL 116 /* with its title */
#define PLOT 88
#define BOTTOM (TOP + 3 * PANEL)
#define BADGE 9 /* a radius */

/* Hovering tells the values of this many bins together. */
#define READOUT_BINS 16

struct chart {
	FILE *out;
	const struct bin *bins;
	unsigned nbins;
	struct bin all;
	double end_ps;
	double floor; /* the present panel's y of zero */
	double most;  /* and its value at the top */
};

typedef struct text label_fn(double value);

static struct text
label_count(double value)
{
	struct text t;

	if (value >= 1e9)
		snprintf(t.s, sizeof(t.s), "%.7g G", value / 1e9);
	else if (value >= 1e6)
		snprintf(t.s, sizeof(t.s), "%.7g M", value / 1e6);
	else if (value >= 1e5)
		snprintf(t.s, sizeof(t.s), "%.7g k", value / 1e3);
	else
		snprintf(t.s, sizeof(t.s), "%.7g", value);
	return (t);
}

static double
x_of(const struct chart *c, double ps)
{
	return (LEFT + (RIGHT - LEFT) * ps / c->end_ps);
}

/* In tenths, so that a line that barely moves needs no new point. */
static double
y_of(const struct chart *c, double value)
{
	return (round(10 * (c->floor - PLOT * value / c->most)) / 10);
}

/* 1, 2 or 5 times a power of ten, giving no more than `most' steps. */
static double
round_step(double range, int most)
{
	double power = pow(10, floor(log10(range / most)));
	double ratio = range / most / power;

	return (power *
	    (ratio <= 1	       ? 1 :
		    ratio <= 2 ? 2 :
		    ratio <= 5 ? 5 :
				 10));
}

static void
draw_time_axis(const struct chart *c)
{
	double step = round_step(c->end_ps, 12), x;

	for (int i = 0; i * step <= c->end_ps; i++) {
		x = x_of(c, i * step);
		fprintf(c->out,
		    "<text class=\"x\" x=\"%.1f\" y=\"%d\">%s</text>", x,
		    BOTTOM + 18, i > 0 ? format_duration(i * step).s : "0");
		fprintf(c->out, "<path class=\"axis\" d=\"M%.1f %dv4\"/>\n", x,
		    BOTTOM);
	}
}

static void
begin_panel(struct chart *c, int index, const char *title, double highest,
    label_fn *label)
{
	double step;

	c->floor = TOP + (index + 1) * PANEL;
	c->most = 1.04 * (highest >= 1 && isfinite(highest) ? highest : 1);
	step = round_step(c->most, 5);
	fprintf(c->out, "<text class=\"title\" x=\"%d\" y=\"%.0f\">%s</text>\n",
	    RIGHT, c->floor - PLOT - 7, title);
	for (int i = 0; i * step <= c->most; i++)
		fprintf(c->out,
		    "<path class=\"%s\" d=\"M%d %.1fH%d\"/>"
		    "<text class=\"y\" x=\"%d\" y=\"%.1f\">%s</text>\n",
		    i > 0 ? "grid" : "axis", LEFT, y_of(c, i * step), RIGHT,
		    LEFT - 6, y_of(c, i * step) + 4,
		    i > 0 ? label(i * step).s : "0");
}

/* The pen is at height y, and has yet to be drawn along to x. */
struct pen {
	double x, y;
	bool is_down;
};

static void
pen_to(FILE *out, struct pen *pen, double y)
{
	if (y != pen->y)
		fprintf(out, "H%.1fV%.1f", pen->x, y);
	pen->y = y;
}

static void
pen_up(FILE *out, struct pen *pen)
{
	if (pen->is_down)
		fprintf(out, "H%.1f", pen->x);
	pen->is_down = false;
}

static void
draw_bin(const struct chart *c, struct pen *pen, struct extremes e, double x)
{
	double low = y_of(c, e.low), high = y_of(c, e.high);
	bool rises = ABS(low - pen->y) <= ABS(high - pen->y);

	if (!pen->is_down) {
		pen->y = rises ? low : high;
		fprintf(c->out, "M%.1f %.1f", pen->x, pen->y);
	}
	pen->is_down = true;
	pen_to(c->out, pen, rises ? low : high);
	pen->x = x;
	pen_to(c->out, pen, rises ? high : low);
}

/* A sample with no frequency leaves a gap in the line of those reported. */
static void
draw_series(
    const struct chart *c, enum series s, double scale, const char *class)
{
	struct pen pen = { LEFT };
	double x;

	fprintf(c->out, "<path class=\"line %s\" d=\"", class);
	for (const struct bin *b = c->bins; b < c->bins + c->nbins; b++) {
		x = x_of(c, (double)b->last_ps);
		if (bin_has(b, s)) {
			draw_bin(c, &pen,
			    (struct extremes){ b->series[s].low * scale,
				b->series[s].high * scale },
			    x);
		} else if (s == SERIES_REPORTED_MHZ &&
		    b->seen[SEEN_INVALID] > 0) {
			pen_up(c->out, &pen);
			pen.x = x;
		}
	}
	pen_up(c->out, &pen);
	fputs("\"/>\n", c->out);
}

/* Wide enough to see, however brief. */
static void
shade(const struct chart *c, double from, double to)
{
	if (to > from)
		fprintf(c->out, "M%.1f %.0fv-%dh%.1fv%dz", from, c->floor, PLOT,
		    MAX(to - from, 1.5), PLOT);
}

/* Shades the present panel over the intervals in which something was seen. */
static void
draw_marks(const struct chart *c, enum happening h, const char *class)
{
	double from = LEFT, to = LEFT;

	fprintf(c->out, "<path class=\"mark %s\" d=\"", class);
	for (const struct bin *b = c->bins; b < c->bins + c->nbins; b++) {
		if (b->seen[h] > 0) {
			to = x_of(c, (double)b->last_ps);
		} else if (b->last_ps > 0) {
			shade(c, from, to);
			from = to = x_of(c, (double)b->last_ps);
		}
	}
	shade(c, from, to);
	fputs("\"/>\n", c->out);
}

static void
draw_panels(struct chart *c, double tsc_mhz)
{
	const struct extremes *all = c->all.series;
	double cycle_ps = PS_PER_US / tsc_mhz;

	begin_panel(c, 0, "frequency, MHz",
	    MAX(all[SERIES_TRUE_MHZ].high, all[SERIES_REPORTED_MHZ].high),
	    label_count);
	draw_marks(c, SEEN_INVALID, "invalid");
	draw_series(c, SERIES_TRUE_MHZ, 1, "true");
	draw_series(c, SERIES_REPORTED_MHZ, 1, "subject");

	begin_panel(c, 1, "period, in busy time",
	    MAX(all[SERIES_PERIOD_PS].high, all[SERIES_BASE].high * cycle_ps),
	    format_duration);
	draw_marks(c, SEEN_STALL, "stall");
	draw_series(c, SERIES_PERIOD_PS, 1, "subject");
	draw_series(c, SERIES_BASE, cycle_ps, "asked");

	begin_panel(c, 2, "reload",
	    MAX(all[SERIES_RELOAD].high, all[SERIES_BASE].high), label_count);
	draw_marks(c, SEEN_CLAMP, "clamp");
	draw_series(c, SERIES_RELOAD, 1, "subject");
	draw_series(c, SERIES_BASE, 1, "asked");
}

static void
tell_range(FILE *out, const char *name, const struct bin *b, enum series s,
    label_fn *label)
{
	struct text low = label(b->series[s].low);
	struct text high = label(b->series[s].high);

	if (!bin_has(b, s))
		return;
	fprintf(out, "\n%s: %s", name, low.s);
	if (strcmp(low.s, high.s) != 0)
		fprintf(out, " to %s", high.s);
}

static void
draw_readouts(const struct chart *c)
{
	double from = LEFT, to;
	struct bin b;

	for (unsigned i = 0; i < c->nbins; i += READOUT_BINS) {
		if ((b = bins_sum(&c->bins[i], READOUT_BINS)).last_ps == 0)
			continue;
		to = x_of(c, (double)b.last_ps);
		fprintf(c->out,
		    "<path class=\"readout\" d=\"M%.1f %dV%dH%.1fV%dz\">"
		    "<title>samples up to %s: %" PRIu64,
		    from, TOP, BOTTOM, to, TOP,
		    format_duration((double)b.last_ps).s, b.seen[SEEN_SAMPLE]);
		tell_range(
		    c->out, "true MHz", &b, SERIES_TRUE_MHZ, label_count);
		tell_range(c->out, "reported MHz", &b, SERIES_REPORTED_MHZ,
		    label_count);
		tell_range(
		    c->out, "period", &b, SERIES_PERIOD_PS, format_duration);
		tell_range(c->out, "reload", &b, SERIES_RELOAD, label_count);
		fputs("</title></path>\n", c->out);
		from = to;
	}
}

/* Each badge is lower than the last, since findings often come together. */
static void
draw_findings(const struct chart *c, const GPtrArray *faults, unsigned cpu)
{
	const struct reported *f;
	int y = TOP;

	for (unsigned i = 0; i < faults->len; i++) {
		if ((f = FAULT(faults, i)->first)->cpu != cpu)
			continue;
		markup(c->out,
		    "<a class=\"finding %s\" href=\"#f%u\"><title>%s: "
		    "%s</title>"
		    "<g transform=\"translate(%.1f %d)\"><path d=\"M0 0V%d\"/>"
		    "<circle r=\"%d\"/><text y=\"4\">%u</text></g></a>\n",
		    page_tone(f), i + 1, f->rule, f->message,
		    x_of(c, (double)f->time_ps), y, BOTTOM - y, BADGE, i + 1);
		y = y + 4 * BADGE < BOTTOM ? y + 2 * BADGE : TOP;
	}
}

void
page_chart(const struct page *p, unsigned cpu, uint64_t end_ps)
{
	const struct timeline *t = p->report->timeline;
	struct chart c = { p->out, BINS(t, cpu), t->nbins,
		bins_sum(BINS(t, cpu), t->nbins), (double)end_ps };

	fprintf(c.out,
	    "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Frequency, "
	    "period and reload of CPU %u over time\">\n",
	    WIDTH, BOTTOM + 28, cpu);
	draw_panels(&c, t->shared->tsc_mhz);
	draw_time_axis(&c);
	draw_readouts(&c);
	draw_findings(&c, p->faults, cpu);
	fputs("</svg>\n", c.out);
}
