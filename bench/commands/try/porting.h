/* What porting the loops of a function would gain: each one's, the hottest's alone, and all. */
#ifndef TRY_PORTING_H
#define TRY_PORTING_H

#include "commands/try/function/study.h"
#include "core/analysis/answer.h"

/* Times are of one call, with all its steps. The GPU's are NaN if there is none. */
typedef struct {
    StudiedLoop loop; /* its texts are the plug-in's, which stays loaded */
    size_t runs;
    double seconds[2]; /* by side */
} Part;

typedef struct {
    size_t loop_count, steps;
    Part parts[LOOP_MAX_LOOPS + 1]; /* the last is the host's code, with its copies */
    Travel travel;                  /* between the loops, with all of them on the GPU */

    size_t hottest;
    bool has_alone;
    Interval alone_s; /* a call with only that loop on the GPU, from the host's memory and back */
    Travel alone_travel;
} Porting;

double porting_share(const Porting *porting, size_t part);
/* Whether the host's time is more than the reading of clocks around each loop. */
bool porting_host_is_measurable(const Porting *porting);
/* The answer's own, unless the GPU spends most of its time waiting for the host. */
Cause porting_cause(const Porting *porting, const Answer *answer);
/* The function as one loop, from which a GPU's time is estimated. */
Loop porting_counts(const Porting *porting, const Answer *answer);
/* The least that a hand-tuned port could take for a call, with the data kept on the GPU. */
double porting_least_resident_s(const Porting *porting, const Answer *answer);

#endif
