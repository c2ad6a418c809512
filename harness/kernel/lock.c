/*
 * mutex(9) and sx(9).  A lock's word holds FreeBSD's values.  Misuse that would
 * panic an INVARIANTS kernel is reported, and then does as little as it can.
 * The order in which locks are taken is not checked.
 */
#include <stdio.h>

#include "harness/kernel/kernel.h"

#define MTX_SPIN 0x1
#define MTX_RECURSE 0x4
#define SX_RECURSE 0x8
#define SX_UNLOCKED 1
#define SX_ONE_READER 32

#define LO_INITIALIZED 0x10000
#define LO_RECURSABLE 0x80000
#define LO_KIND_SHIFT 24

enum assertion {
	LA_UNLOCKED = 0,
	LA_LOCKED = 1,
	LA_SLOCKED = 2,
	LA_XLOCKED = 4,
};

#define SPIN_PS PS_PER_US

static const char *const kind_names[] = { [LOCK_SPIN] = "spin mutex",
	[LOCK_MUTEX] = "mutex",
	[LOCK_SX] = "sx lock",
	[LOCK_SX_SHARED] = "shared sx lock" };

void
lock_misuse(const char *kind, const char *format, ...)
{
	char text[200];
	va_list ap;

	va_start(ap, format);
	vsnprintf(text, sizeof(text), format, ap);
	va_end(ap);
	emit(EV_LOCK_MISUSE, (uintptr_t)kind, 0, text);
}

/* Both kinds of lock are a lock_object and then a word. */
uintptr_t *
lock_word(const void *lock)
{
	return (abi_at(lock, kern.abi->mtx_lock));
}

static void *
object_of(const uintptr_t *word)
{
	return ((char *)word - kern.abi->mtx_lock.offset);
}

static uint32_t
flags_of(const uintptr_t *word)
{
	heap_check(word, sizeof(*word), true);
	return ((uint32_t)abi_get(object_of(word), kern.abi->lo_flags));
}

static const char *
name_of(const uintptr_t *word)
{
	uintptr_t name = abi_get(object_of(word), kern.abi->lo_name);

	return ((flags_of(word) & LO_INITIALIZED) != 0 && name != 0 ?
		(const char *)name :
		"?");
}

static uintptr_t
free_value(enum lock_kind kind)
{
	return (kind >= LOCK_SX ? SX_UNLOCKED : 0);
}

static int
index_held(const uintptr_t *word)
{
	int i = kern.td->nheld;

	while (--i >= 0 && kern.td->held[i].word != word)
		continue;
	return (i);
}

static void
count_live(const uintptr_t *word, int change)
{
	struct allocation *block = heap_find((uintptr_t)word);

	if (block != nullptr)
		block->live_locks += change;
}

void
lock_init(uintptr_t *word, const char *name, enum lock_kind kind, int options)
{
	heap_check(word, sizeof(*word), true);
	abi_set(object_of(word), kern.abi->lo_name, (uintptr_t)name);
	abi_set(object_of(word), kern.abi->lo_flags,
	    LO_INITIALIZED | kind << LO_KIND_SHIFT |
		((options & (kind == LOCK_SX ? SX_RECURSE : MTX_RECURSE)) != 0 ?
			LO_RECURSABLE :
			0));
	*word = free_value(kind);
	count_live(word, 1);
}

static bool
is_usable(const uintptr_t *word, enum lock_kind kind, const char *verb)
{
	uint32_t flags = flags_of(word);

	if ((flags & LO_INITIALIZED) == 0)
		lock_misuse("uninitialised", "%s a %s that is not initialised",
		    verb, kind_names[kind]);
	else if (flags >> LO_KIND_SHIFT != MIN(kind, LOCK_SX))
		lock_misuse("wrong-kind", "%s \"%s\" as a %s, which it is not",
		    verb, name_of(word), kind_names[kind]);
	else
		return (true);
	return (false);
}

static bool
is_available(uintptr_t value, enum lock_kind kind)
{
	return (value == free_value(kind) ||
	    (kind == LOCK_SX_SHARED && (value & SX_UNLOCKED) != 0));
}

static void
wait_for(uintptr_t *word, enum lock_kind kind)
{
	int mine = index_held(word);

	if (mine >= 0 && !is_available(*word, kind)) {
		if ((flags_of(word) & LO_RECURSABLE) == 0)
			lock_misuse("recursion",
			    "takes the %s \"%s\", which it already holds",
			    kind_names[kind], name_of(word));
		return;
	}
	while (!is_available(*word, kind)) {
		if (kind == LOCK_SPIN)
			cpu_spend(SPIN_PS);
		else
			thread_sleep(word, SIM_NEVER);
	}
	*word = kind == LOCK_SX_SHARED ? *word + SX_ONE_READER :
					 (uintptr_t)kern.td->image;
}

void
lock_acquire(uintptr_t *word, enum lock_kind kind)
{
	struct kthread *td = kern.td;

	if (kind == LOCK_SPIN)
		spinlock_enter();
	else
		context_may_wait(kind == LOCK_MUTEX ? WAIT_BLOCKS : WAIT_SLEEPS,
		    kind == LOCK_MUTEX ? "mtx_lock" : "an sx lock");
	if (td->call->op == OP_NMI && kind == LOCK_SPIN)
		lock_misuse("in-nmi",
		    "takes \"%s\" in an NMI, which can interrupt its holder",
		    name_of(word));
	if (td->nheld == MAX_HELD_LOCKS)
		kernel_panic(
		    "too-many-locks", "holds %d locks at once", MAX_HELD_LOCKS);
	if (is_usable(word, kind, "takes"))
		wait_for(word, kind);
	td->held[td->nheld++] = (struct held_lock){ word, kind };
}

