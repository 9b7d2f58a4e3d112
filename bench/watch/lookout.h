/* `watch`'s side of the board while the program runs: what only a look at all threads can tell. */
#ifndef WATCH_LOOKOUT_H
#define WATCH_LOOKOUT_H

#include "board.h"
#include "support/text.h"

typedef struct {
    double looks, share; /* at which it was in a call; and 1 / the calls under way, added up */
} Overlap;

typedef struct {
    Board *board;
    int file;
    Short path; /* by which another process opens it */
    Overlap *overlaps, all;
} Lookout;

bool lookout_open(Lookout *lookout, bool counts_bytes, Error *error);
void lookout_close(Lookout *lookout);

void lookout_look(Lookout *lookout);
/* Frees the lanes of threads that have ended, or of all. A call that one was in counts as made. */
void lookout_clear_lanes(Lookout *lookout, bool all);
/* The part of a site's summed time that is its share of the wall time. */
double lookout_share_of(const Lookout *lookout, size_t site);
/* Whether any thread was in a call at that recent moment. */
bool lookout_covers(const Lookout *lookout, uint64_t moment);

#endif
