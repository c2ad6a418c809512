/* A scenario's programs.  Each step is run by one of their own threads. */
#include "harness/kernel/process.h"
#include "harness/scenario/play.h"

#define FRAMES 8
#define USUAL_SLICE_PS (300 * PS_PER_US)

static RUN_STATE struct process **programs;
static RUN_STATE uint32_t count;

struct process *
program_numbered(uint32_t number)
{
	return (programs[number]);
}

static struct process *
new_program(struct process *parent)
{
	if (programs == nullptr)
		programs = zone_alloc(
		    ZONE_STATE, MAX_PROGRAMS * sizeof(void *));
	programs[count] = process_create(parent, UINT64_C(1) << count);
	return (programs[count++]);
}

static struct workload *
workload_of(const struct step *s)
{
	struct workload *w = zone_alloc(ZONE_STATE, sizeof(*w));

	*w = s->user.work;
	w->kind = WORK_USER;
	w->frames = FRAMES;
	w->slice_ps = w->slice_ps != 0 ? w->slice_ps : USUAL_SLICE_PS;
	return (w);
}

static void
add_thread(void *workload)
{
	program_add_thread(workload);
}

static void
end_thread(void *unused)
{
	program_end_thread();
}

static void
end_process(void *unused)
{
	program_exit();
}

static void
act(void *arg)
{
	const struct step *s = arg;

	if (s->choice == PROGRAM_FORK)
		program_fork(new_program(task_current()->process));
	else if (s->choice == PROGRAM_MMAP)
		program_map();
	else
		program_exec(s->choice == PROGRAM_EXEC_SETUID);
}

/* As exec and exit do first. */
static void
go_single(const struct process *p)
{
	while (p->tasks->sibling != nullptr)
		task_do(p->tasks, end_thread, nullptr);
}

static void
end(const struct process *p)
{
	go_single(p);
	task_do(p->tasks, end_process, nullptr);
}

void
program_step(const struct step *s)
{
	struct process *p = s->choice == PROGRAM_LAUNCH ?
	    new_program(nullptr) :
	    programs[s->user.program];
	uint32_t threads = MAX(s->user.threads, 1);

	switch (s->choice) {
	case PROGRAM_LAUNCH:
		program_launch(p, workload_of(s));
		threads--;
		[[fallthrough]];
	case PROGRAM_THREAD:
		while (threads-- > 0)
			task_do(p->tasks, add_thread, workload_of(s));
		break;
	case PROGRAM_THREAD_EXIT:
		while (threads-- > 0)
			task_do(p->tasks, end_thread, nullptr);
		break;
	case PROGRAM_EXIT:
		end(p);
		break;
	case PROGRAM_EXEC:
	case PROGRAM_EXEC_SETUID:
		go_single(p);
		[[fallthrough]];
	default:
		task_do(p->tasks, act, (void *)s);
		break;
	}
}

static void
yield(void *unused)
{
	task_switch_out();
	task_switch_in();
}

/* hwpmc brings a process's PMCs up to date only as its threads are switched. */
void
programs_yield(void)
{
	for (uint32_t i = 0; i < count; i++)
		for (struct task *t = programs[i]->tasks; t != nullptr;
		    t = t->sibling)
			if (t->is_switched_in)
				task_do(t, yield, nullptr);
}

void
programs_finish(void)
{
	for (uint32_t i = 0; i < count; i++)
		if (programs[i]->tasks != nullptr)
			end(programs[i]);
}
