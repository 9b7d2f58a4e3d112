/* The plain rung of map, for both sides. */
#include "breakeven.h"
#include "map.h"

#include <math.h>

static const char *map_plain(const BeCall *call) {
    const MapShape *shape = call->problem->shape;
    const real *x = call->buffers[MAP_X], *y = call->buffers[MAP_Y];
    real *out = call->buffers[MAP_OUT];
    size_t first = call->first, end = first + call->count;
    if (shape->op == MAP_TRIAD) {
#pragma omp parallel for
        for (size_t i = first; i < end; i++)
            out[i] = x[i] + TRIAD_FACTOR * y[i];
    }
    if (shape->op == MAP_EXP) {
#pragma omp parallel for
        for (size_t i = first; i < end; i++)
            out[i] = sizeof(real) == sizeof(float) ? expf((float)x[i]) : (real)exp(x[i]);
    }
    if (shape->op == MAP_THRESHOLD) {
#pragma omp parallel for
        for (size_t i = first; i < end; i++)
            out[i] = x[i] > (real)0.5 ? 1 : 0;
    }
    return NULL;
}
