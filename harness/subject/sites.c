/* Compilers keep data out of amd64 code, so a linear disassembly is exact. */
#include "harness/subject/sites.h"

#include <Zydis/Zydis.h>
#include <stdlib.h>

#define OP_READ_CONTROL 0x20
#define OP_WRITE_CONTROL 0x22
#define REGISTER_RSP 4
#define REPEATS \
	(ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)

static unsigned
operand_of(const ZydisDecodedInstruction *in)
{
	return (in->raw.rex.B << 3 | in->raw.modrm.rm);
}

static bool
moves_cr4(const ZydisDecodedInstruction *in)
{
	return (in->mnemonic == ZYDIS_MNEMONIC_MOV &&
	    in->opcode_map == ZYDIS_OPCODE_MAP_0F &&
	    (in->opcode == OP_READ_CONTROL || in->opcode == OP_WRITE_CONTROL) &&
	    in->raw.rex.R == 0 && in->raw.modrm.reg == 4 &&
	    operand_of(in) != REGISTER_RSP);
}

static enum site_kind
site_of(const ZydisDecodedInstruction *in)
{
	if (moves_cr4(in))
		return (in->opcode == OP_READ_CONTROL ? SITE_READ_CR4 :
							SITE_WRITE_CR4);
	switch (in->mnemonic) {
	case ZYDIS_MNEMONIC_RDMSR:
		return (SITE_RDMSR);
	case ZYDIS_MNEMONIC_WRMSR:
		return (SITE_WRMSR);
	case ZYDIS_MNEMONIC_RDPMC:
		return (SITE_RDPMC);
	case ZYDIS_MNEMONIC_RDTSC:
		return (SITE_RDTSC);
	case ZYDIS_MNEMONIC_RDTSCP:
		return (SITE_RDTSCP);
	case ZYDIS_MNEMONIC_RDPRU:
		return (SITE_RDPRU);
	case ZYDIS_MNEMONIC_CPUID:
		return (SITE_CPUID);
	case ZYDIS_MNEMONIC_PAUSE:
		return (SITE_PAUSE);
	case ZYDIS_MNEMONIC_CLI:
	case ZYDIS_MNEMONIC_STI:
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_RDRAND:
	case ZYDIS_MNEMONIC_RDSEED:
		return (SITE_UNMODELLED);
	default:
		return ((in->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) != 0 ?
			SITE_UNMODELLED :
			SITE_NONE);
	}
}

static enum motion
motion_of(const ZydisDecodedInstruction *in)
{
	bool is_direct = in->raw.imm[0].is_relative;

	switch (in->meta.category) {
	case ZYDIS_CATEGORY_UNCOND_BR:
		return (is_direct ? MOVES_AS_JUMP : STAYS);
	case ZYDIS_CATEGORY_COND_BR:
		/* Jcc is 7x or 0F 8x; LOOP and JRCXZ have no long form. */
		return (in->opcode >> 4 == 0x7 || in->opcode >> 4 == 0x8 ?
			MOVES_AS_BRANCH :
			STAYS);
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_INTERRUPT:
		return (STAYS);
	default:
		return ((in->attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0 ?
			STAYS :
			MOVES_AS_IS);
	}
}

static bool
is_transfer(const ZydisDecodedInstruction *in)
{
	return (in->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE);
}

static bool
is_trap(const ZydisDecodedInstruction *in)
{
	return (in->mnemonic == ZYDIS_MNEMONIC_UD0 ||
	    in->mnemonic == ZYDIS_MNEMONIC_UD1 ||
	    in->mnemonic == ZYDIS_MNEMONIC_UD2 ||
	    in->mnemonic == ZYDIS_MNEMONIC_INT3);
}

static void
scan_section(GArray *code, const ZydisDecoder *decoder, struct range r)
{
	ZydisDecodedInstruction in;
	struct instruction out;

	for (uintptr_t at = r.start; range_has(r, at); at += out.length) {
		out = (struct instruction){ (uint32_t)at, .length = 1,
			.site = SITE_NONE, .motion = STAYS, .is_trap = true };
		if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, nullptr,
			(void *)at, r.start + r.size - at, &in))) {
			out.length = in.length;
			out.site = site_of(&in);
			out.motion = out.site == SITE_NONE ? motion_of(&in) :
							     STAYS;
			out.ends_block = out.site != SITE_NONE ||
			    is_transfer(&in);
			out.repeats = (in.attributes & REPEATS) != 0;
			out.is_trap = is_trap(&in);
			out.operand = moves_cr4(&in) ? operand_of(&in) : 0;
			out.condition = in.opcode & 0xF;
			if (in.raw.imm[0].is_relative)
				out.target = (uint32_t)(at + in.length +
				    in.raw.imm[0].value.s);
		}
		g_array_append_val(code, out);
	}
}

static int
compare_address(const void *key, const void *element)
{
	const struct instruction *in = element;
	uintptr_t address = *(const uintptr_t *)key;

	return (
	    address < in->address ? -1 : address >= in->address + in->length);
}

/* The one that includes this byte, or NULL. */
struct instruction *
instruction_at(const GArray *code, uintptr_t address)
{
	if (code->len == 0)
		return (nullptr);
	return (bsearch(&address, code->data, code->len,
	    sizeof(struct instruction), compare_address));
}

static void
mark_entry(GArray *code, uintptr_t address)
{
	struct instruction *in = instruction_at(code, address);

	if (in != nullptr)
		in->is_entry = true;
}

GArray *
sites_scan(const struct module *m)
{
	GArray *code = g_array_new(FALSE, FALSE, sizeof(struct instruction));
	const struct section *s;
	ZydisDecoder decoder;

	ZydisDecoderInit(
	    &decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (unsigned i = 0; i < m->sections->len; i++)
		if ((s = &g_array_index(m->sections, struct section, i))
			->is_code)
			scan_section(code, &decoder, s->range);
	for (unsigned i = 0; i < m->entries->len; i++)
		mark_entry(code, g_array_index(m->entries, uintptr_t, i));
	for (unsigned i = 0; i < code->len; i++)
		if (INSTRUCTION(code, i)->target != 0)
			mark_entry(code, INSTRUCTION(code, i)->target);
	return (code);
}
