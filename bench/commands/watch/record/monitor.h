/* Polls the shared counters while the program runs, to learn which calls overlap. */
#ifndef WATCH_RECORD_MONITOR_H
#define WATCH_RECORD_MONITOR_H

#include "commands/watch/counters.h"
#include "support/text.h"

typedef struct {
    double polls;    /* that found the site in a call */
    double share;    /* the sum, over those, of 1 / the calls under way */
    bool by_several; /* threads of one region were in calls at once */
} Overlap;

typedef struct {
    SharedCounters *counters;
    int id; /* by which another process attaches it */
    Overlap *overlaps, all;
} Monitor;

bool monitor_open(Monitor *monitor, Error *error);
void monitor_close(Monitor *monitor);

void monitor_poll(Monitor *monitor);
/* Frees the counters of threads that have ended, or of all. A call that one was in counts as
 * made. */
typedef enum { OF_ENDED_THREADS, AFTER_EXIT, AFTER_SIGNAL } Cleanup;
void monitor_clear_threads(Monitor *monitor, Cleanup cleanup);
/* The part of a site's summed time that is its share of the wall time. */
double monitor_share_of(const Monitor *monitor, size_t site);

typedef enum {
    NO_CALL_ACTIVE, /* no call or region was under way */
    BESIDE_CALL,    /* one was, but the thread itself was in no library call */
    INSIDE_CALL,
} ThreadState;
ThreadState monitor_thread_state(const Monitor *monitor, int32_t thread, uint64_t recent_moment);
/* Whether it is a library whose routines are watched, other than the C library or a package
 * such as PyTorch, which may have a BLAS built in but does much else. */
bool monitor_watches_file(const Monitor *monitor, const char *path);

#endif
