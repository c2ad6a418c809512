/*
 * Turning the probe's records back into events, for the rules.  The subject can
 * write anywhere in its guest, so sizes and indices are checked.
 */
#include "harness/engine/qemu/qemu.h"

#define EVENT_NAME(name) #name,

static char *cursor, *limit; /* within the record */
static GHashTable *calls;    /* ours, by the guest's address */

[[noreturn]] static void
garbled(void)
{
	run_cannot("the guest's events are garbled");
}

static void *
take(size_t size)
{
	if (size > (size_t)(limit - cursor))
		garbled();
	cursor += wire_align(size);
	return (cursor - wire_align(size));
}

static const char *
take_string(void)
{
	return (g_intern_string(
	    take(strnlen(cursor, (size_t)(limit - cursor)) + 1)));
}

static void *
carry(const void *pointer, size_t size)
{
	void *object;

	memcpy(&object, pointer, sizeof(object));
	if (object != nullptr)
		object = size == WIRE_STRING ? (void *)take_string() :
					       take(size);
	memcpy((void *)pointer, &object, sizeof(object));
	return (object);
}

static void
translate(const struct judge *j, struct trail *trail)
{
	struct trail ours = {};
	int n = 0;

	for (int i = 0; i < TRAIL_DEPTH; i++)
		n += (ours.pc[n] = image_to_subject(
			  j->image, j->play->subject, trail->pc[i])) != 0;
	*trail = ours;
}

/* The rules know a call by its address. */
static struct call *
call_of(const struct judge *j, const struct wire_event *w)
{
	struct call *call = g_hash_table_lookup(calls, w->event.call);

	if (call == nullptr)
		g_hash_table_insert(
		    calls, w->event.call, call = g_new(struct call, 1));
	*call = w->call;
	call->function = image_to_subject(
	    j->image, j->play->subject, (uint32_t)call->function);
	/* A CPU's model may be behind that of the one where the call began. */
	call->began_ps = MIN(call->began_ps, w->event.time_ps);
	return (call);
}

static void
adopt_cpu(const struct sim_cpu *cpu)
{
	if (cpu == nullptr)
		garbled();
	((struct sim_cpu *)cpu)->profile = facts.profile;
	((struct sim_cpu *)cpu)->machine = &kern.machine;
}

/* Replace what still refers to the guest, or must outlast the chunk. */
static void
adopt_detail(const struct judge *j, struct event *ev)
{
	struct allocation *block = (void *)ev->detail;
	struct audit *audit = (void *)ev->detail;

	if (ev->kind == EV_ENABLE || ev->kind == EV_IRET ||
	    ev->kind == EV_CHECKPOINT) {
		adopt_cpu(ev->detail);
	} else if (ev->kind == EV_NMI) {
		adopt_cpu(((const struct nmi *)ev->detail)->cpu);
	} else if (ev->kind == EV_AUDIT) {
		adopt_cpu(audit->cpu);
		audit->rows = g_memdup2(
		    audit->rows, audit->nrows * sizeof(*audit->rows));
	} else if (block != nullptr &&
	    (ev->kind == EV_BAD_ACCESS || ev->kind == EV_BAD_FREE ||
		ev->kind == EV_LEAK)) {
		translate(j, &block->trail);
	}
}

/* The rules find the trail as they do natively: on this fiber's stack. */
static void
observe(const struct event *ev, const struct trail *trail)
{
	struct stack_frame frames[TRAIL_DEPTH + 2] = {};
	struct event *kept = history_next(ev->cpu);

	for (int i = 0; i < TRAIL_DEPTH; i++)
		frames[i] = (struct stack_frame){ &frames[i + 1],
			trail->pc[i] };
	engine_view(&(struct fiber){ .frame = frames });
	*kept = *ev;
	rules_observe(kept);
}

