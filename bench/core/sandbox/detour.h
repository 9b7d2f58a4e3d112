/* The system calls that a thread is made to run in place of the one that it asked for. */
#ifndef SANDBOX_DETOUR_H
#define SANDBOX_DETOUR_H

#include "tracee.h"

#include <limits.h>

enum { MAX_DETOUR_CALLS = 32 };

/* As a first argument: the descriptor that the detour's latest openat gave. */
#define OPENED LONG_MIN

typedef enum {
    RETURN_RESULT, /* of the call whose index is `value` */
    RETURN_VALUE,
    REPEAT_CALL /* the thread's own, from the start */
} DetourEnd;

/* If one of its calls fails, the thread gets that error at once. */
typedef struct {
    pid_t thread;
    SystemCall asked;
    SystemCall calls[MAX_DETOUR_CALLS];
    size_t count; /* 0 lets the thread's own call run */
    DetourEnd end;
    long value;
    long free_stack;
} Detour;

void detour_add(Detour *detour, SystemCall call);
/* The thread's own call does not run, and gives this instead: a result, or an errno negated. */
void detour_answer(Detour *detour, long value);
/* Copies data to the thread, and returns its address there. On failure that is 0, which any call
 * refuses. */
long detour_store(Detour *detour, const void *data, size_t bytes);
/* The thread's own call runs, but with this argument changed. */
void detour_set_argument(Detour *detour, int index, long value);
void detour_set_path(Detour *detour, int index, const char *path);
/* Puts another file behind a descriptor, at the same position. The thread's own call follows. */
void detour_reopen(Detour *detour, int descriptor, const char *path, int access_mode);

#endif
