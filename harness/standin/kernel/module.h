/* Start-up records, modules, system calls, event handlers and sysctls. */

#define LINKER_SET(set, object)                           \
	static const void *const __CONCAT(set##_, object) \
	    __section("set_" #set) __used = &(object)

#define SI_SUB_LOCK 0x1B00000
#define SI_SUB_DRIVERS 0x3100000
#define SI_SUB_SYSCALLS 0xd800000
#define SI_SUB_SMP 0xf000000
#define SI_SUB_LAST 0xfffffff
#define SI_ORDER_FIRST 0
#define SI_ORDER_SECOND 1
#define SI_ORDER_MIDDLE 0x1000000
#define SI_ORDER_ANY 0xfffffff

struct sysinit {
	u_int subsystem;
	u_int order;
	void (*func)(const void *);
	const void *udata;
};
#define SYSINIT_IN(set, name, subsystem, order, func, arg) \
	static struct sysinit name = { subsystem, order,   \
		(void (*)(const void *))(func), (arg) };   \
	LINKER_SET(set, name)
#define SYSINIT(name, ...) SYSINIT_IN(sysinit_set, name##_init_, __VA_ARGS__)
#define SYSUNINIT(name, ...) \
	SYSINIT_IN(sysuninit_set, name##_uninit_, __VA_ARGS__)

#define LOCK_SYSINIT(name, init, destroy)                                 \
	static void name##_set_up(void *arg)                              \
	{                                                                 \
		init;                                                     \
	}                                                                 \
	static void name##_tear_down(void *arg)                           \
	{                                                                 \
		destroy;                                                  \
	}                                                                 \
	SYSINIT(name, SI_SUB_LOCK, SI_ORDER_MIDDLE, name##_set_up, NULL); \
	SYSUNINIT(name, SI_SUB_LOCK, SI_ORDER_MIDDLE, name##_tear_down, NULL)
#define MTX_SYSINIT(name, m, about, options) \
	LOCK_SYSINIT(name, mtx_init(m, about, NULL, options), mtx_destroy(m))
#define SX_SYSINIT(name, sx, about) \
	LOCK_SYSINIT(name, sx_init(sx, about), sx_destroy(sx))

enum modeventtype {
	MOD_LOAD,
	MOD_UNLOAD,
	MOD_SHUTDOWN,
	MOD_QUIESCE
};
typedef struct module *module_t;
typedef int modevent_t(module_t module, int event, void *arg);
typedef struct moduledata {
	const char *name;
	modevent_t *evhand;
	void *priv;
} moduledata_t;
void module_register_init(const void *data);
#define DECLARE_MODULE(name, data, subsystem, order) \
	SYSINIT(name##_module, subsystem, order, module_register_init, &(data))
#define MODULE_VERSION(...) struct moduledata
#define MODULE_DEPEND(...) struct moduledata

struct sysent {
	int (*sy_call)(struct thread *td, void *args);
};
struct syscall_module_data {
	modevent_t *chainevh;
	void *chainarg;
	struct sysent *new_sysent;
};
modevent_t syscall_module_handler;

#define EVENTHANDLER_PRI_FIRST 0
#define EVENTHANDLER_PRI_ANY 10000
#define EVENTHANDLER_PRI_LAST 20000
#define SHUTDOWN_PRI_FIRST EVENTHANDLER_PRI_FIRST
#define SHUTDOWN_PRI_DEFAULT EVENTHANDLER_PRI_ANY
#define SHUTDOWN_PRI_LAST EVENTHANDLER_PRI_LAST
typedef struct eventhandler_entry *eventhandler_tag;
struct eventhandler_list *eventhandler_find_list(const char *name);
eventhandler_tag eventhandler_register(struct eventhandler_list *list,
    const char *name, void *func, void *arg, int priority);
void eventhandler_deregister(
    struct eventhandler_list *list, eventhandler_tag tag);
#define EVENTHANDLER_REGISTER(name, func, arg, priority) \
	eventhandler_register(NULL, #name, func, arg, priority)
#define EVENTHANDLER_DEREGISTER(name, tag) \
	eventhandler_deregister(eventhandler_find_list(#name), tag)

/* A sysctl is only a name for a variable; its flags and parent are dropped. */
struct sysctl_oid {
	const char *oid_name;
	const volatile void *oid_arg1;
};
#define SYSCTL_INT(parent, number, name, flags, variable, ...)               \
	static struct sysctl_oid oid##parent##_##name = { #name, variable }; \
	LINKER_SET(sysctl_set, oid##parent##_##name)
#define SYSCTL_BOOL SYSCTL_INT
#define SYSCTL_COUNTER_U64 SYSCTL_INT
#define SYSCTL_LONG SYSCTL_INT
#define SYSCTL_U16 SYSCTL_INT
#define SYSCTL_U32 SYSCTL_INT
#define SYSCTL_U64 SYSCTL_INT
#define SYSCTL_UINT SYSCTL_INT
#define SYSCTL_ULONG SYSCTL_INT
#define SYSCTL_DECL(name) struct sysctl_oid
#define SYSCTL_NODE(parent, number, name, ...) \
	struct sysctl_oid oid##parent##_##name __unused

/* Nothing sets a tunable, and nothing calls a sysctl's handler. */
#define TUNABLE_INT(path, variable) struct sysctl_oid
#define TUNABLE_ULONG TUNABLE_INT
#define TUNABLE_UINT64 TUNABLE_INT
#define TUNABLE_INT_FETCH(path, variable) ((void)(variable))
#define SYSCTL_PROC(...) struct sysctl_oid
#define SYSCTL_HANDLER_ARGS                                 \
	struct sysctl_oid *oidp, void *arg1, intmax_t arg2, \
	    struct sysctl_req *req
struct sysctl_req {
	const void *newptr;
};
int sysctl_handle_int(SYSCTL_HANDLER_ARGS);
int sysctl_handle_64(SYSCTL_HANDLER_ARGS);
