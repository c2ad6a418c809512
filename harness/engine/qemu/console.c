/* A guest in words: its addresses as symbols, and what its console says. */
#include "harness/engine/qemu/qemu.h"

/* Of a backtrace, in a finding's message.  The log has all of it. */
#define FRAMES_SHOWN 6

/* "function+0x12", or NULL. */
static char *
symbolise(const struct placed *p, uint64_t pc)
{
	const struct binary *b = p->binary;
	uint64_t start;

	for (const Elf64_Sym *s = b->symbols; s < b->symbols + b->nsymbols; s++)
		if (GELF_ST_TYPE(s->st_info) == STT_FUNC &&
		    (start = placed_address(p, s)) != 0 &&
		    pc - 1 - start < s->st_size)
			return (g_strdup_printf(
			    "%s+%#" PRIx64, binary_name_of(b, s), pc - start));
	return (nullptr);
}

/*
 * Logs every frame.  Returns a line of them, from the driver's innermost if
 * there is one, and without the probe's.
 */
char *
backtrace_format(const struct image *im, const struct subject *s,
    const struct backtrace *b, GString *log)
{
	g_autoptr(GString) line = g_string_new(nullptr);
	bool in_driver = false;
	struct trail trail;
	int shown = 0;

	for (int i = 0; i < BACKTRACE_DEPTH && b->pc[i] != 0; i++) {
		g_autofree char *name = nullptr, *place = nullptr;
		char *ours = symbolise(&im->probe, b->pc[i]);

		trail = (struct trail){ { image_to_subject(
		    im, s, (uint32_t)b->pc[i]) } };
		place = subject_locate(s, &trail);
		name = ours != nullptr ?
		    ours :
		    symbolise(
			trail.pc[0] != 0 ? &im->driver : &im->kernel, b->pc[i]);
		g_string_append_printf(log, "  %#" PRIx64 " %s%s%s\n", b->pc[i],
		    name != nullptr ? name : "?", *place != '\0' ? " at " : "",
		    place);
		if (trail.pc[0] != 0 && !in_driver) {
			in_driver = true;
			g_string_truncate(line, shown = 0);
		}
		if (ours == nullptr && name != nullptr &&
		    shown++ < FRAMES_SHOWN)
			g_string_append_printf(
			    line, "%s%s", line->len > 0 ? " < " : "", name);
	}
	return (g_strdup(line->str));
}

/* Why a guest that never began might have stopped. */
char *
console_last_words(const char *text)
{
	g_autofree char *copy = g_strchomp(g_strdup(text));
	const char *line = strstr(copy, "KLD ");

	if (line == nullptr && (line = strstr(copy, "panic: ")) == nullptr)
		line = strrchr(copy, '\n') != nullptr ?
		    strrchr(copy, '\n') + 1 :
		    copy;
	return (g_strndup(line, strcspn(line, "\n")));
}

static void
add_command(GString *line, const char *command)
{
	g_autofree char *quoted = g_shell_quote(command);

	g_string_append_printf(line, " -ex %s", quoted);
}

static void
add_symbols(GString *line, const struct placed *p)
{
	g_autofree char *path = g_strescape(p->binary->name, nullptr);
	g_autoptr(GString) command = g_string_new(nullptr);
	const struct binary *b = p->binary;
	const Elf64_Shdr *h;

	g_string_printf(command, "add-symbol-file \"%s\"", path);
	for (size_t i = 0;
	    b->header->e_type == ET_REL && i < b->header->e_shnum; i++)
		if (((h = binary_section(b, i))->sh_flags & SHF_ALLOC) != 0 &&
		    h->sh_size > 0)
			g_string_append_printf(command, " -s %s %#" PRIx64,
			    elf_strptr(
				b->elf, b->header->e_shstrndx, h->sh_name),
			    p->addresses[i]);
	add_command(line, command->str);
}

void
gdb_explain(const struct guest *g, const struct image *im)
{
	g_autofree char *socket = g_canonicalize_filename(
	    g->gdb_socket, nullptr);
	g_autofree char *target = g_strconcat(
	    "target remote ", socket, nullptr);
	g_autoptr(GString) line = g_string_new("gdb");

	add_command(line, "set confirm off");
	add_command(line, "set architecture i386:x86-64");
	if (g->probe != nullptr)
		add_symbols(line, &im->kernel);
	if (!g->has_hwpmc)
		add_symbols(line, &im->driver);
	add_command(line, target);
	fprintf(stderr, "The guest waits for a debugger:\n%s\n", line->str);
}
