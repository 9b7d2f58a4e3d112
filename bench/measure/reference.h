/* What an instance's outputs should be, and the verdict on them. */
#ifndef MEASURE_REFERENCE_H
#define MEASURE_REFERENCE_H

#include "instance.h"

/* The room that one set's reference takes. */
size_t reference_bytes(const Instance *instance);

/* Error / allowed error of the outputs in `block`, which the host can read. Infinite if a guard
 * was overwritten. Returns NULL, or why it could not be worked out. */
const char *reference_verify(Instance *instance, char *block, size_t set, double *error);

void shelf_free(ReferenceShelf *shelf);

#endif
