/* Follows a path through the overlay, part by part, as the kernel would through real folders. */
#ifndef SANDBOX_RESOLVE_H
#define SANDBOX_RESOLVE_H

#include "overlay.h"

#include <sys/types.h>

typedef struct {
    Node node;
    bool is_redirected; /* by the same path, the kernel would reach something else */
    bool is_nameless;   /* a pipe or a deleted file, which was reached through /proc */
    bool ends_in_slash;
    int descriptor; /* the thread's own, if the path is like /dev/stderr; otherwise -1 */
} Resolved;

/* A relative path starts at a descriptor of the thread, or at AT_FDCWD. Returns 0 or an errno.
 * It is no error if only the last part does not exist. */
int resolve_path(pid_t thread, int start, const char *path, bool follows_link, Resolved *resolved);

#endif
