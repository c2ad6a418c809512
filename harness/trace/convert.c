/*
 * As with `pmc filter', a filter drops only samples: a profiler needs the other
 * records to make sense of those that stay.
 */
#include "harness/trace/convert.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "harness/trace/folded.h"
#include "harness/util/file.h"

/* Each CPU has its own buffer, so a sample can come before its names. */
#define MAX_WAITING (256 * MIB)

struct name {
	char text[PMCLOG_NAME_SIZE];
	char *json;
	bool is_wanted;
};

struct names {
	const char *kind;
	char **patterns;
	GHashTable *by_id;
	bool has_match;
};

struct converter {
	const struct conversion *asked;
	struct pmclog log;
	FILE *out;
	bool is_json;
	struct folded *folded; /* or NULL */
	struct names processes, threads;
	GByteArray *waiting; /* of records, each followed by its bytes */
	uint64_t nameless;
};

static void
name_free(void *name)
{
	free(((struct name *)name)->json);
	g_free(name);
}

static struct names
names_new(const char *kind, char **patterns)
{
	return ((struct names){ kind, patterns,
	    g_hash_table_new_full(nullptr, nullptr, nullptr, name_free) });
}

static const struct name *
name_of(const struct names *n, uint64_t id)
{
	return (g_hash_table_lookup(n->by_id, GUINT_TO_POINTER(id)));
}

static void
name_set(struct names *n, uint64_t id, const char *text, size_t size)
{
	struct name *name = g_new0(struct name, 1);

	memcpy(name->text, text, size = MIN(size, sizeof(name->text) - 1));
	name->json = json_quote(name->text, size);
	for (char **p = n->patterns; p != nullptr && *p != nullptr; p++)
		name->is_wanted |= strcmp(*p, name->text) == 0 ||
		    fnmatch(*p, name->text, 0) == 0;
	n->has_match |= name->is_wanted;
	g_hash_table_insert(n->by_id, GUINT_TO_POINTER(id), name);
}

/* A child has its parent's name until it takes that of a file. */
static void
learn_names(struct converter *c, const struct pmclog_record *r)
{
	const char *text = r->tail, *end = text + r->tail_size, *slash;
	const struct name *parent;

	if (r->type == PMCLOG_PROCEXEC &&
	    (slash = memrchr(text, '/', r->tail_size)) != nullptr)
		text = slash + 1;
	if (r->type == PMCLOG_PROC_CREATE || r->type == PMCLOG_PROCEXEC)
		name_set(
		    &c->processes, r->of[PL_PID], text, (size_t)(end - text));
	else if (r->type == PMCLOG_THR_CREATE)
		name_set(&c->threads, r->of[PL_TID], text, r->tail_size);
	else if (r->type == PMCLOG_PROCFORK &&
	    (parent = name_of(&c->processes, r->of[PL_OLDPID])) != nullptr)
		name_set(&c->processes, r->of[PL_NEWPID], parent->text,
		    strlen(parent->text));
}

static void
write_record(struct converter *c, const struct pmclog_record *r,
    const struct name *process, const struct name *thread)
{
	if (c->is_json)
		pmclog_write_json(r,
		    process != nullptr ? process->json : nullptr,
		    thread != nullptr ? thread->json : nullptr, c->out);
	else if (c->folded == nullptr)
		fwrite_unlocked(r->bytes, 1, r->size, c->out);
	else if (r->type == PMCLOG_CALLCHAIN)
		folded_add(c->folded,
		    process != nullptr ? process->text : "[unknown]", r->tail,
		    r->tail_size / sizeof(uint64_t));
}

/* Returns false if the filter needs a name that is not known. */
static bool
filter_sample(struct converter *c, const struct pmclog_record *r)
{
	const struct name *process = name_of(&c->processes, r->of[PL_PID]);
	const struct name *thread = name_of(&c->threads, r->of[PL_TID]);
	bool by_process = c->processes.patterns != nullptr;
	bool by_thread = c->threads.patterns != nullptr;

	if ((by_process && process == nullptr) ||
	    (by_thread && thread == nullptr))
		return (false);
	if ((!by_process || process->is_wanted) &&
	    (!by_thread || thread->is_wanted))
		write_record(c, r, process, thread);
	return (true);
}

