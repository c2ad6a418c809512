/* The commonest forms of queue(3), and Concurrency Kit's list. */

#define LIST_HEAD(name, type)          \
	struct name {                  \
		struct type *lh_first; \
	}
#define LIST_HEAD_INITIALIZER(head) { NULL }
#define LIST_ENTRY(type)               \
	struct {                       \
		struct type *le_next;  \
		struct type **le_prev; \
	}
#define LIST_FIRST(head) ((head)->lh_first)
#define LIST_NEXT(e, link) ((e)->link.le_next)
#define LIST_EMPTY(head) (LIST_FIRST(head) == NULL)
#define LIST_INIT(head) ((void)(LIST_FIRST(head) = NULL))
#define LIST_FOREACH(e, head, link) \
	for ((e) = LIST_FIRST(head); (e) != NULL; (e) = LIST_NEXT(e, link))
#define LIST_FOREACH_SAFE(e, head, link, next) \
	for ((e) = LIST_FIRST(head);           \
	    (e) != NULL && ((next) = LIST_NEXT(e, link), true); (e) = (next))

/* The element is complete before a reader can reach it. */
#define LIST_LINK_AT(slot, e, link)                                  \
	do {                                                         \
		__auto_type slot_ = (slot);                          \
		(e)->link.le_next = *slot_;                          \
		(e)->link.le_prev = slot_;                           \
		if (*slot_ != NULL)                                  \
			(*slot_)->link.le_prev = &(e)->link.le_next; \
		__compiler_membar();                                 \
		*slot_ = (e);                                        \
	} while (0)
#define LIST_INSERT_HEAD(head, e, link) LIST_LINK_AT(&LIST_FIRST(head), e, link)
#define LIST_INSERT_AFTER(at, e, link) \
	LIST_LINK_AT(&LIST_NEXT(at, link), e, link)
#define LIST_REMOVE(e, link)                                                  \
	do {                                                                  \
		KASSERT(*(e)->link.le_prev == (e),                            \
		    ("removing an element that is not on its list"));         \
		*(e)->link.le_prev = LIST_NEXT(e, link);                      \
		if (LIST_NEXT(e, link) != NULL)                               \
			LIST_NEXT(e, link)->link.le_prev = (e)->link.le_prev; \
	} while (0)

#define CK_LIST_HEAD LIST_HEAD
#define CK_LIST_ENTRY LIST_ENTRY
#define CK_LIST_FIRST LIST_FIRST
#define CK_LIST_NEXT LIST_NEXT
#define CK_LIST_EMPTY LIST_EMPTY
#define CK_LIST_INIT LIST_INIT
#define CK_LIST_FOREACH LIST_FOREACH
#define CK_LIST_FOREACH_SAFE LIST_FOREACH_SAFE
#define CK_LIST_INSERT_HEAD LIST_INSERT_HEAD
#define CK_LIST_REMOVE LIST_REMOVE

#define TAILQ_HEAD(name, type)          \
	struct name {                   \
		struct type *tqh_first; \
		struct type **tqh_last; \
	}
#define TAILQ_HEAD_INITIALIZER(head) { NULL, &(head).tqh_first }
#define TAILQ_ENTRY(type)               \
	struct {                        \
		struct type *tqe_next;  \
		struct type **tqe_prev; \
	}
#define TAILQ_FIRST(head) ((head)->tqh_first)
#define TAILQ_NEXT(e, link) ((e)->link.tqe_next)
#define TAILQ_EMPTY(head) (TAILQ_FIRST(head) == NULL)
#define TAILQ_INIT(head) \
	((void)(*((head)->tqh_last = &(head)->tqh_first) = NULL))
#define TAILQ_FOREACH(e, head, link) \
	for ((e) = TAILQ_FIRST(head); (e) != NULL; (e) = TAILQ_NEXT(e, link))
#define TAILQ_FOREACH_SAFE(e, head, link, next) \
	for ((e) = TAILQ_FIRST(head);           \
	    (e) != NULL && ((next) = TAILQ_NEXT(e, link), true); (e) = (next))
#define TAILQ_INSERT_TAIL(head, e, link)                 \
	do {                                             \
		TAILQ_NEXT(e, link) = NULL;              \
		(e)->link.tqe_prev = (head)->tqh_last;   \
		*(e)->link.tqe_prev = (e);               \
		(head)->tqh_last = &TAILQ_NEXT(e, link); \
	} while (0)
#define TAILQ_REMOVE(head, e, link)                                        \
	do {                                                               \
		__auto_type next_ = TAILQ_NEXT(e, link);                   \
		*(e)->link.tqe_prev = next_;                               \
		*(next_ != NULL ? &next_->link.tqe_prev :                  \
				  &(head)->tqh_last) = (e)->link.tqe_prev; \
	} while (0)
