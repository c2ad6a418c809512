/*
 * Numbers as text, where printf() would cost more than making them did.  Each
 * function writes at `at', adds the character `after', and returns the end.  It
 * may touch PUT_MAX bytes.
 */
#ifndef UTIL_PUT_H
#define UTIL_PUT_H

#include <stdint.h>
#include <string.h>

#define PUT_MAX 32
#define PUT_GROUP 10000

extern char put_groups[4 * PUT_GROUP + 4]; /* 0000, 0001 and so on */

char *put_decimal(char *at, uint64_t value, int places, char after);
char *put_hex(char *at, uint64_t value, char after);
char *put_addresses(char *at, const void *addresses, size_t count);

/* Four digits at a time, each stored whole; the first group sheds its zeros. */
static inline char *
put_number(char *at, uint64_t value, char after)
{
	uint32_t groups[5];
	int n = 0, zeros;

	for (; value >= PUT_GROUP; value /= PUT_GROUP)
		groups[n++] = value % PUT_GROUP;
	zeros = (value < 10) + (value < 100) + (value < 1000);
	memcpy(at, &put_groups[4 * value + zeros], 4);
	for (at += 4 - zeros; n > 0; at += 4)
		memcpy(at, &put_groups[(size_t)4 * groups[--n]], 4);
	*at = after;
	return (at + 1);
}

static inline char *
put_text(char *at, const char *text)
{
	return (mempcpy(at, text, strlen(text)));
}

#endif
