/* Laying out a guest's memory, and describing it, as loader(8) would. */
#include <sys/mman.h>

#include <errno.h>
#include <unistd.h>

#include "harness/engine/qemu/qemu.h"
#include "harness/util/file.h"

#define PAGE ((uint64_t)BSD_PAGE_SIZE)
#define RB_SERIAL 0x1000
#define LOW_MEMORY 0x9F000
#define FIRMWARE_ROOM (2 * MIB) /* at the top, for the ACPI tables */
#define SMAP_MEMORY 1

struct smap {
	uint64_t base, length;
	uint32_t type;
} __attribute__((packed));

void
image_create(struct image *im, uint64_t size)
{
	*im = (struct image){ memfd_create("guest", MFD_CLOEXEC), .size = size,
		.metadata = g_byte_array_new() };
	if (im->fd < 0 || ftruncate(im->fd, (off_t)size) != 0 ||
	    (im->memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
		 MAP_SHARED, im->fd, 0)) == MAP_FAILED)
		run_cannot(
		    "cannot make the guest's memory: %s", g_strerror(errno));
}

void *
image_at(const struct image *im, uint64_t address)
{
	if (address - KERNBASE >= im->size - FIRMWARE_ROOM)
		run_cannot("a file has an address, %#" PRIx64
			   ", outside the guest's memory",
		    address);
	return (im->memory + (address - KERNBASE));
}

/* Returns a physical address.  With no data, it is left zero. */
static uint64_t
append(struct image *im, const void *data, size_t size, uint64_t alignment)
{
	uint64_t at = (im->used + alignment - 1) / alignment * alignment;

	if (size > im->size || at + size > im->size - FIRMWARE_ROOM)
		run_cannot("the guest's files do not fit in its memory");
	if (data != nullptr)
		memcpy(im->memory + at, data, size);
	im->used = at + size;
	return (at);
}

uint64_t
image_put(struct image *im, const void *data, size_t size)
{
	return (KERNBASE + append(im, data, size, 2 * sizeof(uint64_t)));
}

static void
record(struct image *im, uint32_t type, const void *data, size_t size)
{
	const uint32_t head[] = { type, (uint32_t)size };
	const uint64_t padding = 0;

	g_byte_array_append(im->metadata, (const void *)head, sizeof(head));
	g_byte_array_append(im->metadata, data, size);
	g_byte_array_append(
	    im->metadata, (const void *)&padding, wire_align(size) - size);
}

static void
record_word(struct image *im, uint32_t type, uint64_t value)
{
	record(im, type, &value, sizeof(value));
}

/* For the file that lies from `start' to the end of what is loaded. */
static void
record_file(
    struct image *im, const char *name, const char *type, uint64_t start)
{
	append(im, nullptr, 0, PAGE);
	record(im, MODINFO_NAME, name, strlen(name) + 1);
	record(im, MODINFO_TYPE, type, strlen(type) + 1);
	record_word(im, MODINFO_ADDR, start);
	record_word(im, MODINFO_SIZE, im->used - start);
}

static uint64_t
append_sized(struct image *im, const void *data, uint64_t size)
{
	uint64_t at = append(im, &size, sizeof(size), sizeof(size));

	append(im, data, size, 1);
	append(im, nullptr, 0, sizeof(size));
	return (at);
}

/* Returns the address of the dynamic section. */
static uint64_t
load_segments(struct image *im, const struct binary *b)
{
	const char *bytes = elf_rawfile(b->elf, nullptr);
	uint64_t dynamic = 0;
	GElf_Phdr h;

	for (int i = 0; gelf_getphdr(b->elf, i, &h) != nullptr; i++) {
		if (h.p_type == PT_DYNAMIC)
			dynamic = h.p_vaddr;
		if (h.p_type != PT_LOAD)
			continue;
		memcpy(image_at(im, h.p_vaddr), bytes + h.p_offset, h.p_filesz);
		im->used = MAX(im->used, h.p_vaddr - KERNBASE + h.p_memsz);
	}
	return (dynamic);
}

