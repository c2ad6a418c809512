/*
 * The rules with no driver before them.  A test plays the driver's part, for
 * the faults that no patch to the stand-in can have.
 */
#ifndef TESTS_RULES_STAGE_H
#define TESTS_RULES_STAGE_H

#include "harness/kernel/process.h"
#include "harness/rules/rules.h"
#include "tests/unit/sim/rig.h"

/* Two Zen 2 CPUs.  The settings, or NULL, are those of `machine:'. */
void stage_open(const char *settings);

/* Later events come from this CPU, and from a call of this kind. */
void stage_enter(int cpu, enum op op);

/* Let both CPUs run for so many cycles. */
void stage_run(uint64_t cycles);

/* The findings so far are just this one, as "rule (kind)", or "" for none. */
void stage_expect(const char *finding);

#endif
