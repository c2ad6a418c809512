/*
 * The emulated processor.  It runs a module's own instructions and stops for
 * everything else, and keeps nothing from one emulator_run() to the next.
 */
#ifndef UNICORN_EMULATOR_H
#define UNICORN_EMULATOR_H

#include "harness/engine/unicorn/core.h"

struct stop {
	enum {
		STOP_OUTSIDE,	/* the pc has left the module */
		STOP_SITE,	/* it is at a privileged instruction */
		STOP_COUNTDOWN, /* it is at the step that expires */
		STOP_ACCESS,	/* the last instruction misused the heap */
		STOP_FAULT,	/* or could not be completed */
	} reason;
	enum fault fault;
	uintptr_t last_pc; /* within the last instruction begun */
	uintptr_t address;
	size_t size;
	bool is_write;
};

/* In the parent, so that each worker inherits the work. */
void emulator_prepare(const struct subject *s);

/* Each instruction that it runs takes one from kern.countdown. */
struct stop emulator_run(struct registers *regs);

/* For a signal handler: false, unless the emulator was running. */
bool emulator_interrupted(struct registers *regs, struct stop *stop);

#endif
