/* printf() would cost more than simulating the sample does. */
#include "harness/report/samples.h"

#include <errno.h>
#include <stdio.h>

#include "harness/engine/engine.h"
#include "harness/engine/worker.h"
#include "harness/kernel/freebsd.h"
#include "harness/rules/ledger.h"

#define HEADER                                                              \
	"time_ns,cpu,freq_mhz,freq_valid,true_mhz,reload,next_reload,busy_" \
	"ns\n"
#define MAX_ROW 256
#define MAX_DIGITS 20
#define GROUP 10000

static char buffer[65536 + MAX_ROW];
static char *end;
static int out_fd;
static char digits[4 * GROUP + 4]; /* 0000, 0001 and so on */

void
samples_finish(void)
{
	if (!write_all(out_fd, buffer, (size_t)(end - buffer)))
		run_cannot("cannot write the samples: %s", g_strerror(errno));
	end = buffer;
}

/* Four digits at a time, each stored whole; the first group sheds its zeros. */
static inline char *
put_number(char *at, uint64_t value, char after)
{
	uint32_t groups[MAX_DIGITS / 4];
	int n = 0, zeros;

	for (; value >= GROUP; value /= GROUP)
		groups[n++] = value % GROUP;
	zeros = (value < 10) + (value < 100) + (value < 1000);
	memcpy(at, &digits[4 * value + zeros], 4);
	for (at += 4 - zeros; n > 0; at += 4)
		memcpy(at, &digits[(size_t)4 * groups[--n]], 4);
	*at = after;
	return (at + 1);
}

/* With three decimals, unless it is whole. */
static char *
put_mhz(char *at, double mhz)
{
	uint64_t khz = (uint64_t)(MIN(mhz, 1e15) * 1000 + 0.5);

	if (khz % 1000 == 0)
		return (put_number(at, khz / 1000, ','));
	at = put_number(at, khz / 1000, '.');
	put_number(at - 1, 1000 + khz % 1000, ',');
	at[-1] = '.';
	return (at + 4);
}

/* A sample that no interrupt accounts for has no time or truth; it is a
 * finding. */
static void
on_delivered(const struct event *ev)
{
	static const struct debt none;
	const struct delivery *got = ev->detail;
	const struct debt *d = got->debt != NULL ? got->debt : &none;
	const struct sample *s = got->sample;
	char *at = end;

	at = put_number(
	    at, (d != &none ? d->time_ps : ev->time_ps) / PS_PER_NS, ',');
	at = put_number(at, s->cpu, ',');
	at = put_number(at, s->freq_mhz, ',');
	at = put_number(at, (s->flags & PMC_SAMPLE_F_FREQ_VALID) != 0, ',');
	at = put_mhz(at, interval_mhz(&d->interval));
	at = put_number(at, d->interval.reload, ',');
	at = put_number(at, d->programmed, ',');
	end = put_number(at, d->interval.busy_ps / PS_PER_NS, '\n');
	if (end >= buffer + sizeof(buffer) - MAX_ROW)
		samples_finish();
}

const struct rule *
samples_begin(int fd)
{
	static const struct rule writer = { .on[EV_DELIVERED] = on_delivered };

	for (size_t i = 0; i < GROUP; i++)
		snprintf(&digits[4 * i], 5, "%04zu", i);
	out_fd = fd;
	end = g_stpcpy(buffer, HEADER);
	return (&writer);
}
