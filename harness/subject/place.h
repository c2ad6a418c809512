/* Finding the seam for lines that a diff adds to one of hwpmc's files. */
#ifndef SUBJECT_PLACE_H
#define SUBJECT_PLACE_H

#include "harness/subject/diff.h"

/* Every file has these two: above its own declarations, and below them. */
#define SEAM_HEAD "head"
#define SEAM_BODY "body"

/*
 * Sets *seam, to NULL if the change alters only comments or white space.  It
 * may slide the change over identical lines.  An error gives only the reason.
 */
bool place_change(const char *path, const char *heading, struct change *c,
    const char **seam, GError **err);
bool place_shows(const struct change *c, char *const *patterns);

#endif
