#include "harness/engine/qemu/binary.h"

#include "harness/util/file.h"

Elf64_Shdr *
binary_section(const struct binary *b, size_t index)
{
	return (elf64_getshdr(elf_getscn(b->elf, index)));
}

const char *
binary_name_of(const struct binary *b, const Elf64_Sym *sym)
{
	return (sym->st_name < b->strings->d_size ?
		(char *)b->strings->d_buf + sym->st_name :
		"");
}

const Elf64_Sym *
binary_find(const struct binary *b, const char *name)
{
	return (g_hash_table_lookup(b->defined, name));
}

/* Copy a variable's first value.  False if the file does not hold it. */
bool
binary_value(const struct binary *b, const char *name, void *value, size_t size)
{
	const Elf64_Sym *sym = binary_find(b, name);
	const Elf64_Shdr *h = sym != nullptr ?
	    binary_section(b, sym->st_shndx) :
	    nullptr;
	uint64_t offset;

	if (h == nullptr || h->sh_type != SHT_PROGBITS || h->sh_size < size)
		return (false);
	offset = sym->st_value - (b->header->e_type == ET_REL ? 0 : h->sh_addr);
	if (offset > h->sh_size - size)
		return (false);
	memcpy(
	    value, elf_rawfile(b->elf, nullptr) + h->sh_offset + offset, size);
	return (true);
}

/* Locals come first in the table, so globals replace them. */
static bool
read_symbols(struct binary *b, size_t index)
{
	Elf_Data *table = elf_getdata(elf_getscn(b->elf, index), nullptr);

	b->strings = elf_rawdata(
	    elf_getscn(b->elf, binary_section(b, index)->sh_link), nullptr);
	if (table == nullptr || b->strings == nullptr ||
	    b->strings->d_buf == nullptr || b->strings->d_size == 0 ||
	    ((char *)b->strings->d_buf)[b->strings->d_size - 1] != '\0')
		return (false);
	b->symbol_section = index;
	b->symbols = table->d_buf;
	b->nsymbols = table->d_size / sizeof(*b->symbols);
	for (Elf64_Sym *s = b->symbols; s < b->symbols + b->nsymbols; s++)
		if (s->st_shndx != SHN_UNDEF)
			g_hash_table_insert(
			    b->defined, (void *)binary_name_of(b, s), s);
	return (true);
}

static bool
read_sections(struct binary *b, GError **err)
{
	const Elf64_Shdr *h;

	for (size_t i = 0; i < b->header->e_shnum; i++) {
		if ((h = binary_section(b, i)) == nullptr ||
		    (h->sh_type != SHT_NOBITS &&
			(h->sh_offset > b->size ||
			    h->sh_size > b->size - h->sh_offset)) ||
		    (h->sh_type == SHT_SYMTAB && !read_symbols(b, i)))
			return (bad_input(err,
			    "%s: damaged; is the file cut short?", b->name));
	}
	return (b->nsymbols > 0 ||
	    bad_input(err, "%s: it has no symbol table", b->name));
}

/* The bytes must last, and stay unchanged. */
struct binary *
binary_open(const char *name, const void *bytes, size_t size, GError **err)
{
	g_autofree struct binary *b = g_new0(struct binary, 1);

	elf_version(EV_CURRENT);
	b->name = name;
	b->size = size;
	b->elf = elf_memory((char *)bytes, size);
	b->defined = g_hash_table_new(g_str_hash, g_str_equal);
	b->header = elf64_getehdr(b->elf);
	if (b->header == nullptr || b->header->e_machine != EM_X86_64 ||
	    b->header->e_ident[EI_DATA] != ELFDATA2LSB) {
		(void)bad_input(err, "%s: not an amd64 ELF file%s", name,
		    size > 2 && memcmp(bytes, "\x1F\x8B", 2) == 0 ?
			"; decompress it first" :
			"");
		return (nullptr);
	}
	return (read_sections(b, err) ? g_steal_pointer(&b) : nullptr);
}

struct binary *
binary_read(const char *path, GError **err)
{
	const GString *data = file_read(path, MAX_BINARY, err);

	return (data != nullptr ? binary_open(path, data->str, data->len, err) :
				  nullptr);
}
