/* A consumer of the in-kernel sampler, as another kernel module would be. */
#include "harness/rules/ledger.h"
#include "harness/scenario/play.h"

static RUN_STATE uint32_t starts;

static inline void
deliver(unsigned callback, const void *info, uintptr_t arg)
{
	const struct abi *abi = kern.abi;
	const volatile uintptr_t *pcs;
	struct sample s;

	step();
	heap_check(info, abi->pmc_sample_info.size, false);
	s = (struct sample){
		.pid = (uint32_t)abi_get(info, abi->hs_pid),
		.tid = (uint32_t)abi_get(info, abi->hs_tid),
		.cpu = (uint32_t)abi_get(info, abi->hs_cpu),
		.nframes = (uint32_t)abi_get(info, abi->hs_nframes),
		.flags = (uint32_t)abi_get(info, abi->hs_flags),
		.pmc_id = (uint32_t)abi_get(info, abi->hs_pmc_id),
		.freq_mhz = (uint32_t)abi_get(info, abi->hs_freq_mhz),
		.reserved = (uint32_t)abi_get(info, abi->hs_reserved),
		.tsc = abi_get(info, abi->hs_tsc),
		.pcs = (const uintptr_t *)abi_get(info, abi->hs_pc),
		.arg = arg,
		.callback = callback,
	};
	/* If the frames cannot be read, let that be the subject's fault. */
	if (s.nframes > 0) {
		pcs = s.pcs;
		heap_check(pcs, sizeof(*pcs), false);
		(void)pcs[0];
		(void)pcs[MIN(s.nframes, kern.config.callchaindepth) - 1];
	}
	emit(EV_SAMPLE, s.freq_mhz, s.flags, &s);
}

static void
even_callback(const void *info, uintptr_t arg)
{
	deliver(0, info, arg);
}

static void
odd_callback(const void *info, uintptr_t arg)
{
	deliver(1, info, arg);
}

/* Each start has its own argument, and another callback than the last. */
void
consumer_start(const struct step *s)
{
	uintptr_t callback;
	struct call *call;

	if (kern.subject->sample_start == 0)
		return;
	call = call_new((struct call){ OP_START, s->expect, ++starts, s->value,
	    kern.subject->sample_start });
	callback = (uintptr_t)(starts % 2 == 0 ? even_callback : odd_callback);
	if (s->fail != FAIL_NOTHING)
		fail_arm(call, s->fail, s->cpu);
	kernel_call(call, s->event, s->value, s->has_no_callback ? 0 : callback,
	    COOKIE(call->number));
	if (s->fail != FAIL_NOTHING)
		fail_arm(nullptr, FAIL_NOTHING, 0);
}

void
consumer_stop(void)
{
	if (kern.subject->sample_stop != 0)
		kernel_call(call_new((struct call){ OP_STOP, EXPECT_ANYTHING,
				.function = kern.subject->sample_stop }),
		    0, 0, 0, 0);
}
