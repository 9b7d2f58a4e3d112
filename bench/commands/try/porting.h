/* What porting the loops of a function would gain: each one's, the hottest's alone, and all. */
#ifndef TRY_PORTING_H
#define TRY_PORTING_H

#include "commands/try/function/include/loop.h"
#include "core/analysis/answer.h"

/* Times are of one call, with all its steps. The GPU's are NaN if there is none. */
typedef struct {
    ShortString place, function;
    ShortString parallel; /* the indices that run so: "i, j" */
    size_t runs;
    double seconds[2]; /* by side */
} Part;

typedef struct {
    size_t loop_count, steps;
    Part parts[LOOP_MAX_LOOPS + 1]; /* the last is the host's code, with its copies */
    double bytes_up, bytes_down;    /* between the loops, with all of them on the GPU */

    ShortString fetcher, fetched; /* the host code that makes most of that travel, and the array */

    size_t hottest;
    bool has_alone;
    LogMean alone; /* a call with only that loop on the GPU, from the host's memory and back */
    double alone_bytes_up, alone_bytes_down;
} Porting;

double porting_share(const Porting *porting, size_t part);
/* Whether the host's time is more than the reading of clocks around each loop. */
bool porting_host_is_measurable(const Porting *porting);
/* The answer's own, unless the GPU spends most of its time waiting for the host. */
Cause porting_cause(const Porting *porting, const Answer *answer);

#endif
