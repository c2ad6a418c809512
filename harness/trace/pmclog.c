/* The layouts are those of FreeBSD's sys/pmclog.h. */
#include "harness/trace/pmclog.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC 0xEE
#define HEADER_SIZE 16
#define OLD_HEADER_SIZE 12
#define OLD_VERSION 3
#define INITIALIZE_SIZE 112

const struct pmclog_field_info pmclog_fields[PL_NFIELDS] = {
	[PL_PAD] = { nullptr, 4 },
	[PL_ARCH] = { "arch", 4, SHOWN_HEX },
	[PL_BASE] = { "base", 8, SHOWN_HEX },
	[PL_CPUFLAGS] = { "cpuflags", 4, SHOWN_HEX },
	[PL_DYN] = { "dyn", 8, SHOWN_HEX },
	[PL_END] = { "end", 8, SHOWN_HEX },
	[PL_EVENT] = { "event", 4, SHOWN_HEX },
	[PL_FLAGS] = { "flags", 4, SHOWN_HEX },
	[PL_NEWPID] = { "newpid", 4, SHOWN_SIGNED },
	[PL_NSEC] = { "nsec", 8 },
	[PL_OLDPID] = { "oldpid", 4, SHOWN_SIGNED },
	[PL_PID] = { "pid", 4, SHOWN_SIGNED },
	[PL_PMCID] = { "pmcid", 4, SHOWN_HEX },
	[PL_RATE] = { "rate", 8 },
	[PL_SEC] = { "sec", 8 },
	[PL_START] = { "start", 8, SHOWN_HEX },
	[PL_TID] = { "tid", 4, SHOWN_SIGNED },
	[PL_TSC_FREQ] = { "tsc_freq", 8 },
	[PL_USERDATA] = { "userdata", 4, SHOWN_HEX },
	[PL_VALUE] = { "value", 8 },
	[PL_VERSION] = { "version", 4, SHOWN_HEX },
};

static const struct pmclog_layout layouts[PMCLOG_NTYPES] = {
	[PMCLOG_CLOSELOG] = { "closelog" },
	[PMCLOG_DROPNOTIFY] = { "dropnotify" },
	[PMCLOG_INITIALIZE] = { "initialize",
	    { PL_VERSION, PL_ARCH, PL_TSC_FREQ, PL_SEC, PL_NSEC }, "cpuid",
	    64 },
	[PMCLOG_PMCALLOCATE] = { "pmcallocate",
	    { PL_PMCID, PL_EVENT, PL_FLAGS, PL_PAD, PL_RATE } },
	[PMCLOG_PMCATTACH] = { "pmcattach", { PL_PMCID, PL_PID }, "pathname" },
	[PMCLOG_PMCDETACH] = { "pmcdetach", { PL_PMCID, PL_PID } },
	[PMCLOG_PROCCSW] = { "proccsw",
	    { PL_VALUE, PL_PMCID, PL_PID, PL_TID } },
	[PMCLOG_PROCEXEC] = { "procexec", { PL_PID, PL_PMCID, PL_BASE, PL_DYN },
	    "pathname" },
	[PMCLOG_PROCEXIT] = { "procexit", { PL_PMCID, PL_PID, PL_VALUE } },
	[PMCLOG_PROCFORK] = { "procfork", { PL_OLDPID, PL_NEWPID } },
	[PMCLOG_SYSEXIT] = { "sysexit", { PL_PID } },
	[PMCLOG_USERDATA] = { "userdata", { PL_USERDATA } },
	[PMCLOG_MAP_IN] = { "map_in", { PL_PID, PL_PAD, PL_START },
	    "pathname" },
	[PMCLOG_MAP_OUT] = { "map_out", { PL_PID, PL_PAD, PL_START, PL_END } },
	[PMCLOG_CALLCHAIN] = { "callchain",
	    { PL_PID, PL_TID, PL_PMCID, PL_CPUFLAGS } },
	/* The kernel writes a rate, though the header and libpmc have none. */
	[PMCLOG_PMCALLOCATEDYN] = { "pmcallocatedyn",
	    { PL_PMCID, PL_EVENT, PL_FLAGS, PL_PAD, PL_RATE }, "evname" },
	[PMCLOG_THR_CREATE] = { "thr_create",
	    { PL_TID, PL_PID, PL_FLAGS, PL_PAD }, "tdname", PMCLOG_NAME_SIZE },
	[PMCLOG_THR_EXIT] = { "thr_exit", { PL_TID } },
	[PMCLOG_PROC_CREATE] = { "proc_create", { PL_PID, PL_FLAGS }, "pcomm",
	    PMCLOG_NAME_SIZE },
};

