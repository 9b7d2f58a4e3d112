/* `ask`'s answer from stored results. */
#ifndef ANALYSIS_LOOKUP_H
#define ANALYSIS_LOOKUP_H

#include "answer.h"
#include "between.h"

/* The answer points into the rest. */
typedef struct {
    Answer answer;
    Between own, over_calls, other_model, situations[SITUATION_COUNT];
} Lookup;

/* `threads` is 0 for the CPU's best. It fails, and says what is there, if no sweep covers the case.
 */
bool lookup_answer(const Analysis *stored, const Workload *workload, CaseKey key, size_t threads,
                   Lookup *lookup, Error *error);

#endif
