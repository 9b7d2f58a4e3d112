/* What the sandbox can tell of the code in it. These run in the tracer's process, while the code
 * waits, so they pass on what they learn through a file. */
#ifndef SANDBOX_OBSERVER_H
#define SANDBOX_OBSERVER_H

#include "support/files.h"

#include <sys/types.h>

/* Where the tracer finds what that process knows by this path; empty if nothing is there. */
typedef Path Locator(pid_t process, const char *path);

typedef struct {
    /* A program has started in `folder`. Its arguments and environment are in /proc. */
    void (*on_exec)(pid_t process, const char *folder, Locator *locate);
    /* One of the user's real files or folders was read, listed or looked for. */
    void (*on_look)(const char *path, bool is_listed);
} Observer;

#endif
