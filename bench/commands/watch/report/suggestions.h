/* A step, or work that is like one of our workloads, in words. A sentence's figures are all its
 * own. */
#ifndef WATCH_REPORT_SUGGESTIONS_H
#define WATCH_REPORT_SUGGESTIONS_H

#include "commands/watch/analysis/steps.h"

/* A sentence or a few, and perhaps a command to copy. */
typedef struct {
    LongString words, command;
} Suggestion;

/* A page may be published, so it names no folder. */
typedef enum { FOR_USER, FOR_PAGE } Audience;

Suggestion suggest_step(const Gains *gains, const Step *step, Audience audience);
/* For work that has a workload. */
Suggestion suggest_asking(const Gains *gains, const WorkTime *work);

/* "@ (dgemm 30x20x10)", or where the user's word for it is not known, "dgemm 30x20x10". */
LongString call_in_words(const Site *site);
/* What a STEP_PACKAGE is about, such as "NumPy and SciPy". */
ShortString subject_of(const Gains *gains, const Step *step);
ShortString share_of(const Gains *gains, double seconds);

#endif
