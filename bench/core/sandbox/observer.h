/* What the sandbox can tell of the code in it. These run in the tracer's process, while the code
 * waits, so they pass on what they learn through a file. */
#ifndef SANDBOX_OBSERVER_H
#define SANDBOX_OBSERVER_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    /* A program has started in `folder`. Its arguments and environment are in /proc. */
    void (*on_exec)(pid_t process, const char *folder);
    /* One of the user's real files or folders was read, listed or looked for. */
    void (*on_look)(const char *path, bool is_listed);
} Observer;

#endif
