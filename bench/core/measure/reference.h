/* What an instance's outputs should be, and the verdict on them. */
#ifndef MEASURE_REFERENCE_H
#define MEASURE_REFERENCE_H

#include "instance.h"

/* References that were slow to compute, kept for later rounds. */
typedef struct {
    struct CachedReference *entries;
    size_t count;
} ReferenceCache;

typedef struct {
    char *values; /* one for each set of inputs, computed when first needed */
    bool known[MAX_SETS];
    ReferenceCache *cache; /* optional */
    double work_s;         /* spent computing it so far */
    bool cached;           /* so later rounds of this problem need not compute it */
    double check_s;        /* that the latest check took, without that */
} Reference;

/* Error / allowed error of the outputs in `block`, which the host can read. Infinite if a guard
 * was overwritten. Returns NULL, or why it could not be computed. */
const char *reference_verify(Reference *reference, const Instance *instance, char *block,
                             size_t set, double *error);
void reference_cache_free(ReferenceCache *cache);

#endif
