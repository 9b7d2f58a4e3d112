/* Runs a user's code so that it reads her files and sees its own changes, but changes none of them.
 *
 * A seccomp filter stops the code at each system call that names a file (filter.c). A second
 * process, the tracer (tracer.c), then points the call at a private copy (redirect.c, overlay.c).
 * Other system calls run at full speed. This holds for static programs and for child processes too,
 * and needs no privilege and nothing newer than Linux 3.8. It guards against accidents, and not
 * against code that is written to escape. */
#ifndef SANDBOX_SANDBOX_H
#define SANDBOX_SANDBOX_H

#include "support/error.h"

#include <stdatomic.h>

/* Confines this process, which must have one thread, and all that it starts. When it ends, its
 * changes are deleted and what it started is killed.
 *
 * `in_user_code` is NULL, or a flag in shared memory for a process that runs our code too. While
 * the flag is false, the main thread and any program that it starts use the real files. */
bool sandbox_enter(const atomic_bool *in_user_code, Error *error);

/* Its last step, for a process that has its tracer already. */
bool sandbox_confine_traced(Error *error);
/* Fails, and says that there can be no sandbox. */
bool sandbox_refuse(const char *cause, Error *error);

#endif
