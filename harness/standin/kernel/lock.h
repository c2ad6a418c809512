/* mutex(9), sx(9) and epoch(9). */

struct lock_object {
	const char *lo_name;
	u_int lo_flags;
};

struct mtx {
	struct lock_object lock_object;
	volatile uintptr_t mtx_lock;
};

struct sx {
	struct lock_object lock_object;
	volatile uintptr_t sx_lock;
};

#define HERE __FILE__, __LINE__

#define MTX_DEF 0x00
#define MTX_SPIN 0x01
#define MTX_RECURSE 0x04
#define MTX_NOWITNESS 0x08
#define MTX_DUPOK 0x20
#define MTX_NEW 0x40
#define MA_NOTOWNED 0
#define MA_OWNED 4

void _mtx_init(
    volatile uintptr_t *word, const char *name, const char *type, int options);
void _mtx_destroy(volatile uintptr_t *word);
void __mtx_assert(
    const volatile uintptr_t *word, int what, const char *file, int line);
typedef void mtx_op_t(
    volatile uintptr_t *word, int options, const char *file, int line);
mtx_op_t __mtx_lock_flags, __mtx_unlock_flags, __mtx_lock_spin_flags,
    __mtx_unlock_spin_flags;
void thread_lock_flags_(
    struct thread *td, int options, const char *file, int line);

#define mtx_init(m, name, type, options) \
	_mtx_init(&(m)->mtx_lock, name, type, options)
#define mtx_destroy(m) _mtx_destroy(&(m)->mtx_lock)
#define mtx_assert(m, what) __mtx_assert(&(m)->mtx_lock, what, HERE)
#define mtx_lock(m) __mtx_lock_flags(&(m)->mtx_lock, 0, HERE)
#define mtx_unlock(m) __mtx_unlock_flags(&(m)->mtx_lock, 0, HERE)
#define mtx_lock_spin(m) __mtx_lock_spin_flags(&(m)->mtx_lock, 0, HERE)
#define mtx_unlock_spin(m) __mtx_unlock_spin_flags(&(m)->mtx_lock, 0, HERE)
#define thread_lock(td) thread_lock_flags_(td, 0, HERE)
#define thread_unlock(td) mtx_unlock_spin((td)->td_lock)

#define SA_UNLOCKED 0
#define SA_LOCKED 1
#define SA_SLOCKED 2
#define SA_XLOCKED 4
#define SX_UNLOCKED SA_UNLOCKED
#define SX_LOCKED SA_LOCKED
#define SX_SLOCKED SA_SLOCKED
#define SX_XLOCKED SA_XLOCKED

void sx_init_flags(struct sx *sx, const char *name, int options);
void sx_destroy(struct sx *sx);
int _sx_slock(struct sx *sx, int options, const char *file, int line);
int _sx_xlock(struct sx *sx, int options, const char *file, int line);
int sx_try_xlock_(struct sx *sx, const char *file, int line);
void _sx_sunlock(struct sx *sx, const char *file, int line);
void _sx_xunlock(struct sx *sx, const char *file, int line);
void sx_downgrade_(struct sx *sx, const char *file, int line);
void _sx_assert(const struct sx *sx, int what, const char *file, int line);

#define sx_init(sx, name) sx_init_flags(sx, name, 0)
#define sx_slock(sx) ((void)_sx_slock(sx, 0, HERE))
#define sx_xlock(sx) ((void)_sx_xlock(sx, 0, HERE))
#define sx_try_xlock(sx) sx_try_xlock_(sx, HERE)
#define sx_sunlock(sx) _sx_sunlock(sx, HERE)
#define sx_xunlock(sx) _sx_xunlock(sx, HERE)
#define sx_downgrade(sx) sx_downgrade_(sx, HERE)
#define sx_assert(sx, what) _sx_assert(sx, what, HERE)
#define sx_xlocked(sx) ((sx)->sx_lock == (uintptr_t)curthread)

typedef struct epoch *epoch_t;
struct epoch_tracker {
	struct thread *et_td;
};

extern epoch_t global_epoch_preempt;
void _epoch_enter_preempt(epoch_t epoch, struct epoch_tracker *tracker);
void _epoch_exit_preempt(epoch_t epoch, struct epoch_tracker *tracker);
void epoch_wait_preempt(epoch_t epoch);
int in_epoch(epoch_t epoch);
#define epoch_enter_preempt _epoch_enter_preempt
#define epoch_exit_preempt _epoch_exit_preempt
