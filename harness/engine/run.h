/* A worker's answer to its parent: the outcome of one run. */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include "harness/rules/rules.h"

void run_pause(void);
void run_resume(void);
void run_answers_to(int fd);
void run_answer(void);
void run_read_answer(
    struct outcome *o, const GString *answer, const char *death);

#endif
