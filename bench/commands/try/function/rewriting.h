/* Writes the file again for one build, with its directives as they have been planned. */
#ifndef TRY_FUNCTION_REWRITING_H
#define TRY_FUNCTION_REWRITING_H

#include "directives.h"

/* How a build's loops differ from the user's. */
enum {
    LOOPS_MARKED = 1,       /* be_tried_mark is called before and after each */
    LOOPS_SIMD = 2,         /* they are vectorised, whatever the compiler thinks */
    LOOPS_DYNAMIC = 4,      /* the runtime chooses their schedule */
    LOOPS_PRIVATE_SUMS = 8, /* each thread adds to copies of its own, with no atomics */
    LOOPS_INNER = 16        /* the threads share the next loop in each */
};

/* `source` is the file as any compiler has preprocessed it. NULL if its directives are others. */
const char *rewrite_directives(const Directives *directives, const char *source, unsigned style);

#endif
