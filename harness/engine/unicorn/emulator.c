/*
 * What emulating means is settled here, by a hook that sees each instruction
 * before it runs.  sprint.c only gets to the same state sooner.
 *
 * Unicorn cannot be left halfway, as a fiber switch or the end of a run would
 * leave it.  So no hook calls the kernel; each only notes why to stop.
 */
#include "harness/engine/unicorn/emulator.h"

#include "harness/engine/census.h"
#include "harness/engine/unicorn/sprint.h"

#define PHYSICAL_BITS 52 /* all that Unicorn 2.1 tells a hook of an address */

#define VECTOR_DIVIDE 0
#define VECTOR_BREAKPOINT 3

static struct core core;

static struct {
	const struct subject *subject;
	struct range code;
	bool *is_site; /* by offset in the code */
	struct stop stop;
	uintptr_t touched; /* by the latest access */
	bool must_stop;
} emu;

static bool
stops_at(uintptr_t pc)
{
	return (!range_has(emu.code, pc) || emu.is_site[pc - emu.code.start] ||
	    kern.countdown <= 0 || emu.must_stop);
}

static void
on_instruction(uc_engine *engine, uint64_t pc, uint32_t size, void *unused)
{
	if (stops_at(pc)) {
		core_stop(&core);
		return;
	}
	kern.countdown--;
	emu.stop.last_pc = pc;
	census_instruction(pc);
}

/* Stopping from here would make Unicorn repeat part of the instruction. */
static void
note_access(uintptr_t address, size_t size, bool is_write)
{
	emu.touched = address;
	if (!misuses_heap(address, size) || emu.must_stop)
		return;
	emu.stop = (struct stop){ STOP_ACCESS, .last_pc = emu.stop.last_pc,
		.address = address, .size = size, .is_write = is_write };
	emu.must_stop = true;
}

static void
on_load(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
    int64_t value, void *unused)
{
	note_access(address, size, false);
}

static bool
on_store(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
    int64_t value, void *unused)
{
	note_access(address, size, true);
	core_copy((void *)address, &value, size);
	return (true);
}

static void
note_fault(enum fault fault, uintptr_t address)
{
	if (emu.stop.reason != STOP_FAULT)
		emu.stop = (struct stop){ STOP_FAULT, fault, emu.stop.last_pc,
			address };
	emu.must_stop = true;
}

static int64_t
sign_extend(uint64_t value, int bits)
{
	return ((int64_t)(value << (64 - bits)) >> (64 - bits));
}

static bool
on_unmapped(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
    int64_t value, void *unused)
{
	if (address >> PHYSICAL_BITS == 0)
		address = sign_extend(address, PHYSICAL_BITS);
	note_fault(sign_extend(address, ADDRESS_BITS + 1) == (int64_t)address ?
		FAULT_PAGE :
		FAULT_PROTECTION,
	    address);
	return (false);
}

static void
on_exception(uc_engine *engine, uint32_t vector, void *unused)
{
	if (vector == VECTOR_DIVIDE)
		note_fault(FAULT_DIVIDE, 0);
	else
		note_fault(vector == VECTOR_BREAKPOINT ? FAULT_INSTRUCTION :
							 FAULT_PROTECTION,
		    0);
	core_stop(&core);
}

/* Only one that the scan has missed, by lying inside another instruction. */
static void
on_system_call(uc_engine *engine, void *unused)
{
	note_fault(FAULT_UNMODELLED, 0);
}

static void
find_sites(const struct subject *s)
{
	const struct instruction *in;

	g_free(emu.is_site);
	emu.is_site = g_new0(bool, emu.code.size);
	for (unsigned i = 0; i < s->code->len; i++)
		if ((in = INSTRUCTION(s->code, i))->site != SITE_NONE)
			emu.is_site[in->address - emu.code.start] = true;
}

void
emulator_prepare(const struct subject *s)
{
	static const struct hook hooks[] = {
		{ UC_HOOK_CODE, on_instruction },
		{ UC_HOOK_MEM_READ, on_load },
		{ UC_HOOK_MEM_WRITE_PROT, on_store },
		{ UC_HOOK_MEM_UNMAPPED, on_unmapped },
		{ UC_HOOK_INSN, on_system_call },
		{ UC_HOOK_INTR, on_exception },
		{},
	};

	emu.subject = s;
	emu.code = s->module->code;
	find_sites(s);
	core.hooks = hooks;
	core_open(&core);
	core_translate(&core, s);
	core_translate(sprint_open(s), s);
}

static void
run_slowly(struct registers *regs)
{
	uc_err error = core_run(&core, regs);

	if (error == UC_ERR_INSN_INVALID)
		note_fault(FAULT_INSTRUCTION, 0);
	if (emu.stop.reason == STOP_FAULT)
		core_reset(&core);
	else
		core_insist(error);
}

static void
explain_stop(uintptr_t pc)
{
	if (!range_has(emu.code, pc))
		emu.stop.reason = STOP_OUTSIDE;
	else if (emu.is_site[pc - emu.code.start])
		emu.stop.reason = STOP_SITE;
	else
		emu.stop.reason = STOP_COUNTDOWN;
}

struct stop
emulator_run(struct registers *regs)
{
	if (emu.subject != kern.subject)
		emulator_prepare(kern.subject);
	/* Coverage needs to see each instruction. */
	emu.stop = (struct stop){
		.last_pc = census.places == nullptr ? sprint(regs) : regs->r.pc
	};
	emu.must_stop = false;
	if (!stops_at(regs->r.pc))
		run_slowly(regs);
	if (!emu.must_stop)
		explain_stop(regs->r.pc);
	return (emu.stop);
}

bool
emulator_interrupted(struct registers *regs, struct stop *stop)
{
	sprint_abandon();
	if (!core.is_running)
		return (false);
	*regs = *core_fetch(&core);
	*stop = emu.stop;
	stop->address = emu.touched;
	return (true);
}
