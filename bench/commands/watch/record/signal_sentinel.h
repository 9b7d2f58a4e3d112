/* A signal does not say whether it was sent to `watch` alone, or to its whole process group or job,
 * where the program has had it already. A second, idle process tells: it gets only the second kind.
 */
#ifndef WATCH_RECORD_SIGNAL_SENTINEL_H
#define WATCH_RECORD_SIGNAL_SENTINEL_H

#include <signal.h>
#include <stdbool.h>

typedef struct {
    pid_t process; /* negative if there is none, and then it sees nothing */
    int file;
} SignalSentinel;

/* The signals must be blocked. */
SignalSentinel signal_sentinel_start(const sigset_t *signals);
/* Ask once for each signal that comes. It waits a moment for the answer. */
bool signal_sentinel_saw(SignalSentinel sentinel, int signal);
void signal_sentinel_stop(SignalSentinel sentinel);

/* A renamed helper process is not hit by `pkill breakeven`, and nor is the watched program. */
void rename_process(const char *name);

#endif
