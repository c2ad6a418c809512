/* vsnprintf(), for panic messages: no floating point, and no padding. */
#include <stdio.h>

#include "harness/engine/qemu/guest/probe/probe.h"

struct sink {
	char *text;
	size_t size;
	size_t length;
};

static void
put(struct sink *s, const char *text, size_t length)
{
	for (; length-- > 0; text++, s->length++)
		if (s->length + 1 < s->size)
			s->text[s->length] = *text;
}

static void
put_number(struct sink *s, uint64_t value, unsigned base)
{
	if (value >= base)
		put_number(s, value / base, base);
	put(s, &"0123456789abcdef"[value % base], 1);
}

static void
put_value(struct sink *s, char how, uint64_t value, bool is_long, bool is_alt)
{
	int64_t number = is_long ? (int64_t)value : (int32_t)value;
	const char *text = value != 0 ? (const char *)value : "(null)";

	if (how == 's') {
		put(s, text, strlen(text));
	} else if (how == 'c') {
		put(s, (const char *)&value, 1);
	} else if (how == 'd' || how == 'i') {
		put(s, "-", number < 0);
		put_number(
		    s, number < 0 ? -(uint64_t)number : (uint64_t)number, 10);
	} else {
		put(s, "0x", how == 'p' || (is_alt && how == 'x') ? 2 : 0);
		put_number(s, is_long || how == 'p' ? value : (uint32_t)value,
		    how == 'u'	   ? 10 :
			how == 'o' ? 8 :
				     16);
	}
}

int
vsnprintf(char *text, size_t size, const char *format, va_list ap)
{
	struct sink s = { text, size };
	bool is_alt, is_long;

	for (const char *p = format; *p != '\0'; p++) {
		if (*p != '%' || p[1] == '\0' || *++p == '%') {
			put(&s, p, 1);
			continue;
		}
		is_alt = is_long = false;
		for (; p[1] != '\0' && strchr("-#0123456789.*jhlz", *p); p++) {
			is_alt |= *p == '#';
			is_long |= strchr("jlz", *p) != nullptr;
			if (*p == '*')
				(void)va_arg(ap, int);
		}
		put_value(&s, *p, va_arg(ap, uint64_t), is_long, is_alt);
	}
	if (size > 0)
		text[MIN(s.length, size - 1)] = '\0';
	return ((int)s.length);
}

gint
g_vsnprintf(gchar *text, gulong size, const gchar *format, va_list ap)
{
	return (vsnprintf(text, size, format, ap));
}
