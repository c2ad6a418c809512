/*
 * Linked into the sanitized build.  Before a call that never returns,
 * AddressSanitizer clears the red zones from there to the top of the thread's
 * stack.  A fiber's stack is no part of that, and has no red zones.
 */
void __asan_handle_no_return(void);

void
__asan_handle_no_return(void)
{
}
