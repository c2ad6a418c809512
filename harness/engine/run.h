/* A worker's answer to its parent: the outcome of one run. */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include "harness/rules/rules.h"

void run_pause(void);
void run_resume(void);
void run_answers_to(int fd);
void run_answer(void);
void run_answer_with(const void *extra, size_t size);
size_t run_read_answer(
    struct outcome *o, const GString *answer, const char *death);
const char *run_read_extra(const GString *answer, const char *death,
    size_t least, const struct subject *s, GError **err);

#endif
