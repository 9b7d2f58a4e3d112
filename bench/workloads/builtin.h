/* What the built-in workloads' files share. */
#ifndef WORKLOADS_BUILTIN_H
#define WORKLOADS_BUILTIN_H

#include "io/dtype.h"
#include "support/quantity.h"
#include "support/random.h"
#include "workload.h"

#include <math.h>
#include <stdlib.h>

/* Loops over fewer elements than this stay on one thread. */
enum { PARALLEL_ITEMS = 1 << 17 };

/* Formats a cause for `describe` to return. It lasts until the next call. */
const char *refuse(const char *format, ...) PRINTF_LIKE(1);
/* Leaves `value` as it is if the option was not given. */
const char *count_option(const BeRequest *request, const char *name, size_t least, size_t most,
                         size_t *value);
/* The option's place among `choices`, which end with NULL; 0 if it was not given. */
const char *choice_option(const BeRequest *request, const char *name, const char *const *choices,
                          size_t *choice);
/* Unless they were given, the size becomes `items`, and the type that of the inputs if the workload
 * takes it, or else f64. */
void suit_inputs(const BeRequest *request, unsigned dtypes, size_t items, BeProblem *problem);
/* `takes` completes "matmul takes ...". */
const char *refuse_input_count(const BeRequest *request, const char *workload, const char *takes);
/* Gives the problem a copy of the shape. */
const char *keep_shape(BeProblem *problem, const void *shape, size_t bytes);
void fill_uniform(void *data, BeDtype dtype, size_t count, uint64_t seed);

/* A verifier's weight for a column: random, of either sign, and never near zero. */
static inline double random_weight(size_t position) {
    double value = random_signed(1, position);
    return (value + copysign(1, value)) / 2;
}

/* error / allowed, with NaN as infinity, so that taking the largest of many cannot lose it. */
static inline double excess(double error, double allowed) {
    double ratio = error == 0 ? 0 : fabs(error) / allowed;
    return isnan(ratio) ? INFINITY : ratio;
}

#endif
