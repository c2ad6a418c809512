/*
 * Unicorn, with all of our address space mapped at the same addresses.  The
 * module is not changed: one hook sees each instruction before it runs.
 *
 * Unicorn cannot be left halfway, as a fiber switch or the end of a run would
 * leave it.  So no hook calls the kernel; each only notes why to stop.
 */
#include "harness/engine/unicorn_cpu.h"

#include <dlfcn.h>
#include <unicorn/unicorn.h>

#include "harness/engine/census.h"
#include "harness/kernel/heap.h"

#define LIBRARY "libunicorn.so." G_STRINGIFY(UC_API_MAJOR)

/* The library has its own copy of part of GLib, under the same names. */
#ifdef __SANITIZE_ADDRESS__
#define OWN_SYMBOLS_FIRST 0 /* AddressSanitizer forbids it. */
#else
#define OWN_SYMBOLS_FIRST RTLD_DEEPBIND
#endif

#define LOWEST_ADDRESS ((uint64_t)1 << 16)
#define ADDRESS_BITS 47
#define PHYSICAL_BITS 52 /* all that Unicorn 2.1 tells a hook of an address */

/* The header's own macro for it shifts into an int's sign bit. */
#define TRANSLATE_BLOCK \
	UC_CTL(UC_CTL_TB_REQUEST_CACHE, 2, (unsigned)UC_CTL_IO_READ_WRITE)

#define VECTOR_DIVIDE 0
#define VECTOR_BREAKPOINT 3

#define FUNCTIONS(X)                                                \
	X(close)                                                    \
	X(context_alloc)                                            \
	X(context_free)                                             \
	X(context_restore)                                          \
	X(context_save) X(ctl) X(emu_start) X(emu_stop) X(hook_add) \
	    X(mem_map_ptr) X(mem_protect) X(open) X(reg_read_batch) \
		X(reg_write_batch) X(strerror)

#define DECLARE(name) __typeof__(uc_##name) *(name);
static struct {
	FUNCTIONS(DECLARE)
} uc;

/* In the order of struct registers. */
static int register_ids[] = { UC_X86_REG_R11, UC_X86_REG_R10, UC_X86_REG_R9,
	UC_X86_REG_R8, UC_X86_REG_RDI, UC_X86_REG_RSI, UC_X86_REG_RBX,
	UC_X86_REG_RDX, UC_X86_REG_RCX, UC_X86_REG_RFLAGS, UC_X86_REG_RAX,
	UC_X86_REG_RBP, UC_X86_REG_RIP, UC_X86_REG_R12, UC_X86_REG_R13,
	UC_X86_REG_R14, UC_X86_REG_R15, UC_X86_REG_RSP, UC_X86_REG_GS_BASE };
_Static_assert(
    nitems(register_ids) * sizeof(uint64_t) == sizeof(struct registers),
    "each register needs its id");

static struct {
	uc_engine *engine;
	uc_context *clean;
	const struct subject *subject;
	struct range code;
	bool *is_site;	       /* by offset in the code */
	struct registers regs; /* as Unicorn holds them */
	void *places[nitems(register_ids)];
	struct stop stop;
	uintptr_t touched; /* by the latest access */
	bool must_stop;
	bool is_running;
} emu;

/* Linked in, its 80,000 relocations would cost every command 7 ms. */
bool
emulator_load(GError **err)
{
	void *library = dlopen(LIBRARY, RTLD_NOW | OWN_SYMBOLS_FIRST);

	if (library == NULL)
		return (our_failure(err,
		    "the Unicorn engine needs Debian's libunicorn2: %s",
		    dlerror()));
#define FIND(name) uc.name = dlsym(library, "uc_" #name);
	FUNCTIONS(FIND)
	return (true);
}

static void
insist(uc_err error)
{
	if (error != UC_ERR_OK)
		run_cannot("Unicorn failed: %s", uc.strerror(error));
}

static void
on_instruction(uc_engine *engine, uint64_t pc, uint32_t size, void *unused)
{
	size_t offset = pc - emu.code.start;

	if (offset >= emu.code.size || emu.is_site[offset] ||
	    kern.countdown <= 0 || emu.must_stop) {
		uc.emu_stop(engine);
		return;
	}
	kern.countdown--;
	emu.stop.last_pc = pc;
	census_instruction(pc);
}

static bool
is_forbidden(uintptr_t byte)
{
	return (heap_is_suspect(byte) &&
	    (*shadow_of(byte) == FORBIDDEN ||
		byte % GRANULE >= *shadow_of(byte)));
}

