#include "harness/util/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EXPONENT 400

/* A number as written: its digits, and how many stand above the point. */
struct decimal {
	const char *digits; /* with any point among them */
	const char *digits_end;
	long whole;
};

/* Returns what follows the number, or NULL if there is none. */
static const char *
scan_digits(const char *s, struct decimal *d)
{
	long exponent, whole = (long)strspn(s, G_CSET_DIGITS);
	char *end = (char *)s + whole;

	if (*end == '.')
		end += 1 + strspn(end + 1, G_CSET_DIGITS);
	if (whole == 0 && end - s < 2)
		return (nullptr);
	*d = (struct decimal){ s, end, whole };
	if (g_ascii_tolower(*end) == 'e' &&
	    g_ascii_isdigit(end[1 + (end[1] == '+' || end[1] == '-')])) {
		exponent = strtol(end + 1, &end, 10);
		d->whole += CLAMP(exponent, -MAX_EXPONENT, MAX_EXPONENT);
	}
	return (end);
}

static int
take_digit(struct decimal *d)
{
	d->digits += d->digits < d->digits_end && *d->digits == '.';
	d->whole--;
	return (d->digits < d->digits_end ? *d->digits++ - '0' : 0);
}

/* Take the digits above the point; false if they do not fit. */
static bool
take_whole(struct decimal *d, uint64_t *value)
{
	for (*value = 0; d->whole > 0;)
		if (ckd_mul(value, *value, 10) ||
		    ckd_add(value, *value, take_digit(d)))
			return (false);
	return (true);
}

/*
 * Read an unsigned decimal, perhaps with an exponent, in units of 10^-places
 * and rounded to the nearest.  Returns what follows it, or NULL if there is no
 * number or it does not fit.
 */
const char *
scan_decimal(const char *s, int places, uint64_t *value)
{
	struct decimal d;
	uint64_t v;

	if ((s = scan_digits(s, &d)) == nullptr)
		return (nullptr);
	d.whole += places;
	if (!take_whole(&d, &v) ||
	    (d.whole == 0 && take_digit(&d) >= 5 && ++v == 0))
		return (nullptr);
	*value = v;
	return (s);
}

bool
parse_decimal(const char *s, int places, uint64_t *value)
{
	s = scan_decimal(s, places, value);
	return (s != nullptr && *s == '\0');
}

/* A term of an integer: 1000, 9e9, 0x30B or 2^47.  NULL if there is none. */
static const char *
scan_term(const char *s, __int128 *term)
{
	struct decimal d;
	uint64_t v;
	char *end;

	if (g_ascii_strncasecmp(s, "0x", 2) == 0 && g_ascii_isxdigit(s[2])) {
		errno = 0;
		*term = strtoull(s, &end, 16);
		return (errno == 0 ? end : nullptr);
	}
	if (g_str_has_prefix(s, "2^") && g_ascii_isdigit(s[2])) {
		v = strtoull(s + 2, &end, 10);
		*term = (__int128)1 << MIN(v, 64);
		return (v <= 64 ? end : nullptr);
	}
	if ((s = scan_digits(s, &d)) == nullptr || !take_whole(&d, &v) ||
	    d.digits + strspn(d.digits, ".0") < d.digits_end)
		return (nullptr);
	*term = v;
	return (s);
}

/* One term, or a sum such as 2^48+1000. */
bool
parse_integer(
    const char *s, uint64_t min, uint64_t max, uint64_t *value, GError **err)
{
	__int128 sum, term;
	const char *p;
	int sign;

	p = scan_term(s, &sum);
	while (p != nullptr && (*p == '+' || *p == '-')) {
		sign = *p == '+' ? 1 : -1;
		if ((p = scan_term(p + 1, &term)) != nullptr)
			sum += sign * term;
	}
	if (p == nullptr || *p != '\0' || sum < min || sum > max)
		return (bad_input(err,
		    "'%s' is not a whole number from %" PRIu64 " to %" PRIu64,
		    s, min, max));
	*value = (uint64_t)sum;
	return (true);
}

bool
parse_duration(const char *s, uint64_t *ps, GError **err)
{
	static const struct {
		const char *name;
		int places;
		uint64_t times;
	} units[] = { { "ns", 3, 1 }, { "us", 6, 1 }, { "ms", 9, 1 },
		{ "s", 12, 1 }, { "m", 12, 60 }, { "min", 12, 60 },
		{ "h", 12, 3600 } };
	const char *unit;

	unit = scan_decimal(s, 0, ps);
	if (strcmp(s, "0") == 0)
		return (true);
	for (size_t i = 0; unit != nullptr && i < nitems(units); i++) {
		if (g_ascii_strcasecmp(unit + (*unit == ' '), units[i].name))
			continue;
		if (scan_decimal(s, units[i].places, ps) == nullptr ||
		    *ps > MAX_TIME_PS / units[i].times)
			return (bad_input(
			    err, "'%s' is past the limit of 100 days", s));
		*ps *= units[i].times;
		return (true);
	}
	return (bad_input(err,
	    "'%s' is not a time such as 250us, 10ms or 1.5s "
	    "(units: ns, us, ms, s, min, h)",
	    s));
}

bool
parse_mhz(const char *s, uint32_t *khz, GError **err)
{
	uint64_t v;

	if (!parse_decimal(s, 3, &v) || v == 0 || v > MAX_KHZ)
		return (bad_input(err,
		    "'%s' is not a frequency from 0.001 to %u MHz", s,
		    MAX_KHZ / 1000));
	*khz = (uint32_t)v;
	return (true);
}

/* 0.25 or 25%. */
bool
parse_share(const char *s, uint32_t *ppm, GError **err)
{
	bool percent = g_str_has_suffix(s, "%");
	const char *end;
	uint64_t v;

	end = scan_decimal(s, percent ? 4 : 6, &v);
	if (end == nullptr || v > PPM ||
	    strcmp(end + strspn(end, " "), percent ? "%" : "") != 0)
		return (bad_input(err, "'%s' is not a share from 0 to 1", s));
	*ppm = (uint32_t)v;
	return (true);
}

struct text
format_duration(double ps)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct text t;
	size_t i;

	for (i = 0; (ps /= 1000) >= 1000 && i < nitems(units) - 1; i++)
		continue;
	snprintf(t.s, sizeof(t.s), "%.7g %s", ps, units[i]);
	return (t);
}
