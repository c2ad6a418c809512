#include "harness/util/put.h"

char put_groups[4 * PUT_GROUP + 4];

[[gnu::constructor]] static void
make_groups(void)
{
	for (int i = 0; i < PUT_GROUP; i++)
		for (int place = 3, rest = i; place >= 0; place--, rest /= 10)
			put_groups[4 * i + place] = (char)('0' + rest % 10);
}

/* A value in units of 10^-places, with no zeros at the end of its fraction. */
char *
put_decimal(char *at, uint64_t value, int places, char after)
{
	uint64_t one = 1;
	char *point;

	for (int i = 0; i < places; i++)
		one *= 10;
	if (value % one == 0)
		return (put_number(at, value / one, after));
	/* A leading 1 keeps the fraction's zeros; the point replaces it. */
	point = put_number(at, value / one, '.') - 1;
	at = put_number(point, one + value % one, after) - 1;
	*point = '.';
	while (at[-1] == '0')
		at--;
	*at = after;
	return (at + 1);
}

char *
put_hex(char *at, uint64_t value, char after)
{
	at = put_text(at, "0x");
	for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0;
	    shift -= 4)
		*at++ = "0123456789abcdef"[value >> shift & 15];
	*at = after;
	return (at + 1);
}

/* A JSON array of strings; it may touch PUT_MAX bytes for each. */
char *
put_addresses(char *at, const void *addresses, size_t count)
{
	uint64_t address;

	*at++ = '[';
	for (size_t i = 0; i < count; i++) {
		memcpy(&address, (const char *)addresses + i * sizeof(address),
		    sizeof(address));
		at = put_hex(put_text(at, i == 0 ? "\"" : ",\""), address, '"');
	}
	return (put_text(at, "]"));
}
