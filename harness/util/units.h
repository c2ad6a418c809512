/* Quantities as people write them, read exactly and printed briefly. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include <stdint.h>

#include "harness/util/error.h"
#include "sim/clock.h"

#define MAX_TIME_PS (PS_PER_S * 3600 * 24 * 100)
#define MAX_KHZ 1000000000U

/* A value to print with %s within the expression that made it. */
struct text {
	char s[48];
};

const char *scan_decimal(const char *s, int places, uint64_t *value);
bool parse_decimal(const char *s, int places, uint64_t *value);
bool parse_integer(
    const char *s, uint64_t min, uint64_t max, uint64_t *value, GError **err);
bool parse_duration(const char *s, uint64_t *ps, GError **err);
bool parse_mhz(const char *s, uint32_t *khz, GError **err);
bool parse_share(const char *s, uint32_t *ppm, GError **err);

struct text format_duration(double ps);

#endif
