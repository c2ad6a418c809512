/* A trace as our CSV, in order of time; it reads back as the same trace. */
#include "harness/trace/trace.h"
#include "harness/util/put.h"

struct cursor {
	struct sim_script script;
	int cpu;
};

/* At one instant the row for all CPUs comes first, so that the others win. */
static int
compare(const void *left, const void *right, void *unused)
{
	const struct cursor *a = left, *b = right;

	if (a->script.next->at_ps != b->script.next->at_ps)
		return (a->script.next->at_ps < b->script.next->at_ps ? -1 : 1);
	return (a->cpu - b->cpu);
}

static void
write_row(int cpu, uint64_t at_ps, const struct sim_point *p, FILE *out)
{
	char row[4 * PUT_MAX], *at = row;

	at = put_decimal(at, at_ps, 12, ',');
	at = cpu == ALL_CPUS ? put_text(at, "*,") : put_number(at, cpu, ',');
	at = put_decimal(at, p->khz, 3, ',');
	at = put_decimal(at, p->busy_ppm, 6, '\n');
	fwrite_unlocked(row, 1, (size_t)(at - row), out);
}

/* A last row that changes nothing keeps the length. */
static void
write_end(const struct trace *t, int cpu, uint64_t end_ps, FILE *out)
{
	if (cpu == ALL_CPUS && t->cpus > 0)
		cpu = 0;
	write_row(cpu, end_ps, trace_latest(t, cpu), out);
}

void
trace_write_csv(const struct trace *t, uint64_t end_ps, FILE *out)
{
	g_autoptr(GSequence) queue = g_sequence_new(g_free);
	struct cursor first, *c;
	GSequenceIter *head;
	uint64_t at_ps = end_ps;
	int cpu;

	for (cpu = ALL_CPUS; cpu < (int)t->cpus; cpu++) {
		first = (struct cursor){ trace_script(t, cpu), cpu };
		if (first.script.next != first.script.end)
			g_sequence_insert_sorted(queue,
			    g_memdup2(&first, sizeof(first)), compare, nullptr);
	}
	fputs("time_s,cpu,mhz,busy\n", out);
	while (!g_sequence_is_empty(queue) && !ferror_unlocked(out)) {
		c = g_sequence_get(head = g_sequence_get_begin_iter(queue));
		at_ps = c->script.next->at_ps;
		write_row(cpu = c->cpu, at_ps, c->script.next++, out);
		if (c->script.next == c->script.end)
			g_sequence_remove(head);
		else
			g_sequence_sort_changed(head, compare, nullptr);
	}
	if (at_ps < end_ps)
		write_end(t, cpu, end_ps, out);
}

static uint64_t
mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
	return (hash ^ hash >> 32);
}

/* Tells one trace's file from another's. */
uint64_t
trace_hash(const struct trace *t)
{
	struct sim_script s;
	uint64_t hash = 0;

	for (int cpu = ALL_CPUS; cpu < (int)t->cpus; cpu++) {
		hash = mix(hash, (uint64_t)cpu);
		for (s = trace_script(t, cpu); s.next != s.end; s.next++)
			hash = mix(mix(hash, s.next->at_ps),
			    (uint64_t)s.next->khz << 32 | s.next->busy_ppm);
	}
	return (hash);
}
