#include <stdlib.h>
#include <string.h>

#include "tests/unit/unit.h"

static SRunner *runner;

void
unit_register(const char *file, const TTest *test, int rows)
{
	static const char *current;
	static TCase *tests;
	Suite *suite;

	if (runner == nullptr)
		runner = srunner_create(nullptr);
	if (current == nullptr || strcmp(current, file) != 0) {
		current = file;
		suite = suite_create(file);
		tests = tcase_create(file);
		tcase_set_timeout(tests, 60);
		suite_add_tcase(suite, tests);
		srunner_add_suite(runner, suite);
	}
	tcase_add_loop_test(tests, test, 0, rows);
}

int
main(void)
{
	int failed;

	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return (failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