static void
write_event(FILE *out, const struct event *ev)
{
	static const char *const names[] = { EVENT_KINDS(EVENT_NAME) };

	fprintf(out, "%" PRIu64 " %u %s %s %#x %#" PRIx64 " %#" PRIx64 "\n",
	    ev->time_ps, ev->cpu, names[ev->kind], op_name(ev->call->op),
	    ev->pc, ev->a, ev->b);
}

/* Where the guest was, in case it falls silent. */
static void
remember(struct judge *j, const struct event *ev)
{
	static struct call none;
	struct event *nmi = &j->nmis[ev->cpu];

	if (ev->kind == EV_CALL || ev->kind == EV_RETURN)
		j->last.call = ev->kind == EV_CALL ? ev->call : &none;
	j->last.time_ps = ev->time_ps;
	if (ev->kind == EV_IRET) {
		*nmi = (struct event){};
	} else if (ev->call->op == OP_NMI && ev->pc != 0) {
		*nmi = *ev;
	}
}

static void
judge_event(struct judge *j)
{
	struct wire_event *w = take(sizeof(*w));
	unsigned before = outcome.nfindings;
	struct event *ev = &w->event;

	if (!j->has_begun || ev->kind >= EV_ARMED || ev->cpu >= facts.ncpus ||
	    (unsigned)w->call.op > OP_LOG)
		garbled();
	ev->call = call_of(j, w);
	if (j->events != nullptr)
		write_event(j->events, ev);
	ev->pc = image_to_subject(j->image, j->play->subject, ev->pc);
	wire_carry(ev, facts.chain_depth, carry);
	adopt_detail(j, ev);
	translate(j, &w->trail);
	remember(j, ev);
	observe(ev, &w->trail);
	if (outcome.nfindings > before)
		j->backtraces[before] = j->backtraces[MAX_FINDINGS];
	j->backtraces[MAX_FINDINGS].pc[0] = 0;
}

static void
begin(struct judge *j)
{
	struct facts f = *(struct facts *)take(sizeof(f));

	if (j->has_begun || f.ncpus != (int)j->play->plan->cpus)
		garbled();
	f.profile = kern.machine.profile = &j->play->plan->machine;
	rules_begin(&f, j->play->observer);
	calls = g_hash_table_new(nullptr, nullptr);
	j->has_begun = true;
}

static void
judge_record(struct judge *j, enum wire_type type)
{
	switch (type) {
	case WIRE_FACTS:
		begin(j);
		break;
	case WIRE_EVENT:
		judge_event(j);
		break;
	case WIRE_BACKTRACE:
		j->backtraces[MAX_FINDINGS] = *(struct backtrace *)take(
		    sizeof(struct backtrace));
		break;
	case WIRE_CANNOT:
		j->cannot = g_strdup(take_string());
		break;
	case WIRE_END:
		j->has_ended = true;
		break;
	default:
		garbled();
	}
}

/* Leaves the chunk empty, for the probe to fill again. */
void
judge_chunk(struct judge *j, struct chunk *chunk)
{
	char *at, *end = chunk->records + MIN(chunk->used, CHUNK_SIZE);
	const struct wire_record *record;

	for (at = chunk->records; at < end; at = limit) {
		cursor = at;
		limit = end;
		record = take(sizeof(*record));
		if (record->size > (size_t)(end - cursor) ||
		    record->size != wire_align(record->size))
			garbled();
		limit = cursor + record->size;
		judge_record(j, record->type);
	}
	chunk->used = 0;
}

/* A panic or a hang that the probe could not report itself. */
void
judge_silence(
    struct judge *j, enum event_kind kind, const char *name, const char *text)
{
	struct event ev = j->last;

	for (int cpu = 0; cpu < facts.ncpus; cpu++)
		if (j->nmis[cpu].call != nullptr)
			ev = j->nmis[cpu];
	ev.kind = kind;
	ev.a = (uintptr_t)name;
	ev.detail = text;
	observe(&ev, &(struct trail){});
}