static void
put_off(struct converter *c, const struct pmclog_record *r)
{
	if (c->waiting->len > MAX_WAITING) {
		c->nameless++;
		return;
	}
	g_byte_array_append(c->waiting, (const void *)r, sizeof(*r));
	g_byte_array_append(c->waiting, (const void *)r->bytes, r->size);
}

static void
filter_waiting(struct converter *c)
{
	const char *at = (const char *)c->waiting->data;
	struct pmclog_record r;

	for (size_t done = 0; done < c->waiting->len;
	    done += sizeof(r) + r.size) {
		memcpy(&r, at + done, sizeof(r));
		r.bytes = at + done + sizeof(r);
		r.tail = r.bytes + r.size - r.tail_size;
		c->nameless += !filter_sample(c, &r);
	}
	g_byte_array_set_size(c->waiting, 0);
}

static void
convert_record(struct converter *c, const struct pmclog_record *r)
{
	if (r->type == PMCLOG_CALLCHAIN) {
		if (!filter_sample(c, r))
			put_off(c, r);
		return;
	}
	if (r->type == PMCLOG_CLOSELOG)
		filter_waiting(c);
	learn_names(c, r);
	write_record(c, r, nullptr, nullptr);
}

/* A mistyped name must not pass for a process with no samples. */
static bool
check_match(const struct converter *c, const struct names *n, GError **err)
{
	g_autofree char *all = nullptr;

	if (n->patterns == nullptr || n->has_match)
		return (true);
	all = g_strjoinv("' or '", n->patterns);
	return (bad_input(err,
	    "%s: no %s is named '%s'; names have at most %d characters, and * "
	    "stands for any",
	    c->log.in->name, n->kind, all, PMCLOG_NAME_SIZE - 1));
}

static bool
finish(struct converter *c, GError **err)
{
	g_autoptr(GPtrArray) lines = nullptr;

	filter_waiting(c);
	if (!check_match(c, &c->processes, err) ||
	    !check_match(c, &c->threads, err))
		return (false);
	if (c->folded != nullptr)
		lines = folded_lines(c->folded);
	for (unsigned i = 0; lines != nullptr && i < lines->len; i++)
		fputs(lines->pdata[i], c->out);
	if (c->log.oddity != nullptr)
		g_ptr_array_add(c->asked->notes, g_strdup(c->log.oddity));
	if (c->nameless > 0)
		g_ptr_array_add(c->asked->notes,
		    g_strdup_printf(
			"%" PRIu64
			" samples have no name in the log, and are left out",
			c->nameless));
	return (true);
}

/* A failure to write stops it early, and is for the stream's owner to tell. */
static bool
convert_all(struct converter *c, GError **err)
{
	struct pmclog_record r;

	while (pmclog_next(&c->log, &r, err)) {
		if (c->log.version < 9)
			return (bad_input(err,
			    "%s: a version %u log can only be summarised; 9 "
			    "and 10 "
			    "can be converted",
			    c->log.in->name, c->log.version));
		convert_record(c, &r);
		if (ferror_unlocked(c->out))
			return (true);
	}
	return (*err == nullptr && finish(c, err));
}

/* err must not be NULL. */
bool
convert_log(
    const struct conversion *asked, struct source *in, FILE *out, GError **err)
{
	struct converter c = { asked, { in }, out,
		strcmp(asked->format, "jsonl") == 0,
		strcmp(asked->format, "folded") == 0 ? folded_new() : nullptr,
		names_new("process", asked->processes),
		names_new("thread", asked->threads), g_byte_array_new() };
	bool ok = convert_all(&c, err);

	g_clear_pointer(&c.folded, folded_free);
	g_hash_table_unref(c.processes.by_id);
	g_hash_table_unref(c.threads.by_id);
	g_byte_array_unref(c.waiting);
	return (ok);
}
