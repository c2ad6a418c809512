/* A built module: its sections, relocations, DWARF and instructions. */
#include <elf.h>
#include <string.h>

#include "harness/subject/subject.h"
#include "tests/fuzz/fuzz.h"

/* Half the imports are bound, and half are missing. */
static uintptr_t
resolve(const char *name)
{
	return (strlen(name) % 2 == 0 ? (uintptr_t)resolve : 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	GError *error = nullptr;
	struct subject *s;

	if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0)
		return (0);
	s = subject_open(fuzz_file(data, size), BUILD_CHECKED, resolve, &error);
	fuzz_check(s != nullptr, &error);
	if (s != nullptr) {
		g_free(subject_locate(
		    s, &(struct trail){ { (uint32_t)s->sample_start + 1 } }));
		dwfl_end(s->debug->session);
		g_array_unref(s->code);
	}
	return (0);
}
