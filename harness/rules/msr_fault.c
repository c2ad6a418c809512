#include "harness/rules/rules.h"

static void
on_gp(const struct event *ev)
{
	const char *instruction = ev->detail;
	struct text kind;

	g_snprintf(kind.s, sizeof(kind.s), "%s-%#" PRIx64, instruction, ev->a);
	if (strcmp(instruction, "WRMSR") == 0)
		finding(&rule_msr_fault, kind_in(kind.s, ev->call->op).s, ev,
		    "WRMSR of 0x%" PRIX64 " to 0x%" PRIX64 " raises #GP in %s",
		    ev->b, ev->a, op_phrase(ev->call->op));
	else
		finding(&rule_msr_fault, kind_in(kind.s, ev->call->op).s, ev,
		    "%s of 0x%" PRIX64 " raises #GP in %s", instruction, ev->a,
		    op_phrase(ev->call->op));
}

const struct rule rule_msr_fault = {
	.name = "msr-fault",
	.summary = "an access raises #GP",
	.on[EV_GP] = on_gp,
};
