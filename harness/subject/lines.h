/* The source line of an address, quickly, and with its text where we have it.
 */
#ifndef SUBJECT_LINES_H
#define SUBJECT_LINES_H

#include "harness/subject/subject.h"

/* Both strings are interned.  Without the text, `name' is the location. */
struct place {
	const char *location; /* "file:number" */
	const char *name;
};

/* source.c */
uintptr_t subject_original_pc(const struct subject *s, uintptr_t pc);
const char *subject_file_name(const struct subject *s, const char *file);

/* lines.c.  Workers share the index if their parent has made it. */
void lines_index(const struct subject *s);
char *lines_text(const struct subject *s, const char *location);
const struct place *lines_place(const struct subject *s, uint32_t return_pc);

#endif
