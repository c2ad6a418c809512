/* Where the native engine has its rules, the probe has the way to the host. */
#include <stdio.h>

#include "harness/engine/qemu/guest/probe/probe.h"

struct call *latest_call;

static unsigned filled; /* chunks */
static struct wire_record *record;

static struct chunk *
chunk(void)
{
	return (&handover->chunks[filled % 2]);
}

static void
ring(void)
{
	__asm__ volatile("outb %%al, %0" : : "N"(DOORBELL_PORT) : "memory");
	filled++;
}

static void
begin(enum wire_type type)
{
	if (chunk()->used > CHUNK_SIZE - MAX_RECORD)
		ring();
	record = (void *)(chunk()->records + chunk()->used);
	*record = (struct wire_record){ type };
}

static void *
extend(size_t size)
{
	char *end = (char *)(record + 1) + record->size;

	record->size += wire_align(size);
	return (end);
}

static void
commit(void)
{
	__atomic_store_n(&chunk()->used,
	    chunk()->used + sizeof(*record) + record->size, __ATOMIC_RELEASE);
}

static void *
carry(const void *pointer, size_t size)
{
	const char *object;

	memcpy(&object, pointer, sizeof(object));
	if (object == nullptr)
		return (nullptr);
	if (size != WIRE_STRING)
		return (memcpy(extend(size), object, size));
	size = MIN(strlen(object) + 1, MAX_TEXT);
	g_strlcpy(extend(size), object, size);
	return (nullptr);
}

static void
send(enum wire_type type, const void *object, size_t size)
{
	begin(type);
	carry(&object, size);
	commit();
}

void
rules_begin(const struct facts *f, const struct rule *extra)
{
	send(WIRE_FACTS, f, sizeof(*f));
}

struct event *
history_next(int cpu)
{
	static struct event ev;

	return (&ev);
}

static void
send_backtrace(void)
{
	static struct backtrace b; /* An NMI's stack is one page. */

	unwind(&b);
	send(WIRE_BACKTRACE, &b, sizeof(b));
}

void
rules_observe(const struct event *ev)
{
	struct wire_event *w;

	if (ev->kind == EV_CALL) {
		latest_call = ev->call;
		handover->pulse->calls++;
		if (ev->call->op == OP_START || ev->call->starts_pmc)
			clock_start();
	}
	if (ev->kind == EV_PANIC || ev->kind == EV_GP)
		send_backtrace();
	begin(WIRE_EVENT);
	w = extend(sizeof(*w));
	w->event = *ev;
	w->call = *ev->call;
	engine_trail(&w->trail);
	wire_carry(&w->event, kern.config.callchaindepth, carry);
	commit();
}

/* The host ends the machine. */
void
run_end(void)
{
	send(WIRE_END, nullptr, 0);
	ring();
	for (;;)
		__asm__ volatile("cli; hlt");
}

void
run_cannot(const char *format, ...)
{
	static char text[MAX_TEXT];
	va_list ap;

	va_start(ap, format);
	vsnprintf(text, sizeof(text), format, ap);
	va_end(ap);
	send_backtrace();
	send(WIRE_CANNOT, text, WIRE_STRING);
	run_end();
}
