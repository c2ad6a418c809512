/* The two ways into the model: a privileged instruction, and an NMI. */
#include "harness/engine/qemu/guest/probe/probe.h"

#define INTERRUPT_GATE 0x8E
#define STUB_SIZE 16

struct gate_descriptor {
	uint16_t low, selector;
	uint8_t stack, type;
	uint16_t middle;
	uint32_t high, reserved;
};

void site_stubs(void); /* stubs.S */

static void *interrupted_frame;

void
gate_set(int vector, void (*handler)(void), int stack)
{
	struct {
		uint16_t limit;
		struct gate_descriptor *base;
	} __attribute__((packed)) idt;
	uintptr_t pc = (uintptr_t)handler;
	uint16_t cs;

	__asm__("sidt %0; mov %%cs, %1" : "=m"(idt), "=r"(cs));
	idt.base[vector] = (struct gate_descriptor){ (uint16_t)pc, cs,
		(uint8_t)stack, INTERRUPT_GATE, (uint16_t)(pc >> 16),
		(uint32_t)(pc >> 32) };
}

void
gates_init(void)
{
	static_assert(SITE_PAUSE + 1 == SITE_GATES, "a gate for each kind");
	kern.has_real_nmis = true;
	for (int kind = 0; kind < SITE_GATES; kind++)
		gate_set(SITE_VECTOR + kind,
		    (void (*)(void))(
			(uintptr_t)site_stubs + (uintptr_t)kind * STUB_SIZE),
		    0);
}

/* The stub has put the instruction's kind in the place of the flags. */
void
gate_serve(struct site_registers *r)
{
	bool was_inside = probe_enter();

	/* An NMI that the model has raised comes before the instruction. */
	while (kern.cpu->sim.nmi_pending != 0 && !kern.cpu->sim.nmi_blocked) {
		probe_release();
		give_way();
		probe_acquire();
	}
	machine_site(r->flags, r);
	probe_leave(was_inside);
}

/* The call chain is a real one, so no number of frames is promised. */
void *
frames_interrupt(struct kthread *td, struct interrupted *found)
{
	const void *thread = this_thread();
	const void *proc = (void *)abi_get(thread, ABI->td_proc);

	*found = (struct interrupted){
		.pid = (uint32_t)abi_get(proc, ABI->p_pid),
		.tid = (uint32_t)abi_get(thread, ABI->td_tid),
		.in_user_mode = (abi_get(interrupted_frame, ABI->tf_cs) & 3) !=
		    0,
		.is_user_thread = (abi_get(proc, ABI->p_flag) & P_KPROC) == 0,
		.pc = abi_get(interrupted_frame, ABI->tf_rip),
	};
	return (interrupted_frame);
}

/* Every NMI is an alarm's.  The driver sees those that the model has raised. */
void
probe_nmi(void *trapframe, bool may_nest)
{
	unsigned causes;
	bool was_inside;

	if (!may_nest && probe_is_inside()) {
		alarm_snooze();
		return;
	}
	was_inside = probe_enter();
	alarm_rang();
	if (kern.now_ps >= kern.deadline_ps) {
		kern.td->call = latest_call;
		emit(EV_HANG, (uintptr_t)"stuck", 0, "never returns");
		run_end();
	}
	if ((causes = sim_nmi_take(&kern.cpu->sim)) != 0) {
		interrupted_frame = trapframe;
		clock_update();
		cpu_nmi(kern.cpu, causes);
	}
	probe_leave(was_inside);
}
