/* Check tests that register themselves, in a suite named for their file. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <check.h>

void unit_register(const char *file, const TTest *test, int rows);

/* The body of a table test runs once for each _i from 0 to rows - 1. */
#define TABLE_TEST(name, rows)                                 \
	static const TTest *name;                              \
	[[gnu::constructor]] static void register_##name(void) \
	{                                                      \
		unit_register(__FILE__, name, (int)(rows));    \
	}                                                      \
	START_TEST(name)

#define TEST(name) TABLE_TEST(name, 1)

#endif
