/* atomic(9).  Every operation is sequentially consistent. */

#define ATOMIC_CHANGE(name, type, builtin)                \
	static inline void name(volatile type *p, type v) \
	{                                                 \
		builtin(p, v, __ATOMIC_SEQ_CST);          \
	}
#define ATOMIC_COMPARE(cmpset, fcmpset, type)                               \
	static inline int fcmpset(volatile type *p, type *old, type v)      \
	{                                                                   \
		return (__atomic_compare_exchange_n(                        \
		    p, old, v, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)); \
	}                                                                   \
	static inline int cmpset(volatile type *p, type old, type v)        \
	{                                                                   \
		return (fcmpset(p, &old, v));                               \
	}
#define ATOMIC_ORDERED(suffix, type)                                          \
	ATOMIC_CHANGE(atomic_add_##suffix, type, __atomic_fetch_add)          \
	ATOMIC_CHANGE(atomic_subtract_##suffix, type, __atomic_fetch_sub)     \
	ATOMIC_CHANGE(atomic_set_##suffix, type, __atomic_fetch_or)           \
	ATOMIC_COMPARE(atomic_cmpset_##suffix, atomic_fcmpset_##suffix, type) \
	static inline void atomic_clear_##suffix(volatile type *p, type v)    \
	{                                                                     \
		__atomic_fetch_and(p, ~v, __ATOMIC_SEQ_CST);                  \
	}
#define ATOMIC_TYPE(suffix, type)                                             \
	ATOMIC_ORDERED(suffix, type)                                          \
	ATOMIC_ORDERED(acq_##suffix, type)                                    \
	ATOMIC_ORDERED(rel_##suffix, type)                                    \
	ATOMIC_CHANGE(atomic_store_rel_##suffix, type, __atomic_store_n)      \
	static inline type atomic_load_acq_##suffix(const volatile type *p)   \
	{                                                                     \
		return (__atomic_load_n(p, __ATOMIC_SEQ_CST));                \
	}                                                                     \
	static inline type atomic_fetchadd_##suffix(volatile type *p, type v) \
	{                                                                     \
		return (__atomic_fetch_add(p, v, __ATOMIC_SEQ_CST));          \
	}                                                                     \
	static inline type atomic_swap_##suffix(volatile type *p, type v)     \
	{                                                                     \
		return (__atomic_exchange_n(p, v, __ATOMIC_SEQ_CST));         \
	}                                                                     \
	static inline type atomic_readandclear_##suffix(volatile type *p)     \
	{                                                                     \
		return (atomic_swap_##suffix(p, 0));                          \
	}

ATOMIC_TYPE(8, uint8_t)
ATOMIC_TYPE(16, uint16_t)
ATOMIC_TYPE(32, uint32_t)
ATOMIC_TYPE(64, uint64_t)
ATOMIC_TYPE(int, u_int)
ATOMIC_TYPE(long, u_long)
ATOMIC_TYPE(ptr, uintptr_t)

#define ATOMIC_PLAIN(p) (*(volatile __typeof(*(p)) *)(p))
#define ATOMIC_STORE(p, v) ((void)(ATOMIC_PLAIN(p) = (v)))
#define atomic_load_bool ATOMIC_PLAIN
#define atomic_load_8 ATOMIC_PLAIN
#define atomic_load_16 ATOMIC_PLAIN
#define atomic_load_32 ATOMIC_PLAIN
#define atomic_load_64 ATOMIC_PLAIN
#define atomic_load_int ATOMIC_PLAIN
#define atomic_load_long ATOMIC_PLAIN
#define atomic_load_ptr ATOMIC_PLAIN
#define atomic_load_consume_ptr ATOMIC_PLAIN
#define atomic_store_bool ATOMIC_STORE
#define atomic_store_8 ATOMIC_STORE
#define atomic_store_16 ATOMIC_STORE
#define atomic_store_32 ATOMIC_STORE
#define atomic_store_64 ATOMIC_STORE
#define atomic_store_int ATOMIC_STORE
#define atomic_store_long ATOMIC_STORE
#define atomic_store_ptr ATOMIC_STORE

#define atomic_interrupt_fence __compiler_membar
#define atomic_thread_fence_acq __compiler_membar
#define atomic_thread_fence_rel __compiler_membar
#define atomic_thread_fence_acq_rel __compiler_membar
#define atomic_thread_fence_seq_cst __compiler_membar
#define mb __compiler_membar
#define rmb __compiler_membar
#define wmb __compiler_membar

/* refcount(9), without its saturation. */
#define refcount_init atomic_store_int
#define refcount_load atomic_load_int
#define refcount_acquire(count) atomic_fetchadd_int(count, 1)
#define refcount_release(count) (atomic_fetchadd_int(count, -1) == 1)
