/* Assertions, messages, strings and bits. */

/* pmcsim reports a failed assertion and returns, so that no fault hides. */
void kassert_panic(const char *format, ...);
void panic(const char *format, ...) __dead2;
#define KASSERT(e, message)                    \
	do {                                   \
		if (__predict_false(!(e)))     \
			kassert_panic message; \
	} while (0)
#define MPASS(e) KASSERT(e, ("assertion failed: %s", #e))
#define __assert_unreachable() panic("unreachable code was reached")

/* A panic ends the run, so running code never sees one. */
#define KERNEL_PANICKED() false
#define SCHEDULER_STOPPED() false
#define panicstr ((const char *)NULL)
#define kdb_active 0

#define LOG_ERR 3
#define LOG_WARNING 4
#define LOG_NOTICE 5
#define LOG_INFO 6
#define LOG_DEBUG 7
extern int bootverbose;
int printf(const char *format, ...);
int snprintf(char *buffer, size_t size, const char *format, ...);
void log(int level, const char *format, ...);

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int c, size_t size);
int memcmp(const void *a, const void *b, size_t size);
int strcmp(const char *a, const char *b);
size_t strlcpy(char *to, const char *from, size_t size);
size_t strlen(const char *s);
#define memcpy(to, from, size) __builtin_memcpy(to, from, size)
#define memset(to, c, size) __builtin_memset(to, c, size)
#define bcopy(from, to, size) ((void)memmove(to, from, size))
#define bzero(to, size) ((void)memset(to, 0, size))
#define explicit_bzero bzero

#define LEAST_AND_MOST(prefix, type)                   \
	static inline type prefix##min(type a, type b) \
	{                                              \
		return (MIN(a, b));                    \
	}                                              \
	static inline type prefix##max(type a, type b) \
	{                                              \
		return (MAX(a, b));                    \
	}
LEAST_AND_MOST(, u_int)
LEAST_AND_MOST(i, int)
LEAST_AND_MOST(l, long)
LEAST_AND_MOST(q, int64_t)
LEAST_AND_MOST(ul, u_long)
LEAST_AND_MOST(uq, uint64_t)
LEAST_AND_MOST(um, uintmax_t)

static inline int
flsl(long bits)
{
	return (bits == 0 ? 0 : 64 - __builtin_clzl(bits));
}

#define fls(bits) flsl((u_int)(bits))
#define flsll flsl
#define ffs __builtin_ffs
#define ffsl __builtin_ffsl
#define ffsll __builtin_ffsl
#define ilog2(n) (flsl(n) - 1)
#define abs __builtin_abs
#define labs __builtin_labs
#define bitcount32 __builtin_popcount
#define bitcount64 __builtin_popcountl

/* Tracing is compiled out, as in a kernel without KDTRACE_HOOKS. */
#define CTR0(...) ((void)0)
#define CTR1 CTR0
#define CTR2 CTR0
#define CTR3 CTR0
#define CTR4 CTR0
#define CTR5 CTR0
#define CTR6 CTR0
#define SDT_PROVIDER_DECLARE(...) struct sdt_provider
#define SDT_PROVIDER_DEFINE SDT_PROVIDER_DECLARE
#define SDT_PROBE_DEFINE0 SDT_PROVIDER_DECLARE
#define SDT_PROBE_DEFINE1 SDT_PROVIDER_DECLARE
#define SDT_PROBE_DEFINE2 SDT_PROVIDER_DECLARE
#define SDT_PROBE_DEFINE3 SDT_PROVIDER_DECLARE
#define SDT_PROBE_DEFINE4 SDT_PROVIDER_DECLARE
#define SDT_PROBE_DEFINE5 SDT_PROVIDER_DECLARE
#define SDT_PROBE0(...) ((void)0)
#define SDT_PROBE1 SDT_PROBE0
#define SDT_PROBE2 SDT_PROBE0
#define SDT_PROBE3 SDT_PROBE0
#define SDT_PROBE4 SDT_PROBE0
#define SDT_PROBE5 SDT_PROBE0
