/*
 * A pmclog as a recording.  If its event is unhalted cycles, the sampling rate
 * over the gap between two samples of a CPU is the average frequency there.
 * Records come in runs from one CPU, and whole CPUs can be missing.
 */
#include <inttypes.h>

#include "harness/trace/formats.h"
#include "harness/trace/pmclog.h"
#include "harness/util/units.h"

#define MAX_PMCS 65536
#define MODE_SYSTEM_SAMPLING 0

/* Samples that were queued before the log was opened are older than it. */
#define LEAD_TICKS (UINT64_C(1) << 34)

struct pmc {
	uint64_t event;
	uint64_t rate; /* 0 if its gaps mean nothing */
	bool is_tsc;
};

struct cpu {
	uint64_t samples;
	uint64_t last_tsc;
	uint64_t pmcid;
	const struct pmc *pmc; /* of its last sample */
	bool has_rows;
};

struct gaps {
	struct recording *out;
	struct pmclog log;
	GHashTable *pmcs; /* by id */
	double tsc_khz;
	uint64_t opened_tsc, earliest_tsc;
	uint64_t samples, user_samples, drops, gaps, disorders;
	const struct pmc *followed;
	bool is_mixed;
	bool is_untimed;
	struct cpu cpus[SIM_MAX_CPUS];
};

/* Since opened_tsc; past the limit, it stays just past. */
static uint64_t
ns_of(const struct gaps *g, uint64_t tsc)
{
	double ns = (double)(tsc - MIN(tsc, g->opened_tsc)) * 1e6 / g->tsc_khz;

	return ((uint64_t)(MIN(ns, 1.01 * MAX_TIME_PS / PS_PER_NS) + 0.5));
}

static bool
on_initialize(struct gaps *g, const struct pmclog_record *r, GError **err)
{
	g_autofree char *cpuid = g_utf8_make_valid(
	    r->tail, (gssize)r->tail_size);

	recording_count(g->out, "log_version", g->log.version);
	g->opened_tsc = r->tsc - MIN(r->tsc, LEAD_TICKS);
	g->tsc_khz = 1e6;
	if (g->log.version < 9) {
		recording_lacks(g->out,
		    "a version %u log has no sampling rate and only coarse "
		    "times, so busy MHz cannot be known, and no option can "
		    "supply it; record on FreeBSD 12 or later",
		    g->log.version);
		return (true);
	}
	g->out->is_log = true;
	json_object_set_new(g->out->details, "cpuid", json_string(cpuid));
	if (r->of[PL_TSC_FREQ] != 0) {
		g->tsc_khz = (double)r->of[PL_TSC_FREQ] / 1000;
		return (recording_saw_tsc(
		    g->out, (uint64_t)(g->tsc_khz + 0.5), err));
	}
	g->is_untimed = g->out->hints.tsc_khz == 0;
	if (!g->is_untimed)
		g->tsc_khz = g->out->hints.tsc_khz;
	else
		recording_lacks(g->out,
		    "the log does not have the rate of its time stamps; give "
		    "--tsc-mhz N");
	return (true);
}

/* A process's PMC counts only while it runs, so its gaps tell nothing. */
static bool
on_allocate(struct gaps *g, const struct pmclog_record *r, GError **err)
{
	uint32_t id = (uint32_t)r->of[PL_PMCID];
	unsigned mode = g->log.version == 9 ? id >> 12 & 0xFF : id >> 16 & 0xF;
	struct pmc *pmc = g_hash_table_lookup(g->pmcs, GUINT_TO_POINTER(id));

	if (g->log.version < 9 || mode != MODE_SYSTEM_SAMPLING)
		return (true);
	if (pmc == nullptr)
		g_hash_table_insert(
		    g->pmcs, GUINT_TO_POINTER(id), pmc = g_new(struct pmc, 1));
	*pmc = (struct pmc){ r->of[PL_EVENT], r->of[PL_RATE],
		r->of[PL_EVENT] == PMCLOG_EVENT_TSC && g->log.version > 9 &&
		    (r->of[PL_FLAGS] & PMCLOG_F_EV_PMU) == 0 };
	return (recording_has_cpu(g->out, id >> 20, err) &&
	    (g_hash_table_size(g->pmcs) <= MAX_PMCS ||
		bad_input(err, "more than the limit of %d PMCs", MAX_PMCS)));
}

/* A CPU's first gap stands for the time before it too. */
static bool
add_gap(struct gaps *g, int id, uint64_t ticks, GError **err)
{
	struct cpu *cpu = &g->cpus[id];
	double share = (double)cpu->pmc->rate / (double)ticks;
	uint64_t at_ps = cpu->has_rows ? ns_of(g, cpu->last_tsc) * PS_PER_NS :
					 0;

	cpu->has_rows = true;
	g->gaps++;
	if (!cpu->pmc->is_tsc)
		return (recording_add_average(g->out, id, at_ps,
		    (uint64_t)CLAMP(share * g->tsc_khz + 0.5, 1, MAX_KHZ),
		    err));
	g->out->took_busy_khz = true;
	return (g->out->hints.busy_khz == 0 ||
	    recording_add(g->out, id, at_ps, g->out->hints.busy_khz,
		(uint64_t)(MIN(share, 1) * PPM + 0.5), err));
}

