/*
 * A privileged instruction is two or three bytes long, and a jump is five.  So
 * a site and enough of its neighbours move to a trampoline, where the site
 * becomes a call.  Where no neighbour can move, it becomes UD2, and the trap
 * leads to its trampoline.
 */
#include "harness/engine/internal.h"

#define JUMP_LENGTH 5
#define THUNK_STRIDE 64
#define MAX_TRAMPOLINE 96

#define OP_CALL 0xE8
#define OP_JMP 0xE9
#define OP_ESCAPE 0x0F
#define OP_JCC 0x80
#define OP_UD2 0x0B
#define OP_INT3 0xCC
#define OP_REX_W 0x48
#define OP_XCHG_RAX 0x90

extern const char site_thunks[];

static_assert(SITE_UNMODELLED == 10, "thunk.S has one thunk for each kind");

static uintptr_t
site_thunk(enum site_kind kind)
{
	return ((uintptr_t)site_thunks + (uintptr_t)kind * THUNK_STRIDE);
}

static uint8_t *
put_relative(uint8_t *at, uint8_t opcode, uintptr_t target)
{
	int32_t distance = (int32_t)(target - (uintptr_t)at - JUMP_LENGTH);

	*at = opcode;
	memcpy(at + 1, &distance, sizeof(distance));
	return (at + JUMP_LENGTH);
}

static uint8_t *
put_exchange(uint8_t *at, unsigned operand)
{
	if (operand != 0) {
		*at++ = OP_REX_W | operand >> 3;
		*at++ = OP_XCHG_RAX | (operand & 7);
	}
	return (at);
}

static uint8_t *
put_site(uint8_t *at, const struct instruction *in)
{
	at = put_exchange(at, in->operand);
	at = put_relative(at, OP_CALL, site_thunk(in->site));
	return (put_exchange(at, in->operand));
}

static uint8_t *
put_instruction(uint8_t *at, const struct instruction *in)
{
	if (in->site != SITE_NONE)
		return (put_site(at, in));
	if (in->motion == MOVES_AS_JUMP)
		return (put_relative(at, OP_JMP, in->target));
	if (in->motion == MOVES_AS_BRANCH) {
		*at = OP_ESCAPE;
		return (
		    put_relative(at + 1, OP_JCC | in->condition, in->target));
	}
	return (
	    (uint8_t *)mempcpy(at, (void *)(uintptr_t)in->address, in->length));
}

static uintptr_t
end_of(const struct instruction *in)
{
	return ((uintptr_t)in->address + in->length);
}

/* Whether `second' can share a trampoline with the instruction before it. */
static bool
are_joinable(const struct instruction *second)
{
	return (!second->is_entry && end_of(second - 1) == second->address);
}

/* Widen [*first, *last] around a site, within [least, most], to fit a jump. */
static bool
find_window(const struct instruction **first, const struct instruction **last,
    const struct instruction *least, const struct instruction *most)
{
	while (end_of(*last) - (*first)->address < JUMP_LENGTH) {
		/* Backwards first: the next site may need what follows. */
		if (*first > least && are_joinable(*first) &&
		    (*first)[-1].motion != STAYS)
			--*first;
		else if (*last < most && are_joinable(*last + 1) &&
		    (*last)[1].motion != STAYS)
			++*last;
		else
			return (false);
	}
	return (true);
}

static uint8_t *
put_trampoline(struct subject *s, uint8_t *at, const struct instruction *first,
    const struct instruction *last)
{
	struct moved m;

	for (const struct instruction *in = first; in <= last; in++) {
		m = (struct moved){ (uint32_t)(uintptr_t)at, in->address };
		g_array_append_val(s->moved, m);
		at = put_instruction(at, in);
	}
	return (put_relative(at, OP_JMP, end_of(last)));
}

static void
put_trap(const struct instruction *in)
{
	uint8_t *home = (uint8_t *)(uintptr_t)in->address;

	home[0] = in->length == 1 ? OP_INT3 : OP_ESCAPE;
	if (in->length > 1)
		home[1] = OP_UD2;
}

void
rewrite_sites(struct subject *s)
{
	const struct instruction *first, *in, *last, *least, *most;
	struct range spare = s->module->spare_code;
	uint8_t *at = (uint8_t *)spare.start, *home, *trampoline;

	least = INSTRUCTION(s->code, 0);
	most = least + s->code->len - 1;
	for (in = least; s->code->len > 0 && in <= most; in++) {
		if (in->site == SITE_NONE)
			continue;
		put_trap(in);
		if (in->site == SITE_UNMODELLED ||
		    !range_has(spare, (uintptr_t)at + MAX_TRAMPOLINE))
			continue;
		first = last = in;
		if (!find_window(&first, &last, least, most)) {
			at = put_trampoline(s, at, in, in);
			continue;
		}
		trampoline = at;
		at = put_trampoline(s, at, first, last);
		home = (uint8_t *)(uintptr_t)first->address;
		memset(home, OP_INT3, end_of(last) - first->address);
		put_relative(home, OP_JMP, (uintptr_t)trampoline);
		least = last + 1;
	}
}

/* Where the instruction at pc has its copy, or 0. */
uintptr_t
rewrite_copy_of(const struct subject *s, uintptr_t pc)
{
	const struct moved *m;

	for (unsigned i = 0; i < s->moved->len; i++)
		if ((m = &g_array_index(s->moved, struct moved, i))->from == pc)
			return (m->to);
	return (0);
}
