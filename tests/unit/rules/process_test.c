/* The rules for process-mode PMCs, which the stand-in lacks. */
#include "harness/kernel/user_pmc.h"
#include "tests/unit/rules/stage.h"

#define PID 70
#define TID 100
#define TURN UINT64_C(100000) /* cycles */
#define RELOAD (TURN / 10)

static struct kproc procs[] = { { .pid = PID }, { .pid = PID + 1 } };
static struct process parent = { &procs[0], .bit = 1 };
static struct process child = { &procs[1], .bit = 2 };
static struct user_pmc pmc;

static void
tell(enum pmc_news news, uint64_t value)
{
	stage_enter(0, OP_SYSCALL);
	emit(EV_PMC, news, value, &pmc);
}

/* A running PMC, attached to the parent. */
static void
start(uint64_t reload, bool descendants, enum sim_event event)
{
	stage_open(nullptr);
	pmc = (struct user_pmc){
		{ { .counts = event }, -1, reload, descendants },
		.id = UINT32_MAX,
	};
	tell(NEWS_ALLOCATED, 0);
	tell(NEWS_ATTACHED, parent.bit);
	tell(NEWS_STARTING, 0);
	tell(NEWS_STARTED, 0);
}

static void
switch_in(int cpu, const struct process *p, uint32_t tid)
{
	stage_enter(cpu, OP_SWITCH);
	emit(EV_SWITCH, SWITCH_IN_BEGINS, tid, p);
	emit(EV_SWITCH, SWITCH_IN_ENDS, tid, p);
}

static void
switch_out(const struct process *p, uint32_t tid)
{
	emit(EV_SWITCH, SWITCH_OUT_BEGINS, tid, p);
	emit(EV_SWITCH, SWITCH_OUT_ENDS, tid, p);
}

static void
take_turn(int cpu, const struct process *p, uint32_t tid)
{
	switch_in(cpu, p, tid);
	stage_run(TURN);
	switch_out(p, tid);
	stage_run(TURN);
}

static void
read_as(uint64_t value)
{
	tell(NEWS_READING, 0);
	tell(NEWS_READ, value);
}

static void
log_samples(uint32_t tid, int count)
{
	struct record r = { PMCLOG_TYPE_CALLCHAIN, PID, tid, pmc.id,
		.pc = ZONE_BASE(ZONE_KERNEL) };

	while (!frame_is_leaf(r.pc))
		r.pc++;
	while (count-- > 0)
		emit(EV_RECORD, r.type, 0, &r);
}

static void
enable_counter(void)
{
	sim_wrmsr(&kern.cpu->sim, CORE_CTL(0), COUNT | INT | AMD_CYCLES);
	emit(EV_ENABLE, 0, RELOAD, &kern.cpu->sim);
}

static const struct {
	bool descendants;
	uint64_t turns_read;
	const char *finding;
} readings[] = {
	{ false, 2, "" },
	{ false, 1, "count (low)" },
	{ false, 3, "count (high)" },
	{ true, 3, "" },
	{ true, 2, "count (low)" },
};

TABLE_TEST(a_count_follows_its_targets_over_the_cpus, nitems(readings))
{
	start(0, readings[_i].descendants, SIM_EV_CYCLES);
	take_turn(0, &parent, TID);
	emit(EV_PROCESS, PROCESS_FORKS, child.bit, &parent);
	take_turn(0, &child, TID + 1);
	take_turn(1, &parent, TID);
	read_as(readings[_i].turns_read * TURN);
	stage_expect(readings[_i].finding);
}

TABLE_TEST(a_detached_or_privileged_process_is_counted_no_more, 2)
{
	start(0, false, SIM_EV_CYCLES);
	take_turn(0, &parent, TID);
	if (_i == 0)
		tell(NEWS_DETACHING, parent.bit);
	else
		emit(EV_PROCESS, PROCESS_GAINED_PRIVILEGE, 0, &parent);
	take_turn(0, &parent, TID);
	read_as(TURN);
	stage_expect("");
	read_as(2 * TURN);
	stage_expect("count (high)");
}

TEST(an_exit_keeps_the_last_turns_events)
{
	start(0, false, SOFT_EVENT);
	switch_in(0, &parent, TID);
	emit(EV_SOFT, 0, 0, nullptr);
	emit(EV_PROCESS, PROCESS_EXITS, 0, &parent);
	read_as(1);
	stage_expect("");
	read_as(0);
	stage_expect("count (low)");
}

static const struct {
	int of_first, of_second;
	const char *finding;
} samplings[] = {
	{ 20, 10, "" },
	{ 20, 7, "sample-count (few)" },
	{ 22, 10, "sample-count (many)" },
	{ 15, 15, "sample-count (many)sample-count (few)" },
};

TABLE_TEST(each_thread_is_sampled_for_its_own_events, nitems(samplings))
{
	start(RELOAD, false, SIM_EV_CYCLES);
	take_turn(0, &parent, TID);
	take_turn(0, &parent, TID + 1);
	take_turn(1, &parent, TID);
	log_samples(TID, samplings[_i].of_first);
	log_samples(TID + 1, samplings[_i].of_second);
	tell(NEWS_LOG_CLOSED, 0);
	stage_expect(samplings[_i].finding);
}

TABLE_TEST(an_overflow_at_the_end_of_a_turn_owes_a_sample, 2)
{
	start(RELOAD, false, SIM_EV_CYCLES);
	switch_in(0, &parent, TID);
	enable_counter();
	stage_run(RELOAD);
	emit(EV_OVERFLOW, 0, 0, nullptr);
	log_samples(TID, _i);
	tell(NEWS_LOG_CLOSED, 0);
	stage_expect(_i == 0 ? "sample-count (overflow-lost)" : "");
}

TEST(a_sample_of_another_thread_is_a_stranger)
{
	start(RELOAD, false, SIM_EV_CYCLES);
	take_turn(0, &parent, TID);
	log_samples(TID + 1, 1);
	stage_expect("log (stranger)");
}

TABLE_TEST(the_log_has_each_exec_of_a_target, 2)
{
	const struct record exec = { PMCLOG_TYPE_PROCEXEC };

	start(RELOAD, false, SIM_EV_CYCLES);
	emit(EV_PROCESS, PROCESS_EXECS, 0, &child);
	emit(EV_PROCESS, PROCESS_EXECS, 0, &parent);
	if (_i == 1)
		emit(EV_RECORD, exec.type, 0, &exec);
	tell(NEWS_LOG_CLOSED, 0);
	stage_expect(_i == 0 ? "log (PROCEXEC)" : "");
}

TEST(bytes_that_make_no_record_are_damage)
{
	stage_open(nullptr);
	emit(EV_RECORD, 0, 3, &(struct record){});
	stage_expect("log (damaged)");
}

static const struct {
	bool is_stopped, allows_rdpmc;
	const char *finding;
} leavings[] = {
	{ true, false, "" },
	{ false, false, "switch (left-running)" },
	{ true, true, "switch (rdpmc-allowed)" },
};

TABLE_TEST(a_thread_leaves_nothing_for_the_next, nitems(leavings))
{
	start(0, false, SIM_EV_CYCLES);
	switch_in(1, &parent, TID);
	enable_counter();
	if (leavings[_i].is_stopped)
		sim_wrmsr(&kern.cpu->sim, CORE_CTL(0), 0);
	kern.cpu->sim.user_rdpmc = leavings[_i].allows_rdpmc;
	switch_out(&parent, TID);
	stage_expect(leavings[_i].finding);
}
