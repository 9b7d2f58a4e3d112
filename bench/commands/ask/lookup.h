/* `ask`'s answer from stored results. */
#ifndef ASK_LOOKUP_H
#define ASK_LOOKUP_H

#include "core/analysis/answer.h"
#include "core/analysis/curves/interpolation.h"
#include "nearest.h"

/* `answer` points into the other fields, so a Lookup must not be moved. */
typedef struct {
    Answer answer;
    double work_ratio, bytes_ratio; /* of the stored case to the wanted one; 1 if they are alike */
    InterpolatedPoint own, over_calls, other_model, situations[SITUATION_COUNT];
} Lookup;

/* `nearest` must have a curve. */
void lookup_answer(const Analysis *stored, const Workload *workload, const WantedCase *wanted,
                   NearestCase nearest, Lookup *lookup);

#endif
