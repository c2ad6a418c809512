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
	unsigned old_line; /* the first that it removes, or that follows it */
};

struct hunk {
	struct line header;
	const char *heading; /* what follows the second @@ */
	GArray *body;	     /* of struct line, with their marks */
	unsigned old_line;
	bool is_loose; /* its context lines have no mark */
};

struct file_diff {
	struct line header;
	char *path;
	bool is_new;
	const char *unusable; /* "deleted", "renamed", "binary"; or NULL */
	GArray *hunks;	      /* of struct hunk */
};

#define LINE(lines, i) g_array_index(lines, struct line, i)
#define FILE_DIFF(files, i) (&g_array_index(files, struct file_diff, i))
#define HUNK(file, i) (&g_array_index((file)->hunks, struct hunk, i))
#define CHANGE_AT(changes, i) (&g_array_index(changes, struct change, i))

/* hunk.c */
GArray *lines_new(void);
GArray *lines_split(const char *text, const char *file);
int mark_of(const struct line *line);
unsigned hunk_count_changes(const struct hunk *h);
/* Of struct change.  Each has its own copy of its context, so count first. */
GArray *hunk_changes(const struct hunk *h);

/* An array of struct file_diff, which points into the lines' text. */
GArray *diff_parse(const GArray *lines, GError **err);

#endif
