/* Samples as CSV, as JSON Lines and as folded stacks. */
#include "harness/kernel/process.h"
#include "harness/report/samples.h"
#include "harness/trace/folded.h"
#include "harness/util/put.h"

#define COLUMNS                                                             \
	"time_ns,cpu,freq_mhz,freq_valid,true_mhz,reload,next_reload,busy_" \
	"ns\n"
#define LOGGED_COLUMNS "time_ns,cpu,tsc,pid,tid,pc\n"

static struct folded *stacks;

/* With three decimals, unless it is whole. */
static inline char *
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

static inline char *
put_key(char *at, bool is_json, const char *key)
{
	if (!is_json)
		return (at);
	return (put_text(put_text(put_text(at, "\""), key), "\":"));
}

static inline char *
put_flag(char *at, bool is_json, bool flag)
{
	if (!is_json)
		return (put_number(at, flag, ','));
	return (flag ? put_text(at, "true,") : put_text(at, "false,"));
}

/* A sample that no interrupt accounts for is a finding, and has no truth. */
[[gnu::always_inline]] static inline char *
put_columns(char *at, const struct event *ev, bool json)
{
	static const struct debt none;
	const struct delivery *got = ev->detail;
	const struct debt *d = got->debt != nullptr ? got->debt : &none;
	const struct sample *s = got->sample;
	uint64_t time_ps = d != &none ? d->time_ps : ev->time_ps;

	at = put_number(put_key(at, json, "time_ns"), time_ps / PS_PER_NS, ',');
	at = put_number(put_key(at, json, "cpu"), s->cpu, ',');
	at = put_number(put_key(at, json, "freq_mhz"), s->freq_mhz, ',');
	at = put_flag(put_key(at, json, "freq_valid"), json,
	    (s->flags & PMC_SAMPLE_F_FREQ_VALID) != 0);
	at = put_mhz(put_key(at, json, "true_mhz"), interval_mhz(&d->interval));
	at = put_number(put_key(at, json, "reload"), d->interval.reload, ',');
	at = put_number(put_key(at, json, "next_reload"), d->programmed, ',');
	return (put_number(put_key(at, json, "busy_ns"),
	    d->interval.busy_ps / PS_PER_NS, json ? ',' : '\n'));
}

static void
begin_csv(void)
{
	samples_wrote(put_text(samples_at, COLUMNS));
}

static void
write_csv(const struct event *ev)
{
	samples_wrote(put_columns(samples_at, ev, false));
}

static void
write_jsonl(const struct event *ev)
{
	const struct sample *s = ((const struct delivery *)ev->detail)->sample;
	char *at = put_columns(put_text(samples_at, "{"), ev, true);

	at = put_number(put_key(at, true, "tsc"), s->tsc, ',');
	at = put_number(put_key(at, true, "pid"), s->pid, ',');
	at = put_number(put_key(at, true, "tid"), s->tid, ',');
	at = put_flag(put_key(at, true, "usermode"), true,
	    (s->flags & PMC_SAMPLE_F_USERMODE) != 0);
	at = put_addresses(put_key(at, true, "pc"), s->pcs, sample_frames(s));
	samples_wrote(put_text(at, "}\n"));
}

/* A logged sample has no frequency, and its time is that of its TSC. */
static char *
put_logged(char *at, const struct record *r, bool json)
{
	uint32_t rest = 0;

	at = put_number(put_key(at, json, "time_ns"),
	    sim_scale(r->tsc, PPM, facts.profile->tsc_khz, &rest), ',');
	at = put_number(put_key(at, json, "cpu"), r->cpu, ',');
	at = put_number(put_key(at, json, "tsc"), r->tsc, ',');
	at = put_number(put_key(at, json, "pid"), r->pid, ',');
	at = put_number(put_key(at, json, "tid"), r->tid, ',');
	return (put_key(at, json, "pc"));
}

static void
begin_logged_csv(void)
{
	samples_wrote(put_text(samples_at, LOGGED_COLUMNS));
}

static void
write_logged_csv(const struct record *r)
{
	samples_wrote(put_hex(put_logged(samples_at, r, false), r->pc, '\n'));
}

static void
write_logged_jsonl(const struct record *r)
{
	char *at = put_logged(put_text(samples_at, "{"), r, true);

	samples_wrote(put_text(put_addresses(at, &r->pc, 1), "}\n"));
}

static void
begin_folded(void)
{
	stacks = folded_new();
}

static void
add_stack(uint32_t cpu, uint32_t pid, const uintptr_t *chain, size_t frames)
{
	bool is_workload = cpu < (unsigned)kern.ncpus &&
	    pid == kern.cpus[cpu].workload->proc->pid;

	folded_add(stacks, is_workload ? workload_name(cpu).s : "kernel", chain,
	    frames);
}

static void
fold_delivered(const struct event *ev)
{
	const struct sample *s = ((const struct delivery *)ev->detail)->sample;

	add_stack(s->cpu, s->pid, s->pcs, sample_frames(s));
}

static void
fold_logged(const struct record *r)
{
	add_stack(r->cpu, r->pid, &r->pc, 1);
}

static void
end_folded(void)
{
	g_autoptr(GPtrArray) lines = folded_lines(stacks);

	for (unsigned i = 0; i < lines->len; i++)
		samples_wrote(put_text(samples_at, lines->pdata[i]));
}

const struct sample_format samples_csv = {
	"csv",
	{ ".csv" },
	.begin = begin_csv,
	.on_delivered = write_csv,
	.begin_logged = begin_logged_csv,
	.on_logged = write_logged_csv,
};

const struct sample_format samples_jsonl = {
	"jsonl",
	{ ".jsonl", ".ndjson" },
	.on_delivered = write_jsonl,
	.on_logged = write_logged_jsonl,
};

const struct sample_format samples_folded = {
	"folded",
	{ ".folded" },
	.begin = begin_folded,
	.on_delivered = fold_delivered,
	.end = end_folded,
	.begin_logged = begin_folded,
	.on_logged = fold_logged,
};