static const struct pmclog_layout unknown = { "unknown" };

static const struct pmclog_layout procexec_9 = { "procexec",
	{ PL_PID, PL_PMCID, PL_START }, "pathname" };

/* Of version 3 we read only what a summary needs. */
static const struct pmclog_layout layouts_3[PMCLOG_NTYPES] = {
	[PMCLOG_CLOSELOG] = { "closelog" },
	[PMCLOG_DROPNOTIFY] = { "dropnotify" },
	[PMCLOG_INITIALIZE] = { "initialize", { PL_VERSION, PL_ARCH } },
	[PMCLOG_PMCALLOCATE] = { "pmcallocate",
	    { PL_PMCID, PL_EVENT, PL_FLAGS } },
	[PMCLOG_MAP_IN] = { "map_in" },
	[PMCLOG_CALLCHAIN] = { "callchain", { PL_PID, PL_PMCID, PL_CPUFLAGS } },
};

static const struct pmclog_layout *
layout_of(unsigned version, unsigned type)
{
	const struct pmclog_layout *all = version == OLD_VERSION ? layouts_3 :
								   layouts;

	if (version == 9 && type == PMCLOG_PROCEXEC)
		return (&procexec_9);
	return (type < PMCLOG_NTYPES && all[type].name != nullptr ? &all[type] :
								    &unknown);
}

static inline uint64_t
get(const char *at, size_t size)
{
	uint64_t wide;
	uint32_t narrow;

	if (size == sizeof(wide))
		return (*(uint64_t *)memcpy(&wide, at, sizeof(wide)));
	return (*(uint32_t *)memcpy(&narrow, at, sizeof(narrow)));
}

/* A log begins with INITIALIZE, which version 3 numbers one lower. */
bool
pmclog_recognise(const struct source *in)
{
	const uint8_t *b = (const uint8_t *)in->next;

	return (source_left(in) >= 4 && b[3] == MAGIC && b[1] == 0 &&
	    (b[2] == PMCLOG_INITIALIZE || b[2] == PMCLOG_INITIALIZE - 1));
}

static bool
read_version(struct pmclog *log, GError **err)
{
	const char *first = log->in->next;
	bool is_old = first[2] != PMCLOG_INITIALIZE;
	size_t at = is_old ? OLD_HEADER_SIZE : HEADER_SIZE;
	size_t size = (uint8_t)first[0];

	if (source_left(log->in) < MAX(size, at + 4))
		return (bad_input(err, "the log ends within its first record"));
	log->version = (unsigned)get(first + at, 4) >> 24;
	if (is_old ? log->version != OLD_VERSION :
		     log->version != 9 && log->version != 10)
		return (bad_input(err,
		    "pmclog version %u is not known; those of FreeBSD 12 to 15 "
		    "are 9 and 10",
		    log->version));
	return (is_old || size == INITIALIZE_SIZE ||
	    bad_input(err, "the log is not from a 64-bit kernel"));
}

