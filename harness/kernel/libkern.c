/* Panics, strings, and copies to and from user space. */
#include <stdio.h>

#include "harness/kernel/kernel.h"

#define MAX_MESSAGE 240
#define MAX_KIND 64

static const uint64_t stack_guard = 0x5AFE5AFE5AFE5A00;
EXPORT(__stack_chk_guard, stack_guard);

/* The kernel's %b, %D and the like take other arguments than ours would. */
[[gnu::format(printf, 3, 0)]] static void
format_message(char *text, size_t size, const char *format, va_list ap)
{
	const char *p = format;

	while ((p = strchr(p, '%')) != nullptr) {
		p += 1 + strspn(p + 1, "-#0123456789.*jhlz");
		if (*p == '\0' || strchr("%cdiopsuxX", *p++) == nullptr) {
			g_strlcpy(text, format, size);
			return;
		}
	}
	g_vsnprintf(text, size, format, ap);
}

/* An assertion is known by the words of its format: no line and no value. */
static void
name_assertion(char kind[MAX_KIND], const char *format)
{
	size_t n = g_strlcpy(kind, "assertion", MAX_KIND);
	bool in_word = false;

	if (format[0] == '[' && strchr(format, ']') != nullptr)
		format = strchr(format, ']');
	for (const char *p = format; *p != '\0' && n < MAX_KIND - 2; p++) {
		if (*p == '%') {
			p += strspn(p + 1, "-#0123456789.*jhlz");
			p += p[1] != '\0';
			in_word = false;
			continue;
		}
		if (g_ascii_isalnum(*p) && !in_word)
			kind[n++] = '-';
		if ((in_word = g_ascii_isalnum(*p)))
			kind[n++] = g_ascii_tolower(*p);
	}
	kind[n] = '\0';
}

void
panic_report(const char *format, va_list ap)
{
	char kind[MAX_KIND], text[MAX_MESSAGE];

	name_assertion(kind, format);
	format_message(text, sizeof(text), format, ap);
	emit(EV_PANIC, (uintptr_t)kind, 0, text);
}

/* For the checks that our own services make. */
void
kernel_panic(const char *kind, const char *format, ...)
{
	char text[MAX_MESSAGE];
	va_list ap;

	va_start(ap, format);
	vsnprintf(text, sizeof(text), format, ap);
	va_end(ap);
	emit(EV_PANIC, (uintptr_t)kind, 0, text);
	run_end();
}

[[gnu::format(printf, 1, 2)]] static void
panic(const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	panic_report(format, ap);
	va_end(ap);
	run_end();
}
EXPORT(panic, panic);

/* The code goes on, as it would in a kernel without INVARIANTS. */
[[gnu::format(printf, 1, 2)]] static void
kassert_panic(const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	panic_report(format, ap);
	va_end(ap);
}
EXPORT(kassert_panic, kassert_panic);

static void
stack_smashed(void)
{
	kernel_panic("stack-overrun", "a write ran past an array on the stack");
}
EXPORT(__stack_chk_fail, stack_smashed);

[[gnu::format(printf, 3, 4)]] static int
kernel_snprintf(char *text, size_t size, const char *format, ...)
{
	va_list ap;

	if (size == 0)
		return (0);
	heap_check(text, size, true);
	va_start(ap, format);
	format_message(text, size, format, ap);
	va_end(ap);
	return ((int)strlen(text));
}
EXPORT(snprintf, kernel_snprintf);

static void *
kernel_memmove(void *to, const void *from, size_t size)
{
	step();
	heap_check(from, size, false);
	heap_check(to, size, true);
	return (memmove(to, from, size));
}
EXPORT(memcpy, kernel_memmove);
EXPORT(memmove, kernel_memmove);
EXPORT(__tsan_memcpy, kernel_memmove);
EXPORT(__tsan_memmove, kernel_memmove);

static void *
kernel_memset(void *to, int c, size_t size)
{
	step();
	heap_check(to, size, true);
	return (memset(to, c, size));
}
EXPORT(memset, kernel_memset);
EXPORT(__tsan_memset, kernel_memset);

static int
kernel_memcmp(const void *a, const void *b, size_t size)
{
	heap_check(a, size, false);
	heap_check(b, size, false);
	return (memcmp(a, b, size));
}
EXPORT(memcmp, kernel_memcmp);

static int
kernel_strcmp(const char *a, const char *b)
{
	return (strcmp(a, b));
}
EXPORT(strcmp, kernel_strcmp);

static size_t
kernel_strlen(const char *s)
{
	return (strlen(s));
}
EXPORT(strlen, kernel_strlen);

static size_t
kernel_strlcpy(char *to, const char *from, size_t size)
{
	heap_check(to, MIN(size, strlen(from) + 1), true);
	return (g_strlcpy(to, from, size));
}
EXPORT(strlcpy, kernel_strlcpy);

static int
copystr(const char *from, char *to, size_t size, size_t *copied)
{
	size_t needed = kernel_strlcpy(to, from, size) + 1;

	if (copied != nullptr)
		*copied = MIN(needed, size);
	return (needed > size ? BSD_ENAMETOOLONG : 0);
}
EXPORT(copystr, copystr);

static bool
is_user_memory(const void *p, size_t size)
{
	size_t offset = (uintptr_t)p - ZONE_BASE(ZONE_USER);

	return (offset < zone_used(ZONE_USER) &&
	    size <= zone_used(ZONE_USER) - offset);
}

static int
copyin(const void *user, void *kernel, size_t size)
{
	if (!is_user_memory(user, size))
		return (BSD_EFAULT);
	kernel_memmove(kernel, user, size);
	return (0);
}
EXPORT(copyin, copyin);

static int
copyout(const void *kernel, void *user, size_t size)
{
	if (!is_user_memory(user, size))
		return (BSD_EFAULT);
	kernel_memmove(user, kernel, size);
	return (0);
}
EXPORT(copyout, copyout);
