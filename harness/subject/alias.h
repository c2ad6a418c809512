/* Imports and addresses that differ in other versions and kinds of build. */
#ifndef SUBJECT_ALIAS_H
#define SUBJECT_ALIAS_H

#include "harness/subject/module.h"

char *alias_of(const char *import);
void alias_move_shadow(const struct module *m);

#endif
