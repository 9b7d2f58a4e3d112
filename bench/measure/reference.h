/* What an instance's outputs should be, and the verdict on them. */
#ifndef MEASURE_REFERENCE_H
#define MEASURE_REFERENCE_H

#include "instance.h"

/* The room that one set's reference takes. */
size_t reference_bytes(const Instance *instance);

void shelf_free(ReferenceShelf *shelf);

#endif
