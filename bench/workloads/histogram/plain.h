/* The plain rung of histogram, for both sides: all threads add to the same counts. */
#include "breakeven.h"
#include "histogram.h"

static const char *histogram_plain(const BeCall *call) {
    const HistogramShape *shape = call->problem->shape;
    const real *in = call->buffers[HISTOGRAM_IN], low = (real)shape->low,
               scale = (real)shape->scale;
    uint32_t *counts = call->buffers[HISTOGRAM_COUNTS];
    size_t first = call->first, end = first + call->count;
    int bins = shape->bins;
    if (first == 0) {
#pragma omp parallel for
        for (int bin = 0; bin < bins; bin++)
            counts[bin] = 0;
    }
#pragma omp parallel for
    for (size_t i = first; i < end; i++) {
        int bin = (int)((in[i] - low) * scale);
#pragma omp atomic
        counts[bin < bins ? bin : bins - 1]++;
    }
    return NULL;
}