/* It must come first. */
struct placed
image_add_kernel(
    struct image *im, const struct binary *b, const GString *environment)
{
	const struct smap memory[] = { { 0, LOW_MEMORY, SMAP_MEMORY },
		{ MIB, im->size - MIB - FIRMWARE_ROOM, SMAP_MEMORY } };
	struct placed p = { b, g_new0(uint64_t, b->header->e_shnum) };
	uint64_t dynamic = load_segments(im, b), symbols, symbols_end;

	for (size_t i = 0; i < b->header->e_shnum; i++)
		p.addresses[i] = binary_section(b, i)->sh_addr;
	symbols = append_sized(
	    im, b->symbols, b->nsymbols * sizeof(*b->symbols));
	append_sized(im, b->strings->d_buf, b->strings->d_size);
	symbols_end = im->used;
	record_file(im, "/boot/kernel/kernel", "elf kernel", 2 * MIB);
	record_word(im, MODINFO_SSYM, symbols);
	record_word(im, MODINFO_ESYM, symbols_end);
	record_word(im, MODINFO_DYNAMIC, dynamic);
	record_word(im, MODINFO_ENVP,
	    append(im, environment->str, environment->len + 1, PAGE));
	record(im, MODINFO_HOWTO, &(int){ RB_SERIAL }, sizeof(int));
	record(im, MODINFO_SMAP, memory, sizeof(memory));
	return (p);
}

static bool
is_needed(const struct binary *b, const Elf64_Shdr *h)
{
	if (h->sh_type == SHT_RELA)
		return (h->sh_info < b->header->e_shnum &&
		    (binary_section(b, h->sh_info)->sh_flags & SHF_ALLOC) != 0);
	return (h->sh_type == SHT_SYMTAB || h->sh_type == SHT_STRTAB);
}

/* The kernel will link it.  Its allocated sections come first. */
struct placed
image_add_module(struct image *im, const struct binary *b, const char *name)
{
	size_t count = b->header->e_shnum;
	g_autofree Elf64_Shdr *headers = g_new(Elf64_Shdr, count);
	struct placed p = { b, g_new0(uint64_t, count) };
	const char *bytes = elf_rawfile(b->elf, nullptr);
	uint64_t start = append(im, nullptr, 0, PAGE);
	Elf64_Shdr *h;

	for (size_t i = 0; i < 2 * count; i++) {
		h = &headers[i % count];
		if (i < count) {
			*h = *binary_section(b, i);
			h->sh_addr = 0;
		}
		if (i < count ? (h->sh_flags & SHF_ALLOC) == 0 :
				!is_needed(b, h))
			continue;
		h->sh_addr = append(im,
		    h->sh_type != SHT_NOBITS ? bytes + h->sh_offset : nullptr,
		    h->sh_size, CLAMP(h->sh_addralign, 1, PAGE));
		p.addresses[i % count] = KERNBASE + h->sh_addr;
	}
	record_file(im, name, "elf obj module", start);
	record(im, MODINFO_ELFHDR, b->header, sizeof(*b->header));
	record(im, MODINFO_SHDR, headers, count * sizeof(*headers));
	return (p);
}

void
image_add_disk(struct image *im, const void *data, size_t size)
{
	record_file(im, "root", "md_image", append(im, data, size, PAGE));
}

void
image_finish(struct image *im)
{
	struct {
		uint32_t unused[2], metadata, end;
		uint64_t entry;
	} parameters = { .entry = im->kernel.binary->header->e_entry };

	record(im, 0, "", 0);
	parameters.metadata = (uint32_t)append(
	    im, im->metadata->data, im->metadata->len, PAGE);
	parameters.end = (uint32_t)append(im, nullptr, 0, PAGE);
	memcpy(im->memory + STUB_PARAMETERS, &parameters, sizeof(parameters));
}

/* 0 for a symbol that is in no loaded section. */
uint64_t
placed_address(const struct placed *p, const Elf64_Sym *sym)
{
	if (sym == nullptr || sym->st_shndx >= p->binary->header->e_shnum ||
	    p->addresses[sym->st_shndx] == 0)
		return (0);
	return (sym->st_value +
	    (p->binary->header->e_type == ET_REL ? p->addresses[sym->st_shndx] :
						   0));
}
