/*
 * hwpmc's log, as a 64-bit little-endian kernel writes it: a run of records,
 * each with a header of magic, type, length and time.  One table of layouts
 * serves reading, writing and conversion.
 */
#ifndef TRACE_PMCLOG_H
#define TRACE_PMCLOG_H

#include "harness/trace/source.h"

#define PMCLOG_VERSION 0x0A000000
#define PMCLOG_MAX_RECORD 65536
#define PMCLOG_NAME_SIZE 20 /* of a process or a thread, with its NUL */
#define PMCLOG_KERNEL_PID UINT32_MAX
#define PMCLOG_CPU_SHIFT 16 /* in PL_CPUFLAGS */
#define PMCLOG_USERMODE 0x1
#define PMCLOG_EVENT_TSC 0x1000
#define PMCLOG_F_EV_PMU 0x200 /* the event is an index into libpmc's tables */

enum pmclog_type {
	PMCLOG_CLOSELOG = 1,
	PMCLOG_DROPNOTIFY,
	PMCLOG_INITIALIZE,
	PMCLOG_PMCALLOCATE = 5,
	PMCLOG_PMCATTACH,
	PMCLOG_PMCDETACH,
	PMCLOG_PROCCSW,
	PMCLOG_PROCEXEC,
	PMCLOG_PROCEXIT,
	PMCLOG_PROCFORK,
	PMCLOG_SYSEXIT,
	PMCLOG_USERDATA,
	PMCLOG_MAP_IN,
	PMCLOG_MAP_OUT,
	PMCLOG_CALLCHAIN,
	PMCLOG_PMCALLOCATEDYN,
	PMCLOG_THR_CREATE,
	PMCLOG_THR_EXIT,
	PMCLOG_PROC_CREATE,
	PMCLOG_NTYPES,
};

enum pmclog_field {
	PL_NONE,
	PL_PAD,
	PL_ARCH,
	PL_BASE,
	PL_CPUFLAGS,
	PL_DYN,
	PL_END,
	PL_EVENT,
	PL_FLAGS,
	PL_NEWPID,
	PL_NSEC,
	PL_OLDPID,
	PL_PID,
	PL_PMCID,
	PL_RATE,
	PL_SEC,
	PL_START,
	PL_TID,
	PL_TSC_FREQ,
	PL_USERDATA,
	PL_VALUE,
	PL_VERSION,
	PL_NFIELDS,
};

struct pmclog_field_info {
	const char *name; /* as `pmc filter -j' has it */
	uint8_t size;
	enum {
		SHOWN_UNSIGNED,
		SHOWN_SIGNED,
		SHOWN_HEX
	} shown;
};

struct pmclog_layout {
	const char *name;
	uint8_t fields[6];  /* in order, up to a PL_NONE */
	const char *text;   /* the name of a string after them, or NULL */
	unsigned text_size; /* or 0, if it is as long as it needs */
};

struct pmclog_record {
	unsigned type;
	uint64_t tsc; /* in version 3, nanoseconds */
	uint64_t of[PL_NFIELDS];

	/* A string with no NUL, or a call chain, which need not be aligned. */
	const void *tail;
	size_t tail_size;

	/* Only in a record that was read. */
	const struct pmclog_layout *layout;
	const char *bytes;
	size_t size;
};

struct pmclog {
	struct source *in;
	unsigned version; /* the major one */
	uint64_t records;
	bool is_closed;
	const char *oddity; /* of its end, or NULL */
};

extern const struct pmclog_field_info pmclog_fields[PL_NFIELDS];

bool pmclog_recognise(const struct source *in);
bool pmclog_next(struct pmclog *log, struct pmclog_record *r, GError **err);
char *pmclog_put(char *start, const struct pmclog_record *r);

#endif
