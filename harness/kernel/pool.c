/* mtx_pool(9).  Whatever size is asked for, a pool has a few mutexes. */
#include "harness/kernel/kernel.h"

#define POOL_SIZE 7
#define MTX_SPIN 0x1

struct pool {
	uint64_t (*locks)[LOCK_WORDS];
	enum lock_kind kind;
};

static struct pool *
mtx_pool_create(const char *name, int size, int options)
{
	struct pool *pool = heap_alloc(sizeof(*pool), M_ZERO);

	pool->kind = (options & MTX_SPIN) != 0 ? LOCK_SPIN : LOCK_MUTEX;
	return (pool);
}
EXPORT(mtx_pool_create, mtx_pool_create);

static void *
mtx_pool_find(struct pool *pool, uintptr_t object)
{
	heap_check(pool, sizeof(*pool), false);
	if (pool->locks == nullptr) {
		pool->locks = zone_alloc(
		    ZONE_STATE, POOL_SIZE * sizeof(*pool->locks));
		for (int i = 0; i < POOL_SIZE; i++)
			lock_init(lock_word(pool->locks[i]), "pool mutex",
			    pool->kind, 0);
	}
	return (pool->locks[object % POOL_SIZE]);
}
EXPORT(mtx_pool_find, mtx_pool_find);

static void
mtx_pool_destroy(struct pool **pool)
{
	heap_free(g_steal_pointer(pool));
}
EXPORT(mtx_pool_destroy, mtx_pool_destroy);
