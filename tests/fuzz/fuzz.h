/* What libFuzzer's targets share. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/util/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as a file in the fuzzer's own folder, for readers of paths. */
static inline const char *
fuzz_file(const uint8_t *data, size_t size)
{
	unlink("input");
	if (!g_file_set_contents_full("input", (const char *)data, (gssize)size,
		G_FILE_SET_CONTENTS_NONE, 0600, nullptr))
		g_error("cannot write the input");
	return ("input");
}

/* A reader either succeeds, or says why it does not. */
static inline void
fuzz_check(bool ok, GError **error)
{
	g_assert(ok == (*error == nullptr));
	g_clear_error(error);
}

#endif
