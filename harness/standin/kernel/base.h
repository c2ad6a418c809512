/* Types, limits, error numbers and the small macros. */

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t, pid_t, lwpid_t, boolean_t;
typedef long int64_t, intptr_t, intmax_t, ssize_t, ptrdiff_t, register_t,
    sbintime_t, time_t, off_t, quad_t;
typedef unsigned char uint8_t, u_int8_t, u_char;
typedef unsigned short uint16_t, u_int16_t, u_short;
typedef unsigned int uint32_t, u_int32_t, u_int;
typedef unsigned long uint64_t, u_int64_t, u_long, uintptr_t, uintfptr_t,
    uintmax_t, size_t, vm_offset_t, vm_size_t, u_quad_t;
typedef char *caddr_t;
typedef _Bool bool;

#define true 1
#define false 0
#define TRUE 1
#define FALSE 0
#define NULL ((void *)0)

#define __FreeBSD_version 1600000
#define NBBY 8
#define CHAR_BIT 8
#define PAGE_SIZE 4096
#define CACHE_LINE_SIZE 64
#define MAXCPU 1024

#define UINT8_MAX 0xff
#define UINT16_MAX 0xffff
#define UINT32_MAX 0xffffffffU
#define UINT64_MAX 0xffffffffffffffffUL
#define INT8_MAX 0x7f
#define INT16_MAX 0x7fff
#define INT32_MAX 0x7fffffff
#define INT64_MAX 0x7fffffffffffffffL
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UCHAR_MAX UINT8_MAX
#define USHRT_MAX UINT16_MAX
#define SHRT_MAX INT16_MAX
#define UINT_MAX UINT32_MAX
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define LONG_MAX INT64_MAX
#define LLONG_MAX INT64_MAX
#define ULONG_MAX UINT64_MAX
#define ULLONG_MAX UINT64_MAX
#define UINTMAX_MAX UINT64_MAX
#define UQUAD_MAX UINT64_MAX
#define QUAD_MAX INT64_MAX
#define INTMAX_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define SIZE_T_MAX UINT64_MAX
#define SIZE_MAX UINT64_MAX
#define INT32_C(c) (c)
#define UINT32_C(c) (c##U)
#define INT64_C(c) (c##L)
#define UINT64_C(c) (c##UL)
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

#define EPERM 1
#define ENOENT 2
#define ESRCH 3
#define EINTR 4
#define EIO 5
#define ENXIO 6
#define E2BIG 7
#define EBADF 9
#define EDEADLK 11
#define ENOMEM 12
#define EACCES 13
#define EFAULT 14
#define EBUSY 16
#define EEXIST 17
#define ENODEV 19
#define EINVAL 22
#define ENOSPC 28
#define EDOM 33
#define ERANGE 34
#define EAGAIN 35
#define EWOULDBLOCK EAGAIN
#define EINPROGRESS 36
#define EALREADY 37
#define EOPNOTSUPP 45
#define ENOTSUP EOPNOTSUPP
#define ENOBUFS 55
#define ESHUTDOWN 58
#define ETIMEDOUT 60
#define EPROGMISMATCH 75
#define ENOSYS 78
#define EOVERFLOW 84
#define ECANCELED 85
#define EDOOFUS 88
#define EXTERROR(error, ...) (error)

#define __aligned(n) __attribute__((__aligned__(n)))
#define __always_inline __inline __attribute__((__always_inline__))
#define __dead2 __attribute__((__noreturn__))
#define __noinline __attribute__((__noinline__))
#define __nosanitizethread __attribute__((__no_sanitize__("thread")))
#define __packed __attribute__((__packed__))
#define __pure2 __attribute__((__const__))
#define __section(name) __attribute__((__section__(name)))
#define __unused __attribute__((__unused__))
#define __used __attribute__((__used__))
#define __maybe_unused __unused
#define __pure __attribute__((__pure__))
#define __printflike(format, first)
#define __nodiscard
#define __witness_used
#define __diagused
#define __exclusive_cache_line __aligned(CACHE_LINE_SIZE)
#define __read_frequently
#define __read_mostly
#define __result_use_check
#define __BEGIN_DECLS
#define __END_DECLS
#define __predict_false(e) __builtin_expect((e), 0)
#define __predict_true(e) __builtin_expect((e), 1)
#define __unreachable() __builtin_unreachable()
#define __compiler_membar() ({ __asm __volatile("" ::: "memory"); })
#define __CONCAT1(a, b) a##b
#define __CONCAT(a, b) __CONCAT1(a, b)
#define __DECONST(type, p) ((type)(uintptr_t)(const void *)(p))
#define __DEVOLATILE(type, p) ((type)(uintptr_t)(volatile void *)(p))
#define __containerof(p, type, member) \
	((type *)((uintptr_t)(p) - offsetof(type, member)))

#define offsetof(type, member) __builtin_offsetof(type, member)
#define nitems(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define howmany(x, unit) (((x) + ((unit) - 1)) / (unit))
#define roundup(x, unit) (howmany(x, unit) * (unit))
#define rounddown(x, unit) ((x) / (unit) * (unit))
#define roundup2(x, unit) __builtin_align_up(x, unit)
#define rounddown2(x, unit) __builtin_align_down(x, unit)
#define powerof2(x) (((x) & ((x) - 1)) == 0)
#define ckd_add(result, a, b) __builtin_add_overflow(a, b, result)
#define ckd_sub(result, a, b) __builtin_sub_overflow(a, b, result)
#define ckd_mul(result, a, b) __builtin_mul_overflow(a, b, result)
#define CTASSERT(e) _Static_assert(e, #e)
