/* Which file of FreeBSD's tree a diff means, wherever the diff was made. */
#ifndef SUBJECT_PATH_H
#define SUBJECT_PATH_H

#define SAMPLER_FOLDER "kernel-patches/"

char *path_of(const char *text);
bool path_is_c(const char *path);
bool path_is_kernel_code(const char *path);

#endif
