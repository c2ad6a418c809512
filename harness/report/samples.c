/* printf() would cost more than simulating the sample does. */
#include "harness/report/samples.h"

#include <errno.h>

#include "harness/engine/engine.h"
#include "harness/engine/worker.h"
#include "harness/kernel/freebsd.h"
#include "harness/rules/ledger.h"

#define HEADER                                                                 \
	"time_ns,cpu,freq_mhz,freq_valid,true_mhz,reload,next_reload,busy_ns," \
	"tid,user\n"
#define MAX_ROW 256
#define MAX_DIGITS 20

static char buffer[65536 + MAX_ROW];
static char *end;
static int out_fd;

void
samples_finish(void)
{
	if (!write_all(out_fd, buffer, (size_t)(end - buffer)))
		run_cannot("cannot write the samples: %s", g_strerror(errno));
	end = buffer;
}

static char *
put_number(char *at, uint64_t value, char after)
{
	char digits[2 * MAX_DIGITS], *first = digits + MAX_DIGITS;
	size_t length;

	for (; value >= 100; value /= 100) {
		*--first = (char)('0' + value % 100 % 10);
		*--first = (char)('0' + value % 100 / 10);
	}
	*--first = (char)('0' + value % 10);
	if (value >= 10)
		*--first = (char)('0' + value / 10);
	length = (size_t)(digits + MAX_DIGITS - first);
	memcpy(at, first, MAX_DIGITS);
	at[length] = after;
	return (at + length + 1);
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
	at = put_number(at, d->interval.busy_ps / PS_PER_NS, ',');
	at = put_number(at, s->tid, ',');
	end = put_number(at, (s->flags & PMC_SAMPLE_F_USERMODE) != 0, '\n');
	if (end >= buffer + sizeof(buffer) - MAX_ROW)
		samples_finish();
}

const struct rule *
samples_begin(int fd)
{
	static const struct rule writer = { .on[EV_DELIVERED] = on_delivered };

	out_fd = fd;
	end = g_stpcpy(buffer, HEADER);
	return (&writer);
}
