/* Linked into the sanitized build. */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
void __wrap___asan_handle_no_return(void);

/*
 * The program keeps what it has read until it exits, so leaks are not sought.
 * A status of its own keeps a report from passing for one of the program's.
 */
const char *
__asan_default_options(void)
{
	return ("detect_leaks=0:exitcode=99");
}

const char *
__ubsan_default_options(void)
{
	return ("print_stacktrace=1:exitcode=99");
}

/*
 * Before a call that never returns, AddressSanitizer clears the red zones from
 * there to the top of the thread's stack.  A fiber's stack is no part of that,
 * and has no red zones.
 */
void
__wrap___asan_handle_no_return(void)
{
}