static bool
follow(struct gaps *g, int id, const struct pmclog_record *r, GError **err)
{
	struct cpu *cpu = &g->cpus[id];
	bool had_one = cpu->pmc != nullptr;
	const struct pmc *pmc = cpu->pmc;

	if (!had_one || cpu->pmcid != r->of[PL_PMCID])
		pmc = g_hash_table_lookup(
		    g->pmcs, GUINT_TO_POINTER(r->of[PL_PMCID]));
	if (pmc == nullptr || pmc->rate == 0)
		return (true);
	if (g->followed == nullptr)
		g->followed = pmc;
	g->is_mixed |= pmc->event != g->followed->event ||
	    (had_one && pmc != cpu->pmc);
	if (had_one && r->tsc <= cpu->last_tsc) {
		g->disorders++;
		return (true);
	}
	if (had_one && !g->is_mixed && g->out->missing == nullptr &&
	    !add_gap(g, id, r->tsc - cpu->last_tsc, err))
		return (false);
	cpu->pmc = pmc;
	cpu->pmcid = r->of[PL_PMCID];
	cpu->last_tsc = r->tsc;
	return (true);
}

static bool
on_sample(struct gaps *g, const struct pmclog_record *r, GError **err)
{
	uint64_t id = r->of[PL_CPUFLAGS] >> PMCLOG_CPU_SHIFT;

	if (!recording_has_cpu(g->out, id, err) ||
	    !recording_reach(g->out, ns_of(g, r->tsc), err))
		return (false);
	g->earliest_tsc = MIN(g->earliest_tsc, r->tsc);
	g->cpus[id].samples++;
	g->user_samples += r->of[PL_CPUFLAGS] & PMCLOG_USERMODE;
	return (follow(g, (int)id, r, err));
}

static bool
on_record(struct gaps *g, const struct pmclog_record *r, GError **err)
{
	g->samples += r->type == PMCLOG_CALLCHAIN;
	g->drops += r->type == PMCLOG_DROPNOTIFY;
	if ((r->type != PMCLOG_INITIALIZE || on_initialize(g, r, err)) &&
	    (r->type != PMCLOG_PMCALLOCATE || on_allocate(g, r, err)) &&
	    (r->type != PMCLOG_CALLCHAIN || on_sample(g, r, err)))
		return (true);
	g_prefix_error(err, "%s: byte %" PRIu64 ": ", g->log.in->name,
	    source_offset(g->log.in) - r->size);
	return (false);
}

static void
summarise(const struct gaps *g)
{
	json_t *by_cpu = json_array();

	for (uint32_t cpu = 0; cpu < g->out->cpus; cpu++)
		json_array_append_new(
		    by_cpu, json_integer((json_int_t)g->cpus[cpu].samples));
	recording_count(g->out, "records", g->log.records);
	recording_count(g->out, "samples", g->samples);
	recording_count(g->out, "user_samples", g->user_samples);
	json_object_set_new(g->out->details, "samples_by_cpu", by_cpu);
	if (g->log.oddity != nullptr)
		recording_note(g->out, "%s", g->log.oddity);
	if (g->drops > 0)
		recording_note(g->out,
		    "hwpmc dropped records; a lost sample looks like a slow "
		    "CPU");
	if (g->disorders > 0)
		recording_note(g->out,
		    "%" PRIu64 " samples are no later than their CPU's last, "
		    "and give no gap",
		    g->disorders);
}

static void
judge(const struct gaps *g)
{
	if (g->is_mixed) {
		g->out->average_khz = g->out->busy_khz = (struct extent){};
		recording_lacks(g->out,
		    "the log has samples of several events; keep those of "
		    "unhalted "
		    "cycles with `pmc filter -e EVENT'");
	} else if (g->gaps == 0) {
		recording_lacks(g->out,
		    "no CPU has two samples of a system-wide PMC; record with "
		    "pmcstat -S");
	} else if (!g->followed->is_tsc) {
		recording_note(g->out,
		    "event 0x%" PRIx64 " is taken to be unhalted core cycles",
		    g->followed->event);
		recording_lacks_reference(
		    g->out, "a pmclog has no reference counter");
	} else if (g->out->hints.busy_khz == 0) {
		recording_lacks(g->out,
		    "the samples are timed by the TSC, so they give the busy "
		    "share "
		    "and no frequency; give --busy-mhz N");
	}
}

/* Time zero is the earliest sample. */
bool
gaps_read(struct recording *out, struct source *in, GError **err)
{
	g_autoptr(GHashTable)
	    pmcs = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
	g_autofree struct gaps *g = g_new0(struct gaps, 1);
	g_autoptr(GError) error = nullptr;
	struct pmclog_record r;
	uint64_t start_ps;

	g->out = out;
	g->log.in = in;
	g->pmcs = pmcs;
	g->earliest_tsc = UINT64_MAX;
	while (pmclog_next(&g->log, &r, &error) && on_record(g, &r, &error))
		continue;
	if (error != nullptr) {
		g_propagate_error(err, g_steal_pointer(&error));
		return (false);
	}
	start_ps = MIN(ns_of(g, g->earliest_tsc) * PS_PER_NS, out->duration_ps);
	trace_start_at(out->trace, start_ps);
	out->duration_ps -= start_ps;
	if (g->is_untimed)
		out->duration_ps = 0;
	summarise(g);
	judge(g);
	return (true);
}
