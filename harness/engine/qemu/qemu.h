/* The QEMU engine: a plan played by the probe, in a guest, and judged here. */
#ifndef QEMU_QEMU_H
#define QEMU_QEMU_H

#include <stdio.h>

#include "harness/engine/qemu/binary.h"
#include "harness/engine/qemu/wire.h"

/* hwpmc's struct syscall_module_data, which leads to its event handler. */
#define SYSCALL_DATA "pmc_syscall_mod"

/* parts.S */
extern const char guest_stub[], guest_stub_end[], guest_kernel[],
    guest_kernel_end[], guest_probe[], guest_probe_end[], guest_root[],
    guest_root_end[];
#define PART_SIZE(name) ((size_t)(name##_end - (name)))

/* What is the same for every boot. */
struct guest {
	const struct binary *kernel;
	const struct binary *probe; /* NULL if the kernel is the stand-in */
	bool has_hwpmc;		    /* compiled in */
	uint64_t kernel_size;	    /* in memory */
	const struct subject *subject;
	const char *qemu;
	const char *log_folder;
	bool keeps_logs;
	const char *gdb_socket; /* or NULL */
	FILE *events;		/* likewise */
	uint64_t timeout_ps;
};

/* A file in the guest's memory. */
struct placed {
	const struct binary *binary;
	uint64_t *addresses; /* virtual, by section; 0 if it is not loaded */
};

/* The guest's memory, which QEMU shares with us. */
struct image {
	int fd;
	char *memory;
	uint64_t size;
	uint64_t used;
	GByteArray *metadata;
	struct placed kernel, driver, probe; /* one file may be several */
	struct chunk *chunks;
	const volatile struct pulse *pulse;
};

struct machine {
	GPid pid;
	int doorbell;
	int console;	/* the serial port's output, and QEMU's own */
	bool has_reset; /* known once it has stopped */
};

/* guest.c; with no path, the stand-in. */
bool guest_open(struct guest *g, const char *kernel_path, GError **err);
const Elf64_Sym *guest_import(const struct binary *kernel, const char *name);

/* fit.c; an objection is why the guest cannot play a plan, or NULL. */
uint64_t plan_waits_ps(const struct plan *plan);
const char *guest_objection(const struct guest *g, const struct plan *plan);

/* FreeBSD's hwpmc as a subject: loadable.c and resident.c. */
struct subject *loadable_subject(
    const struct guest *g, const char *path, GError **err);
struct subject *resident_subject(const struct binary *kernel, GError **err);

/* image.c.  Addresses are the guest's virtual ones. */
void image_create(struct image *im, uint64_t size);
uint64_t image_put(struct image *im, const void *data, size_t size);
void *image_at(const struct image *im, uint64_t address);
struct placed image_add_kernel(
    struct image *im, const struct binary *b, const GString *environment);
struct placed image_add_module(
    struct image *im, const struct binary *b, const char *name);
void image_add_disk(struct image *im, const void *data, size_t size);
void image_finish(struct image *im);
uint64_t placed_address(const struct placed *p, const Elf64_Sym *sym);

/* load.c; both translations give 0 for what is not the subject's. */
void image_load(struct image *im, const struct guest *g, const struct play *p);
uint32_t image_to_subject(
    const struct image *im, const struct subject *s, uint32_t address);

/* machine.c */
void machine_start(
    struct machine *m, const struct guest *g, const struct image *im, int cpus);
uint64_t machine_cpu_ps(const struct machine *m);
GString *machine_stop(struct machine *m, bool is_exiting);

/* console.c */
char *backtrace_format(const struct image *im, const struct subject *s,
    const struct backtrace *b, GString *log);
char *console_last_words(const char *text);
void gdb_explain(const struct guest *g, const struct image *im);

/* warnings.c; false if the console does not show where the scenario began. */
bool warnings_judge(const char *console, const struct event *last);

/* judge.c */
struct judge {
	const struct play *play;
	const struct image *image;
	FILE *events;
	bool has_begun;
	bool has_ended;
	char *cannot;
	struct event last; /* the latest, with the director's call */
	struct event nmis[GUEST_MAX_CPUS]; /* the latest of each that is open */

	/* By finding.  The last is for the next event, or for `cannot'. */
	struct backtrace backtraces[MAX_FINDINGS + 1];
};

void judge_chunk(struct judge *j, struct chunk *chunk);
void judge_silence(
    struct judge *j, enum event_kind kind, const char *name, const char *text);

/* play.c: as play_run(), in a worker. */
void guest_play(const struct guest *g, const struct play *p);

#endif
