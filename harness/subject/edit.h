/* Applying a change to lines that we hold: added earlier, or built in. */
#ifndef SUBJECT_EDIT_H
#define SUBJECT_EDIT_H

#include "harness/subject/diff.h"

struct edit {
	GArray *lines;
	unsigned start; /* of the lines to replace */
	unsigned length;
	size_t evidence; /* characters that matched; 0 if it does not apply */
	bool is_tied;	 /* another place is as good */
};

struct edit edit_find_in_file(GArray *lines, const struct change *c);
void edit_find_in_part(
    struct edit *best, GArray *lines, const struct change *c);
void edit_apply(const struct edit *e, const struct change *c);
const struct hunk *edit_file(GArray *lines, const struct file_diff *file);

#endif
