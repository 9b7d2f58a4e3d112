/* `watch`'s side of the board while the program runs: what only a look at all threads can tell. */
#ifndef WATCH_RECORD_MONITOR_H
#define WATCH_RECORD_MONITOR_H

#include "commands/watch/counters.h"
#include "support/text.h"

typedef struct {
    double looks, share; /* at which it was in a call; and 1 / the calls under way, added up */
    bool by_several;     /* threads of one region were in calls at once */
} Overlap;

typedef struct {
    SharedCounters *counters;
    int id; /* by which another process attaches it */
    Overlap *overlaps, all;
} Monitor;

bool monitor_open(Monitor *monitor, Error *error);
void monitor_close(Monitor *monitor);

void monitor_look(Monitor *monitor);
/* Frees the lanes of threads that have ended, or of all. A call that one was in counts as made. */
typedef enum { OF_ENDED_THREADS, AFTER_EXIT, AFTER_SIGNAL } Clearing;
void monitor_clear_threads(Monitor *monitor, Clearing clearing);
/* The part of a site's summed time that is its share of the wall time. */
double monitor_share_of(const Monitor *monitor, size_t site);

typedef enum {
    COVER_NONE,   /* no call or region was under way */
    COVER_BESIDE, /* one was, but the thread itself was in no library call */
    COVER_WITHIN,
} Cover;
Cover monitor_cover(const Monitor *monitor, int32_t thread, uint64_t recent_moment);
/* Whether it is a library whose routines are watched, other than the C library. */
bool monitor_watches_file(const Monitor *monitor, const char *path);

#endif
