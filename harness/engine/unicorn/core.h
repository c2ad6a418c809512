/* One instance of Unicorn, which sees our memory at our own addresses. */
#ifndef UNICORN_CORE_H
#define UNICORN_CORE_H

#include <unicorn/unicorn.h>

#include "harness/engine/internal.h"

#define ADDRESS_BITS 47

struct registers {
	struct site_registers r;
	uint64_t r12, r13, r14, r15, rsp, gs_base;
};

#define NREGISTERS (sizeof(struct registers) / sizeof(uint64_t))

struct hook {
	int type;
	void *callback;
};

struct core {
	/*
	 * Ended by a zero.  Unicorn searches for translated code at each store,
	 * which takes longer than all else that it does.  So it is told that
	 * memory is read-only, and UC_HOOK_MEM_WRITE_PROT must do the storing.
	 */
	const struct hook *hooks;

	uc_engine *engine;
	uc_context *clean;
	struct registers held; /* as Unicorn has them */
	void *places[NREGISTERS];
	bool is_running;
};

bool core_load_library(GError **err);

/* Again, too: for another module, or after a signal has cut a run short. */
void core_open(struct core *c);
void core_translate(struct core *c, const struct subject *s);

/* Until a hook stops it, or it fails; then it needs core_reset(). */
uc_err core_run(struct core *c, struct registers *regs);
void core_stop(struct core *c);
void core_reset(struct core *c);
const struct registers *core_fetch(struct core *c);
void core_insist(uc_err error);

/* The usual sizes need no call. */
static inline void
core_copy(void *to, const void *from, size_t size)
{
	if (size == sizeof(uint64_t))
		memcpy(to, from, sizeof(uint64_t));
	else if (size == sizeof(uint32_t))
		memcpy(to, from, sizeof(uint32_t));
	else
		memcpy(to, from, size);
}

#endif