/* Stopping from here would make Unicorn repeat part of the instruction. */
static inline void
note_access(uintptr_t address, size_t size, bool is_write)
{
	emu.touched = address;
	if ((!is_forbidden(address) && !is_forbidden(address + size - 1)) ||
	    emu.must_stop)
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

/*
 * Unicorn searches for translated code at each store, which takes longer than
 * all else that it does.  So we call the memory read-only, and store for it.
 */
static bool
on_store(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
    int64_t value, void *unused)
{
	note_access(address, size, true);
	if (size == sizeof(value))
		memcpy((void *)address, &value, sizeof(value));
	else
		memcpy((void *)address, &value, size);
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
	uc.emu_stop(engine);
}

/* Only one that the scan has missed, by lying inside another instruction. */
static void
on_system_call(uc_engine *engine, void *unused)
{
	note_fault(FAULT_UNMODELLED, 0);
}

static void
add_hook(int type, void *callback)
{
	uc_hook handle;

	/*
	 * A range that ends before it begins stands for every address.  Only
	 * UC_HOOK_INSN reads the last argument.
	 */
	insist(uc.hook_add(emu.engine, &handle, type, callback, NULL,
	    (uint64_t)1, (uint64_t)0, UC_X86_INS_SYSCALL));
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

static void
map_everything(void)
{
	size_t size = ((size_t)1 << ADDRESS_BITS) - LOWEST_ADDRESS;

	insist(uc.mem_map_ptr(emu.engine, LOWEST_ADDRESS, size, UC_PROT_ALL,
	    (void *)LOWEST_ADDRESS));
	insist(uc.mem_protect(
	    emu.engine, LOWEST_ADDRESS, size, UC_PROT_READ | UC_PROT_EXEC));
}

static void
fetch_registers(void)
{
	uc.reg_read_batch(
	    emu.engine, register_ids, emu.places, nitems(register_ids));
}

static void
open_for(const struct subject *s)
{
	if (emu.engine != NULL) {
		uc.context_free(emu.clean);
		uc.close(emu.engine);
	}
	emu.is_running = false;
	emu.subject = s;
	emu.code = s->module->code;
	for (size_t i = 0; i < nitems(emu.places); i++)
		emu.places[i] = (uint64_t *)&emu.regs + i;
	find_sites(s);
	insist(uc.open(UC_ARCH_X86, UC_MODE_64, &emu.engine));
	/* The default model lacks POPCNT and BMI, which a build may use. */
	insist(uc.ctl(
	    emu.engine, UC_CTL_WRITE(UC_CTL_CPU_MODEL, 1), UC_CPU_X86_EPYC));
	insist(uc.ctl(emu.engine, UC_CTL_WRITE(UC_CTL_UC_USE_EXITS, 1), 1));
	map_everything();
	add_hook(UC_HOOK_CODE, on_instruction);
	add_hook(UC_HOOK_MEM_READ, on_load);
	add_hook(UC_HOOK_MEM_WRITE_PROT, on_store);
	add_hook(UC_HOOK_MEM_UNMAPPED, on_unmapped);
	add_hook(UC_HOOK_INSN, on_system_call);
	add_hook(UC_HOOK_INTR, on_exception);
	insist(uc.context_alloc(emu.engine, &emu.clean));
	insist(uc.context_save(emu.engine, emu.clean));
	fetch_registers();
}

/* All the code is translated here, or each worker would do so again. */
void
emulator_prepare(const struct subject *s)
{
	const struct instruction *in;
	bool begins_block = true;
	uc_tb block;

	open_for(s);
	for (unsigned i = 0; i < s->code->len; i++) {
		in = INSTRUCTION(s->code, i);
		if (begins_block || in->is_entry)
			uc.ctl(emu.engine, TRANSLATE_BLOCK,
			    (uint64_t)in->address, &block);
		begins_block = in->ends_block;
	}
}

/* Most are as they were fetched, and each costs a search through a switch. */
static void
put_registers(const struct registers *regs)
{
	const uint64_t *wanted = (const uint64_t *)regs;
	const uint64_t *held = (const uint64_t *)&emu.regs;
	void *values[nitems(register_ids)];
	int ids[nitems(register_ids)], n = 0;

	for (size_t i = 0; i < nitems(register_ids); i++) {
		if (wanted[i] != held[i] && register_ids[i] != UC_X86_REG_RIP) {
			ids[n] = register_ids[i];
			values[n++] = (void *)&wanted[i];
		}
	}
	if (n > 0)
		uc.reg_write_batch(emu.engine, ids, values, n);
}

static void
reset(void)
{
	insist(uc.context_restore(emu.engine, emu.clean));
	fetch_registers();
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
	uc_err error;

	/* Only a signal leaves it running, and then it is of no more use. */
	if (emu.subject != kern.subject || emu.is_running)
		open_for(kern.subject);
	put_registers(regs);
	emu.stop = (struct stop){ .last_pc = regs->r.pc };
	emu.must_stop = false;
	emu.is_running = true;
	error = uc.emu_start(emu.engine, regs->r.pc, 0, 0, 0);
	emu.is_running = false;
	fetch_registers();
	*regs = emu.regs;
	if (error == UC_ERR_INSN_INVALID)
		note_fault(FAULT_INSTRUCTION, 0);
	if (emu.stop.reason == STOP_FAULT) /* Or the next is a double fault. */
		reset();
	else
		insist(error);
	if (!emu.must_stop)
		explain_stop(regs->r.pc);
	return (emu.stop);
}

bool
emulator_interrupted(struct registers *regs, struct stop *stop)
{
	if (!emu.is_running)
		return (false);
	fetch_registers();
	*regs = emu.regs;
	*stop = emu.stop;
	stop->address = emu.touched;
	return (true);
}
