#include "harness/engine/unicorn/core.h"

#include <dlfcn.h>

#define LIBRARY "libunicorn.so." G_STRINGIFY(UC_API_MAJOR)

/* The library has its own copy of part of GLib, under the same names. */
#ifdef __SANITIZE_ADDRESS__
#define OWN_SYMBOLS_FIRST 0 /* AddressSanitizer forbids it. */
#else
#define OWN_SYMBOLS_FIRST RTLD_DEEPBIND
#endif

#define LOWEST_ADDRESS ((uint64_t)1 << 16)

/* The header's own macro for it shifts into an int's sign bit. */
#define TRANSLATE_BLOCK \
	UC_CTL(UC_CTL_TB_REQUEST_CACHE, 2, (unsigned)UC_CTL_IO_READ_WRITE)

#define FUNCTIONS(X)       \
	X(close)           \
	X(context_alloc)   \
	X(context_free)    \
	X(context_restore) \
	X(context_save)    \
	X(ctl)             \
	X(emu_start)       \
	X(emu_stop)        \
	X(hook_add)        \
	X(mem_map_ptr)     \
	X(mem_protect) X(open) X(reg_read_batch) X(reg_write_batch) X(strerror)

#define DECLARE(name) typeof(uc_##name) *(name);
static struct {
	FUNCTIONS(DECLARE)
} uc;

/* In the order of struct registers. */
static int register_ids[] = { UC_X86_REG_R11, UC_X86_REG_R10, UC_X86_REG_R9,
	UC_X86_REG_R8, UC_X86_REG_RDI, UC_X86_REG_RSI, UC_X86_REG_RBX,
	UC_X86_REG_RDX, UC_X86_REG_RCX, UC_X86_REG_RFLAGS, UC_X86_REG_RAX,
	UC_X86_REG_RBP, UC_X86_REG_RIP, UC_X86_REG_R12, UC_X86_REG_R13,
	UC_X86_REG_R14, UC_X86_REG_R15, UC_X86_REG_RSP, UC_X86_REG_GS_BASE };
static_assert(nitems(register_ids) == NREGISTERS, "each register needs its id");

/* Linked in, its 80,000 relocations would cost every command 7 ms. */
bool
core_load_library(GError **err)
{
	void *library = dlopen(LIBRARY, RTLD_NOW | OWN_SYMBOLS_FIRST);

	if (library == nullptr)
		return (our_failure(err,
		    "the Unicorn engine needs Debian's libunicorn2: %s",
		    dlerror()));
#define FIND(name) uc.name = dlsym(library, "uc_" #name);
	FUNCTIONS(FIND)
	return (true);
}

void
core_insist(uc_err error)
{
	if (error != UC_ERR_OK)
		run_cannot("Unicorn failed: %s", uc.strerror(error));
}

static void
map_everything(struct core *c)
{
	size_t size = ((size_t)1 << ADDRESS_BITS) - LOWEST_ADDRESS;

	core_insist(uc.mem_map_ptr(c->engine, LOWEST_ADDRESS, size, UC_PROT_ALL,
	    (void *)LOWEST_ADDRESS));
	core_insist(uc.mem_protect(
	    c->engine, LOWEST_ADDRESS, size, UC_PROT_READ | UC_PROT_EXEC));
}

/*
 * A range that ends before it begins stands for every address.  Only
 * UC_HOOK_INSN reads the last argument.
 */
static void
add_hooks(struct core *c)
{
	uc_hook handle;

	for (const struct hook *h = c->hooks; h->type != 0; h++)
		core_insist(
		    uc.hook_add(c->engine, &handle, h->type, h->callback,
			nullptr, (uint64_t)1, (uint64_t)0, UC_X86_INS_SYSCALL));
}

void
core_open(struct core *c)
{
	if (c->engine != nullptr) {
		uc.context_free(c->clean);
		uc.close(c->engine);
	}
	c->is_running = false;
	for (size_t i = 0; i < NREGISTERS; i++)
		c->places[i] = (uint64_t *)&c->held + i;
	core_insist(uc.open(UC_ARCH_X86, UC_MODE_64, &c->engine));
	/* The default model lacks POPCNT and BMI, which a build may use. */
	core_insist(uc.ctl(
	    c->engine, UC_CTL_WRITE(UC_CTL_CPU_MODEL, 1), UC_CPU_X86_EPYC));
	core_insist(uc.ctl(c->engine, UC_CTL_WRITE(UC_CTL_UC_USE_EXITS, 1), 1));
	map_everything(c);
	add_hooks(c);
	core_insist(uc.context_alloc(c->engine, &c->clean));
	core_insist(uc.context_save(c->engine, c->clean));
	core_fetch(c);
}

/* Done before the workers start, or each would do it again. */
void
core_translate(struct core *c, const struct subject *s)
{
	const struct instruction *in;
	uc_tb block;

	for (unsigned i = 0; i < s->code->len; i++)
		if ((in = INSTRUCTION(s->code, i))->is_entry || i == 0 ||
		    in[-1].ends_block)
			uc.ctl(c->engine, TRANSLATE_BLOCK,
			    (uint64_t)in->address, &block);
}

const struct registers *
core_fetch(struct core *c)
{
	uc.reg_read_batch(c->engine, register_ids, c->places, NREGISTERS);
	return (&c->held);
}

/* Most are as they were fetched, and each costs a search through a switch. */
static void
put_registers(struct core *c, const struct registers *regs)
{
	const uint64_t *wanted = (const uint64_t *)regs;
	const uint64_t *held = (const uint64_t *)&c->held;
	void *values[NREGISTERS];
	int ids[NREGISTERS], n = 0;

	for (size_t i = 0; i < NREGISTERS; i++) {
		if (wanted[i] != held[i] && register_ids[i] != UC_X86_REG_RIP) {
			ids[n] = register_ids[i];
			values[n++] = (void *)&wanted[i];
		}
	}
	if (n > 0)
		uc.reg_write_batch(c->engine, ids, values, n);
}

uc_err
core_run(struct core *c, struct registers *regs)
{
	uc_err error;

	if (c->is_running)
		core_open(c);
	put_registers(c, regs);
	c->is_running = true;
	error = uc.emu_start(c->engine, regs->r.pc, 0, 0, 0);
	c->is_running = false;
	*regs = *core_fetch(c);
	return (error);
}

void
core_stop(struct core *c)
{
	uc.emu_stop(c->engine);
}

/* Without it, the next exception would be a double fault. */
void
core_reset(struct core *c)
{
	core_insist(uc.context_restore(c->engine, c->clean));
	core_fetch(c);
}
