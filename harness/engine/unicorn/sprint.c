/*
 * A second core, with one hook for each block of instructions and not one for
 * each instruction.  It cannot tell where in a block something went wrong.  So
 * it then takes back all that it has done, and leaves that to be done slowly.
 */
#include "harness/engine/unicorn/sprint.h"

#include <setjmp.h>

#define FEWEST_STEPS 16 /* that are worth a start */
#define MAX_STORES 4096

/* The price of what a sprint must not run; so also of a very long block. */
#define BARRIER (UINT8_MAX + 1)

struct store {
	void *address;
	uint64_t old;
	size_t size;
};

/* A jump to itself: it ends one block, and is a block with no price. */
static const uint8_t fence[] = { 0xEB, 0xFE };

static struct core core;

static struct {
	struct range code;
	/* By offset: the price of all the code before; 0 inside an instruction.
	 */
	uint64_t *prices;
	uint8_t *known; /* each block's price, in fewer cache lines */
	uint64_t steps; /* that may still be taken */
	uintptr_t last_pc;
	uintptr_t next_pc;
	bool has_tripped;
	size_t nstores;
	struct store stores[MAX_STORES];
	sigjmp_buf start;
} run;

/* The steps that a block takes, or 0 if it is not for us. */
static unsigned
price_of(size_t offset, size_t size)
{
	uint64_t price;

	if (offset >= run.code.size || size >= run.code.size - offset)
		return (0);
	if (run.known[offset] == 0 &&
	    (price = run.prices[offset + size] - run.prices[offset]) < BARRIER)
		run.known[offset] = (uint8_t)price;
	return (run.known[offset]);
}

static void
on_block(uc_engine *engine, uint64_t pc, uint32_t size, void *unused)
{
	unsigned price = price_of(pc - run.code.start, size);

	if (price == 0 || price > run.steps) {
		run.next_pc = pc;
		core_stop(&core);
		return;
	}
	run.steps -= price;
	run.last_pc = pc + size - 1;
}

/* The block is finished, and no other begun. */
static void
trip(void)
{
	run.has_tripped = true;
	run.steps = 0;
}

static void
on_load(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
    int64_t value, void *unused)
{
	if (misuses_heap(address, size))
		trip();
}

static bool
on_store(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
    int64_t value, void *unused)
{
	struct store *s = &run.stores[run.nstores];

	if (run.nstores == MAX_STORES || misuses_heap(address, size)) {
		trip();
		return (true);
	}
	*s = (struct store){ (void *)address, .size = size };
	core_copy(&s->old, s->address, size);
	core_copy(s->address, &value, size);
	/* One that faults needs no undoing, and would fault again. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	run.nstores++;
	return (true);
}

static void
on_exception(uc_engine *engine, uint32_t vector, void *unused)
{
	trip();
	core_stop(&core);
}

static bool
is_fenced(const struct instruction *in)
{
	return (in->site != SITE_NONE && in->length >= sizeof(fence));
}

void
sprint_fence_sites(const struct subject *s)
{
	const struct instruction *in;

	for (unsigned i = 0; i < s->code->len; i++)
		if (is_fenced(in = INSTRUCTION(s->code, i)))
			memcpy((void *)(uintptr_t)in->address, fence,
			    sizeof(fence));
}

/* A repeated instruction takes a step for each turn. */
static void
set_prices(const struct subject *s)
{
	const struct instruction *in;
	uint64_t *price, sum = BARRIER;

	g_free(run.known);
	g_free(run.prices);
	run.known = g_new0(uint8_t, run.code.size);
	run.prices = g_new0(uint64_t, run.code.size);
	for (unsigned i = 0; i < s->code->len; i++) {
		in = INSTRUCTION(s->code, i);
		price = &run.prices[in->address - run.code.start];
		price[0] = sum;
		if (is_fenced(in))
			price[sizeof(fence)] = sum;
		else
			sum += in->site != SITE_NONE || in->repeats ? BARRIER :
								      1;
		price[in->length] = sum;
	}
}

struct core *
sprint_open(const struct subject *s)
{
	static const struct hook hooks[] = {
		{ UC_HOOK_BLOCK, on_block },
		{ UC_HOOK_MEM_READ, on_load },
		{ UC_HOOK_MEM_WRITE_PROT, on_store },
		{ UC_HOOK_INTR, on_exception },
		{},
	};

	run.code = s->module->code;
	set_prices(s);
	core.hooks = hooks;
	core_open(&core);
	return (&core);
}

/* Returns whether all went well. */
static bool
attempt(struct registers *regs)
{
	if (sigsetjmp(run.start, 0) != 0) {
		core_open(&core);
		return (false);
	}
	if (core_run(&core, regs) == UC_ERR_OK && !run.has_tripped &&
	    run.next_pc != 0)
		return (true);
	core_reset(&core);
	return (false);
}

uintptr_t
sprint(struct registers *regs)
{
	uint64_t steps = MAX(kern.countdown, 0);
	struct registers before;

	if (steps < FEWEST_STEPS)
		return (regs->r.pc);
	before = *regs;
	run.steps = steps;
	run.last_pc = regs->r.pc;
	run.next_pc = run.nstores = 0;
	run.has_tripped = false;
	if (attempt(regs)) {
		regs->r.pc = run.next_pc;
		kern.countdown -= (long)(steps - run.steps);
		return (run.last_pc);
	}
	for (struct store *s = run.stores + run.nstores; s-- > run.stores;)
		memcpy(s->address, &s->old, s->size);
	*regs = before;
	return (regs->r.pc);
}

void
sprint_abandon(void)
{
	if (core.is_running)
		siglongjmp(run.start, 1);
}
