/* The instructions of a module that must not run on the host's processor. */
#ifndef SUBJECT_SITES_H
#define SUBJECT_SITES_H

#include "harness/subject/module.h"

enum site_kind {
	SITE_RDMSR,
	SITE_WRMSR,
	SITE_RDPMC,
	SITE_RDTSC,
	SITE_RDTSCP,
	SITE_RDPRU,
	SITE_CPUID,
	SITE_PAUSE,
	SITE_READ_CR4, /* both are served as if their operand were RAX */
	SITE_WRITE_CR4,
	SITE_UNMODELLED, /* any other privileged instruction */
	SITE_NONE,
};

enum motion {
	MOVES_AS_IS,
	MOVES_AS_JUMP,	 /* to `target' */
	MOVES_AS_BRANCH, /* to `target', on `condition' */
	STAYS,
};

struct instruction {
	uint32_t address;
	uint32_t target;
	uint8_t length;
	uint8_t site;	/* enum site_kind */
	uint8_t motion; /* enum motion */
	uint8_t condition;
	uint8_t operand; /* of a CR4 move: the register's number; else 0 */
	bool is_entry;	 /* control can arrive other than from the one before */
	bool ends_block;
	bool repeats; /* it has a REP prefix */
	bool is_trap; /* it is meant to fault, or is no instruction at all */
};

#define INSTRUCTION(code, i) (&g_array_index(code, struct instruction, i))

/* Every instruction, in order of address. */
GArray *sites_scan(const struct module *m);
struct instruction *instruction_at(const GArray *code, uintptr_t address);

#endif
