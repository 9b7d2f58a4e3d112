/* `ask`'s answer from stored results. */
#ifndef ASK_LOOKUP_H
#define ASK_LOOKUP_H

#include "core/analysis/answer.h"
#include "core/analysis/curves/interpolation.h"

/* `answer` points into the other fields, so a Lookup must not be moved. */
typedef struct {
    Answer answer;
    InterpolatedPoint own, over_calls, other_model, situations[SITUATION_COUNT];
} Lookup;

/* `threads` is 0 for the CPU's best. It fails, and says what is there, if no sweep covers the case.
 */
bool lookup_answer(const Analysis *stored, const Workload *workload, CaseKey key, size_t threads,
                   Lookup *lookup, Error *error);

#endif
