/* `watch`'s side of the board while the program runs: what only a look at all threads can tell. */
#ifndef WATCH_RECORD_LOOKOUT_H
#define WATCH_RECORD_LOOKOUT_H

#include "commands/watch/board.h"
#include "support/text.h"

typedef struct {
    double looks, share; /* at which it was in a call; and 1 / the calls under way, added up */
    bool by_several;     /* threads of one region were in calls at once */
} Overlap;

typedef struct {
    Board *board;
    int id; /* by which another process attaches it */
    Overlap *overlaps, all;
} Lookout;

bool lookout_open(Lookout *lookout, Error *error);
void lookout_close(Lookout *lookout);

void lookout_look(Lookout *lookout);
/* Frees the lanes of threads that have ended, or of all. A call that one was in counts as made. */
typedef enum { OF_ENDED_THREADS, AFTER_EXIT, AFTER_SIGNAL } Clearing;
void lookout_clear_lanes(Lookout *lookout, Clearing clearing);
/* The part of a site's summed time that is its share of the wall time. */
double lookout_share_of(const Lookout *lookout, size_t site);

typedef enum {
    COVER_NONE,   /* no call or region was under way */
    COVER_BESIDE, /* one was, but the thread itself was in no library call */
    COVER_WITHIN,
} Cover;
Cover lookout_cover(const Lookout *lookout, int32_t thread, uint64_t recent_moment);
/* Whether it is a library whose routines are watched, other than the C library. */
bool lookout_watches_file(const Lookout *lookout, const char *path);

#endif
