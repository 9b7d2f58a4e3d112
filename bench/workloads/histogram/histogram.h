/* histogram: how many values fall in each of some even bins. The counts are u32. */
#ifndef WORKLOADS_HISTOGRAM_HISTOGRAM_H
#define WORKLOADS_HISTOGRAM_HISTOGRAM_H

#include <stdbool.h>

enum { HISTOGRAM_IN, HISTOGRAM_COUNTS };

/* A value's bin is (value - low) * scale, in the value's own type, rounded down; or the last. */
typedef struct {
    double low, scale;
    int bins;
    bool is_exact; /* the values lie in [0, 1), and no rounding can move one to another bin */
} HistogramShape;

#endif
