/* intensity, chains and transfer: out = in, after `steps` rounds of x = x * factor + term on each
 * element. */
#ifndef WORKLOADS_INTENSITY_INTENSITY_H
#define WORKLOADS_INTENSITY_INTENSITY_H

#include "breakeven.h"

enum { INTENSITY_IN, INTENSITY_OUT };
typedef struct {
    size_t steps;
    float factor, term;
} IntensityShape;

#endif
