/* Whole files, in and out, and the files built into the program. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <stdio.h>

#include "harness/util/error.h"

#define MIB ((size_t)1024 * 1024)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* A file that appears under its name complete, or not at all. */
struct output {
	FILE *stream;
	char *path;
	char *temporary; /* NULL where the path is no regular file */
};

struct builtin_file {
	const char *path; /* as in the source tree */
	const char *text;
};

/* Sorted by path, and ended by an empty entry. */
extern const struct builtin_file builtin_files[];

const char *builtin_text(const char *path);

FILE *file_open(const char *path, GError **err);
GString *file_read(const char *path, size_t limit, GError **err);
bool file_check_text(GString *data, const char *path, GError **err);
char *file_read_text(const char *path, size_t limit, GError **err);
bool file_write(const char *path, const char *text, GError **err);
void file_remove_tree(const char *path);

/* output.c */
bool output_is_standard(const char *path);
bool output_spares(const char *path, const char *input, GError **err);
bool outputs_spare(char *const *paths, const char *input, GError **err);
bool output_open(struct output *out, const char *path, GError **err);
bool output_takes_binary(const struct output *out, GError **err);
bool output_close(struct output *out, GError **err);
void output_discard(struct output *out);

#endif
