/* As much of the C library and GLib as the shared sources use. */
#include <stdio.h>

#include "harness/engine/qemu/guest/probe/probe.h"

void *
memcpy(void *to, const void *from, size_t size)
{
	size_t words = size / sizeof(uint64_t);
	void *at = to;

	__asm__ volatile("rep movsq; mov %3, %2; rep movsb"
	    : "+D"(at), "+S"(from), "+&c"(words)
	    : "r"(size % sizeof(uint64_t))
	    : "memory");
	return (to);
}

void *
memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return (memcpy(to, from, size));
	while (size-- > 0)
		((char *)to)[size] = ((const char *)from)[size];
	return (to);
}

void *
memset(void *to, int c, size_t size)
{
	size_t words = size / sizeof(uint64_t);
	void *at = to;

	__asm__ volatile("rep stosq; mov %3, %1; rep stosb"
	    : "+D"(at), "+&c"(words)
	    : "a"((uint8_t)c * UINT64_C(0x0101010101010101)),
	    "r"(size % sizeof(uint64_t))
	    : "memory");
	return (to);
}

int
memcmp(const void *a, const void *b, size_t size)
{
	const uint8_t *x = a, *y = b;

	for (; size > 0; size--, x++, y++)
		if (*x != *y)
			return (*x - *y);
	return (0);
}

size_t
strlen(const char *s)
{
	size_t n = 0;

	while (s[n] != '\0')
		n++;
	return (n);
}

int
strncmp(const char *a, const char *b, size_t size)
{
	for (; size > 0; size--, a++, b++)
		if (*a != *b || *a == '\0')
			return ((uint8_t)*a - (uint8_t)*b);
	return (0);
}

int
strcmp(const char *a, const char *b)
{
	return (strncmp(a, b, PTRDIFF_MAX));
}

char *
strchr(const char *s, int c)
{
	for (; *s != (char)c; s++)
		if (*s == '\0')
			return (nullptr);
	return ((char *)s);
}

size_t
strspn(const char *s, const char *set)
{
	size_t n = 0;

	while (s[n] != '\0' && strchr(set, s[n]) != nullptr)
		n++;
	return (n);
}

gsize
g_strlcpy(gchar *to, const gchar *from, gsize size)
{
	size_t length = strlen(from), n = MIN(length, size - 1);

	if (size > 0)
		*((char *)memcpy(to, from, n) + n) = '\0';
	return (length);
}

int
g_strcmp0(const char *a, const char *b)
{
	return (a == nullptr || b == nullptr ? a != b : strcmp(a, b));
}

gboolean(g_str_has_prefix)(const gchar *s, const gchar *prefix)
{
	return (strncmp(s, prefix, strlen(prefix)) == 0);
}

gchar
g_ascii_tolower(gchar c)
{
	return ((gchar)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c));
}

gint
g_ascii_strcasecmp(const gchar *a, const gchar *b)
{
	for (; *a != '\0' && g_ascii_tolower(*a) == g_ascii_tolower(*b); a++)
		b++;
	return (g_ascii_tolower(*a) - g_ascii_tolower(*b));
}

/* The only class that is asked for. */
const guint16 *const g_ascii_table = (const guint16[256]){
	['0' ... '9'] = G_ASCII_ALNUM,
	['A' ... 'Z'] = G_ASCII_ALNUM,
	['a' ... 'z'] = G_ASCII_ALNUM,
};
