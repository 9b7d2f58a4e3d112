/* The loops of a nest. */
#ifndef LOOPS_LEVELS_H
#define LOOPS_LEVELS_H

#include "syntax.h"

/* for (index = first; index < bound; index += step) { declarations; the next level } */
typedef struct {
    const Variable *index;
    Span first, bound, step; /* the step is empty for 1 */
    bool counts_down, includes_bound;
    Span declarations;
} Level;

typedef struct {
    Span loop; /* the outermost, whole */
    Level levels[LOOP_DEPTH];
    unsigned depth;
    Span body; /* of the innermost */
} Levels;

/* Of the loop under that pragma, and of those in it that might run in parallel too. */
bool levels_read(Statement pragma, Levels *nest, Error *error);

#endif