static bool
decode(const struct pmclog *log, struct pmclog_record *r, GError **err)
{
	bool is_old = log->version == OLD_VERSION;
	const char *at = r->bytes + (is_old ? OLD_HEADER_SIZE : HEADER_SIZE);
	const char *end = r->bytes + r->size;
	size_t size;

	r->type += is_old && r->type < PMCLOG_INITIALIZE;
	r->layout = layout_of(log->version, r->type);
	r->tsc = is_old ?
	    get(r->bytes + 4, 4) * 1000000000 + get(r->bytes + 8, 4) :
	    get(r->bytes + 8, 8);
	for (const uint8_t *f = r->layout->fields; *f != PL_NONE; f++) {
		if (at + (size = pmclog_fields[*f].size) > end)
			return (bad_input(err, "%zu bytes are too few for %s",
			    r->size, r->layout->name));
		r->of[*f] = get(at, size);
		at += size;
	}
	/* What follows a string's NUL is stale. */
	r->tail = at;
	r->tail_size = (size_t)(end - at);
	if (r->layout->text != nullptr)
		r->tail_size = strnlen(at, r->tail_size);
	return (r->type != PMCLOG_INITIALIZE || log->records == 0 ||
	    bad_input(err, "a second log begins"));
}

/* A log ends at CLOSELOG, or more often wherever its writer was stopped. */
static bool
read_record(struct pmclog *log, struct pmclog_record *r, GError **err)
{
	struct source *in = log->in;
	uint32_t header;

	if ((source_left(in) < PMCLOG_MAX_RECORD && !source_refill(in, err)) ||
	    (log->records == 0 && !read_version(log, err)) ||
	    source_left(in) == 0)
		return (false);
	if (log->is_closed) {
		log->oddity = "what follows CLOSELOG is left out";
		return (false);
	}
	if (source_left(in) >= 4) {
		header = (uint32_t)get(in->next, 4);
		r->type = header >> 16 & 0xFF;
		r->size = header & 0xFFFF;
		r->bytes = in->next;
		if (header >> 24 != MAGIC || r->size % 4 != 0 ||
		    r->size < (log->version == OLD_VERSION ? OLD_HEADER_SIZE :
							     HEADER_SIZE))
			return (bad_input(err,
			    "0x%08x is not the header of a record", header));
		if (r->size <= source_left(in))
			return (decode(log, r, err));
	}
	log->oddity = "the last record is cut short and is left out";
	return (false);
}

/*
 * The next record, valid until the next call; only its layout's fields are set.
 * False after the last, or with an error.
 */
bool
pmclog_next(struct pmclog *log, struct pmclog_record *r, GError **err)
{
	if (!read_record(log, r, err)) {
		g_prefix_error(err, "%s: byte %" PRIu64 ": ", log->in->name,
		    source_offset(log->in));
		return (false);
	}
	log->in->next += r->size;
	log->records++;
	log->is_closed = r->type == PMCLOG_CLOSELOG;
	return (true);
}

/* Write a record of version 10, and return its end. */
char *
pmclog_put(char *start, const struct pmclog_record *r)
{
	const struct pmclog_layout *layout = &layouts[r->type];
	char *at = mempcpy(start + 8, &r->tsc, 8);
	size_t room = r->tail_size;
	uint64_t header;

	for (const uint8_t *f = layout->fields; *f != PL_NONE; f++) {
		memcpy(at, &r->of[*f], sizeof(r->of[*f]));
		at += pmclog_fields[*f].size;
	}
	if (layout->text != nullptr)
		room = layout->text_size != 0 ? layout->text_size :
						(room + 4) & ~(size_t)3;
	g_assert(r->tail_size + (layout->text != nullptr) <= room);
	memset(at + r->tail_size, 0, room - r->tail_size);
	if (r->tail_size > 0)
		memcpy(at, r->tail, r->tail_size);
	at += room;
	header = (uint32_t)MAGIC << 24 | r->type << 16 | (uint32_t)(at - start);
	memcpy(start, &header, sizeof(header));
	return (at);
}
