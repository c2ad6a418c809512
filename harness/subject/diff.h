/* Unified diffs, as tools write them and as web pages mangle them. */
#ifndef SUBJECT_DIFF_H
#define SUBJECT_DIFF_H

#include "harness/util/error.h"

/* A line of text, and where a person would find it. */
struct line {
	const char *text;
	const char *file;
	unsigned number;
};

/* Neighbouring removed and added lines, with the context on both sides. */
struct change {
	GArray *before; /* of struct line, like the next three */
	GArray *removed;
	GArray *added;
	GArray *after;
	unsigned old_line;
};

struct hunk {
	struct line header;
	const char *heading; /* what follows the second @@ */
	GArray *changes;     /* of struct change */
};

struct file_diff {
	struct line header;
	char *path;
	bool is_new;
	const char *unusable; /* "deleted", "renamed", "binary"; or NULL */
	GArray *hunks;	      /* of struct hunk */
};

#define LINE(lines, i) g_array_index(lines, struct line, i)

GArray *lines_new(void);
GArray *lines_split(const char *text, const char *file);

/* An array of struct file_diff, which points into the lines' text. */
GArray *diff_parse(const GArray *lines, GError **err);

#endif
