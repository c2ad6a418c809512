/*
 * What passes between the host and the probe, through the guest's memory.  Both
 * are built from the same headers, so structures travel as they are.
 *
 * The probe fills two chunks in turn, and writes to a port after each.  QEMU
 * cannot complete that write until the host has finished with the other chunk,
 * so the guest never sees how fast the host is.
 */
#ifndef QEMU_WIRE_H
#define QEMU_WIRE_H

#include "harness/engine/qemu/layout.h"
#include "harness/kernel/process.h"
#include "harness/scenario/play.h"

#define CHUNK_SIZE ((size_t)256 * 1024)
#define MAX_RECORD ((size_t)8192)
#define MAX_TEXT ((size_t)400)
#define BACKTRACE_DEPTH 24
#define WIRE_STRING 0 /* as a size */

/* On the console: what comes before it is no fault of the driver's. */
#define CONSOLE_MARK "pmcsim: the scenario begins\n"

struct chunk {
	uint64_t used; /* by whole records */
	char records[CHUNK_SIZE];
};

/* How the host tells a long wait from a hang. */
struct pulse {
	uint64_t calls; /* that the director has made */
	uint64_t now_ps;
};

/* The host writes its address into the probe's variable `handover'. */
struct handover {
	struct play play;
	struct chunk *chunks;
	volatile struct pulse *pulse;
	const struct sim_script *scripts; /* all CPUs', then each one's own */
	struct range spare;		  /* zeroed memory, for the probe */
	uint64_t memory_size;
	void *syscall_data; /* hwpmc's struct syscall_module_data */
	struct layout malloc_statistics;
	bool is_compiled_in;
};

enum wire_type {
	WIRE_FACTS,	/* struct facts */
	WIRE_EVENT,	/* struct wire_event, then what it points at */
	WIRE_BACKTRACE, /* of the next event */
	WIRE_CANNOT,	/* a string */
	WIRE_END,
};

struct wire_record {
	uint32_t type;
	uint32_t size; /* of what follows */
};

struct wire_event {
	struct event event;
	struct call call;
	struct trail trail;
};

struct backtrace {
	uint64_t pc[BACKTRACE_DEPTH]; /* return addresses; the rest are 0 */
};

/*
 * Takes the address of a pointer, and the size of its object.  The probe
 * appends the object, and the host points at it; both return the copy.
 */
typedef void *carry_fn(const void *pointer, size_t size);

static inline size_t
wire_align(size_t size)
{
	return ((size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1));
}

static inline void
wire_carry_structures(struct event *ev, uint32_t depth, carry_fn *carry)
{
	struct sample *sample;
	struct audit *audit;
	struct nmi *nmi;

	if (ev->kind == EV_NMI && (nmi = carry(&ev->detail, sizeof(*nmi))))
		carry(&nmi->cpu, sizeof(*nmi->cpu));
	if (ev->kind == EV_SAMPLE &&
	    (sample = carry(&ev->detail, sizeof(*sample))) &&
	    sample->nframes > 0)
		carry(&sample->pcs,
		    MIN(sample->nframes, depth) * sizeof(*sample->pcs));
	if (ev->kind == EV_AUDIT &&
	    (audit = carry(&ev->detail, sizeof(*audit)))) {
		carry(&audit->cpu, sizeof(*audit->cpu));
		if (audit->nrows > 0)
			carry(&audit->rows, audit->nrows * sizeof(struct row));
	}
}

/* Visit everything that an event points at, as event.h describes it. */
static inline void
wire_carry(struct event *ev, uint32_t chain_depth, carry_fn *carry)
{
	switch (ev->kind) {
	case EV_ENABLE:
	case EV_IRET:
	case EV_CHECKPOINT:
		carry(&ev->detail, sizeof(struct sim_cpu));
		break;
	case EV_RECORD:
		carry(&ev->detail, sizeof(struct record));
		break;
	case EV_KEPT:
		carry(&ev->detail, 2 * sizeof(struct context));
		break;
	case EV_SLEEPY:
		carry(&ev->b, WIRE_STRING);
		carry(&ev->detail, sizeof(struct context));
		break;
	case EV_BAD_ACCESS:
	case EV_BAD_FREE:
	case EV_LEAK:
		carry(&ev->detail, sizeof(struct allocation));
		break;
	case EV_LOCK_MISUSE:
	case EV_PANIC:
	case EV_HANG:
	case EV_INJECT:
		carry(&ev->a, WIRE_STRING);
		[[fallthrough]];
	case EV_GP:
		carry(&ev->detail, WIRE_STRING);
		break;
	default:
		wire_carry_structures(ev, chain_depth, carry);
		break;
	}
}

#endif
