/* The plain rung of reduce, for both sides. */
#include "breakeven.h"
#include "reduce.h"

static const char *reduce_plain(const BeCall *call) {
    const real *in = call->buffers[REDUCE_IN];
    real *result = call->buffers[REDUCE_SUM];
    size_t first = call->first, end = first + call->count;
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t i = first; i < end; i++)
        sum += in[i];
        /* As a loop, this runs on the side that has the result's buffer. */
#pragma omp parallel for if (0)
    for (int once = 0; once < 1; once++)
        result[once] = (real)(first == 0 ? sum : result[once] + sum);
    return NULL;
}
