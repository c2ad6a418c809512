/* The rules `context', `memory', `firmware' and `bystander'. */
#include "tests/unit/rules/stage.h"

static const struct {
	enum op op;
	enum wait_kind how;
	struct context held;
	const char *finding;
} waits[] = {
	{ OP_START, WAIT_SLEEPS, { .sx_locks = 1 }, "" },
	{ OP_START, WAIT_BLOCKS, { .mutexes = 1, .epochs = 1 }, "" },
	{ OP_START, WAIT_MIGRATES, { .critical = 1, .spinlocks = 1 }, "" },
	{ OP_NMI, WAIT_BLOCKS, {}, "context (blocks-in-nmi)" },
	{ OP_STOP, WAIT_BLOCKS, { .spinlocks = 1 },
	    "context (blocks-in-stop)" },
	{ OP_STOP, WAIT_SLEEPS, { .epochs = 1 }, "context (sleeps-in-stop)" },
	{ OP_STOP, WAIT_SLEEPS, { .mutexes = 1 }, "context (sleeps-in-stop)" },
	{ OP_STOP, WAIT_MIGRATES, {}, "context (migrates-in-stop)" },
	{ OP_STOP, WAIT_MIGRATES, { .critical = 1, .spinlocks = 1, .pins = 1 },
	    "context (migrates-in-stop)" },
};

TABLE_TEST(what_is_held_decides_how_a_thread_may_wait, nitems(waits))
{
	stage_open(nullptr);
	stage_enter(0, waits[_i].op);
	emit(EV_SLEEPY, waits[_i].how, (uintptr_t)"service", &waits[_i].held);
	stage_expect(waits[_i].finding);
}

TABLE_TEST(a_bad_free_is_told_from_a_second_one, 2)
{
	const struct allocation block = { 0x1000, 64, .is_free = true };

	stage_open(nullptr);
	stage_enter(0, OP_STOP);
	emit(EV_BAD_FREE, block.start + _i, 0, &block);
	stage_expect(_i == 0 ? "memory (double-free-in-stop)" :
			       "memory (bad-free-in-stop)");
}

TEST(userland_may_have_any_counter_but_the_firmwares)
{
	stage_open("firmware_counters: 2");
	stage_enter(0, OP_SYSCALL);
	emit(EV_LOAD, 0, 1000, nullptr);
	stage_expect("");
	emit(EV_LOAD, 1, 1000, nullptr);
	stage_expect("firmware (overwritten)");
}

/* Another counter's handler may enable it before the start itself does. */
TEST(a_bystanders_reload_is_what_it_was_loaded_with)
{
	stage_open(nullptr);
	*kern.td->call = (struct call){ OP_SYSCALL, .reload = 5000,
		.starts_pmc = true };
	emit(EV_LOAD, 1, 5000, nullptr);
	emit(EV_ENABLE, 1, 4000, &kern.cpu->sim);
	*kern.td->call = (struct call){ OP_NMI };
	emit(EV_LOAD, 1, 5000, nullptr);
	stage_expect("");
	emit(EV_LOAD, 1, 4000, nullptr);
	stage_expect("bystander (reload)");
}