void
lock_release(uintptr_t *word, enum lock_kind kind)
{
	struct kthread *td = kern.td;
	int i;

	step();
	if ((i = index_held(word)) < 0 || td->held[i].kind != kind) {
		lock_misuse("not-held",
		    "releases the %s \"%s\", which it does not hold",
		    kind_names[kind], name_of(word));
		return;
	}
	for (td->nheld--; i < td->nheld; i++)
		td->held[i] = td->held[i + 1];
	heap_check(word, sizeof(*word), true);
	if (kind == LOCK_SX_SHARED && (*word & SX_UNLOCKED) != 0)
		*word -= *word == SX_UNLOCKED ? 0 : SX_ONE_READER;
	else if (index_held(word) < 0)
		*word = free_value(kind);
	if (kind == LOCK_SPIN)
		spinlock_exit();
	else
		thread_wakeup(word);
}

static void
destroy(uintptr_t *word)
{
	uint32_t flags = flags_of(word);
	int mine = index_held(word);

	if ((flags & LO_INITIALIZED) == 0) {
		lock_misuse(
		    "uninitialised", "destroys a lock that is not initialised");
		return;
	}
	/* A mutex's holder may destroy it. */
	if (mine >= 0 && kern.td->held[mine].kind < LOCK_SX)
		lock_release(word, kern.td->held[mine].kind);
	if (*word != free_value(flags >> LO_KIND_SHIFT))
		lock_misuse("destroyed-held",
		    "destroys \"%s\" while it is held", name_of(word));
	abi_set(object_of(word), kern.abi->lo_flags, 0);
	count_live(word, -1);
}
EXPORT(_mtx_destroy, destroy);

static void
lock_assert(const uintptr_t *word, int what)
{
	int mine = index_held(word);
	int is = mine < 0			       ? LA_UNLOCKED :
	    kern.td->held[mine].kind == LOCK_SX_SHARED ? LA_SLOCKED :
							 LA_XLOCKED;

	what &= LA_LOCKED | LA_SLOCKED | LA_XLOCKED;
	if (what == LA_LOCKED ? is == LA_UNLOCKED : is != what)
		lock_misuse("assertion", "\"%s\" must be %s here, and is not",
		    name_of(word),
		    what == LA_UNLOCKED	   ? "free" :
			what == LA_XLOCKED ? "held exclusively" :
					     "held");
}
EXPORT(__mtx_assert, lock_assert);

static void
mtx_init(uintptr_t *word, const char *name, const char *type, int options)
{
	lock_init(word, name,
	    (options & MTX_SPIN) != 0 ? LOCK_SPIN : LOCK_MUTEX, options);
}
EXPORT(_mtx_init, mtx_init);

static void
sx_init(void *sx, const char *name, int options)
{
	lock_init(lock_word(sx), name, LOCK_SX, options);
}
EXPORT(sx_init_flags, sx_init);

static void
sx_destroy(void *sx)
{
	destroy(lock_word(sx));
}
EXPORT(sx_destroy, sx_destroy);

static void
sx_assert(void *sx, int what)
{
	lock_assert(lock_word(sx), what);
}
EXPORT(_sx_assert, sx_assert);

static int
sx_try_xlock(void *sx)
{
	step();
	if (*lock_word(sx) != SX_UNLOCKED || kern.td->nheld == MAX_HELD_LOCKS)
		return (0);
	*lock_word(sx) = (uintptr_t)kern.td->image;
	kern.td->held[kern.td->nheld++] = (struct held_lock){ lock_word(sx),
		LOCK_SX };
	return (1);
}
EXPORT(sx_try_xlock_, sx_try_xlock);

static void
sx_downgrade(void *sx)
{
	uintptr_t *word = lock_word(sx);

	lock_assert(word, LA_XLOCKED);
	if (index_held(word) < 0)
		return;
	kern.td->held[index_held(word)].kind = LOCK_SX_SHARED;
	*word = SX_UNLOCKED + SX_ONE_READER;
	thread_wakeup(word);
}
EXPORT(sx_downgrade_, sx_downgrade);

#define LOCK_OPERATION(name, operation, word, kind) \
	static int name##_entry(void *lock)         \
	{                                           \
		operation(word, kind);              \
		return (0);                         \
	}                                           \
	EXPORT(name, name##_entry)

LOCK_OPERATION(__mtx_lock_flags, lock_acquire, lock, LOCK_MUTEX);
LOCK_OPERATION(__mtx_unlock_flags, lock_release, lock, LOCK_MUTEX);
LOCK_OPERATION(__mtx_lock_spin_flags, lock_acquire, lock, LOCK_SPIN);
LOCK_OPERATION(__mtx_unlock_spin_flags, lock_release, lock, LOCK_SPIN);
LOCK_OPERATION(_sx_xlock, lock_acquire, lock_word(lock), LOCK_SX);
LOCK_OPERATION(_sx_xunlock, lock_release, lock_word(lock), LOCK_SX);
LOCK_OPERATION(_sx_slock, lock_acquire, lock_word(lock), LOCK_SX_SHARED);
LOCK_OPERATION(_sx_sunlock, lock_release, lock_word(lock), LOCK_SX_SHARED);
