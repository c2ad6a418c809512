/*
 * The log file, and the kernel process that hwpmc starts to write it.  Nothing
 * is kept: each record becomes an event.  A write takes no time and never
 * fails.
 */
#include "harness/kernel/process.h"

#define HELPER_FRAMES 4
#define RECORD_MAGIC 0xEE

/* What follows the header of a PMCLOG_TYPE_CALLCHAIN; see pmclog(3). */
struct callchain {
	uint32_t pid, tid, pmc_id;
	uint16_t flags, cpu;
	uintptr_t pc;
};

struct helper {
	uintptr_t function;
	uintptr_t arg;
};

static const char cap_write_rights;
EXPORT(cap_write_rights, cap_write_rights);

static void
log_sample(const struct record *r)
{
	if (r->cpu < (uint32_t)kern.ncpus)
		emit_on(&kern.cpus[r->cpu].sim, EV_LOGGED, 0, r->pmc_id, 0,
		    nullptr);
	emit(EV_RECORD, r->type, 0, r);
}

/* The stand-in has no file, and hands over each sample as it is. */
static void
standin_log_sample(
    uint32_t id, uint32_t pid, uint32_t tid, uint64_t tsc, uintptr_t pc)
{
	log_sample(&(struct record){
	    PMCLOG_TYPE_CALLCHAIN, pid, tid, id, kern.cpu->id, tsc, pc });
}
EXPORT(standin_log_sample, standin_log_sample);

/* Returns the record's length, or 0 if these bytes begin none. */
static size_t
read_record(const char *at, size_t size)
{
	size_t header_size = kern.abi->pmclog_header.size, length;
	struct record r = {};
	struct callchain c;
	uint32_t word;

	if (at == nullptr || size < header_size)
		return (0);
	memcpy(&word, at, sizeof(word));
	r.type = word >> 16 & 0xFF;
	length = word & 0xFFFF;
	if (word >> 24 != RECORD_MAGIC || r.type == 0 || length > size ||
	    length <
		header_size + (r.type == PMCLOG_TYPE_CALLCHAIN ? sizeof(c) : 0))
		return (0);
	if (r.type != PMCLOG_TYPE_CALLCHAIN) {
		emit(EV_RECORD, r.type, 0, &r);
		return (length);
	}
	memcpy(&r.tsc, abi_at(at, kern.abi->pl_tsc), sizeof(r.tsc));
	memcpy(&c, at + header_size, sizeof(c));
	log_sample(&(struct record){
	    r.type, c.pid, c.tid, c.pmc_id, c.cpu, r.tsc, c.pc });
	return (length);
}

static int
log_write(void *file, void *uio)
{
	const struct abi *abi = kern.abi;
	const char *at = (const char *)abi_get(
	    (void *)abi_get(uio, abi->uio_iov), abi->iov_base);
	size_t length = 1, size = abi_get(uio, abi->uio_resid);

	context_may_wait(WAIT_SLEEPS, "fo_write");
	heap_check(file, 1, false);
	heap_check(at, size, false);
	for (; size > 0 && length > 0; at += length, size -= length)
		length = read_record(at, size);
	if (size > 0)
		emit(EV_RECORD, 0, size, &(struct record){});
	abi_set(uio, abi->uio_resid, 0);
	return (0);
}
EXPORT(fo_write, log_write);

/* The file is on the heap, so that a reference that is kept is a leak. */
static int
fget_write(void *td, int fd, const void *rights, void **file)
{
	const struct abi *abi = kern.abi;
	void *ops = zone_alloc(ZONE_STATE, abi->fileops.size);

	abi_set(ops, abi->fo_write, (uintptr_t)log_write);
	*file = heap_alloc(abi->file.size, M_ZERO);
	abi_set(*file, abi->f_ops, (uintptr_t)ops);
	abi_set(*file, abi->f_count, 1);
	return (0);
}
EXPORT(fget_write, fget_write);

static int
fdrop(void *file)
{
	heap_free(file);
	return (0);
}
EXPORT(_fdrop, fdrop);

static void
nanotime(int64_t timespec[2])
{
	timespec[0] = (int64_t)(kern.now_ps / PS_PER_S);
	timespec[1] = (int64_t)(kern.now_ps % PS_PER_S / PS_PER_NS);
}
EXPORT(nanotime, nanotime);

static void
helper_main(void *arg)
{
	static struct call call = { OP_LOG };
	const struct helper *h = arg;

	kernel_upcall(&call, h->function, h->arg, 0, 0);
}

static int
kproc_create(uintptr_t function, uintptr_t arg, void **image)
{
	struct helper *h = zone_alloc(ZONE_STATE, sizeof(*h));
	struct kproc *p = proc_create(true);

	context_may_wait(WAIT_SLEEPS, "kproc_create");
	*h = (struct helper){ function, arg };
	if (image != nullptr)
		*image = p->image;
	thread_start(thread_create(p, kern.cpu, HELPER_FRAMES, helper_main, h));
	return (0);
}
EXPORT(kproc_create, kproc_create);
EXPORT(kproc_exit, thread_exit);
