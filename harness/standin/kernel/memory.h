/* malloc(9), counter(9) and copy(9). */

#define M_NOWAIT 0x0001
#define M_WAITOK 0x0002
#define M_ZERO 0x0100

struct malloc_type {
	const char *ks_shortdesc;
};
#define MALLOC_DECLARE(type) extern struct malloc_type type[1]
#define MALLOC_DEFINE(type, name, about) \
	struct malloc_type type[1] = { { name } }
MALLOC_DECLARE(M_DEVBUF);
MALLOC_DECLARE(M_TEMP);

void *malloc(size_t size, struct malloc_type *type, int flags);
void *mallocarray(
    size_t count, size_t size, struct malloc_type *type, int flags);
void free(void *p, struct malloc_type *type);
#define malloc_domainset(size, type, domains, flags) malloc(size, type, flags)

/* A counter is an offset into each CPU's own block. */
typedef uint64_t *counter_u64_t;
counter_u64_t counter_u64_alloc(int flags);
uint64_t counter_u64_fetch(counter_u64_t counter);
void counter_u64_zero(counter_u64_t counter);
void counter_u64_free(counter_u64_t counter);

static inline void
counter_u64_add(counter_u64_t counter, int64_t amount)
{
	__asm __volatile("addq %1, %%gs:(%0)"
	    :
	    : "r"(counter), "er"(amount)
	    : "memory", "cc");
}

int copyin(const void *user, void *kernel, size_t size);
int copyout(const void *kernel, void *user, size_t size);
