/* stencil: steps of heat diffusion on a grid of two or three dimensions. An inner cell moves by an
 * eighth of each neighbour's difference from it, and the cells on the border stay as they are. */
#ifndef WORKLOADS_STENCIL_STENCIL_H
#define WORKLOADS_STENCIL_STENCIL_H

#include "breakeven.h"

enum { STENCIL_IN, STENCIL_OUT };

/* [planes x rows x width]. A grid of two dimensions has one row in each plane. Steps go back and
 * forth between the output and a second grid in scratch, so that the last lands in the output. */
typedef struct {
    size_t planes, rows, width, steps;
} StencilShape;

/* For a variant's `open`. */
static inline const char *stencil_open(BeCall *call) {
    const StencilShape *shape = (const StencilShape *)call->problem->shape;
    call->scratch_bytes = shape->steps > 1 ? be_buffer_bytes(call->problem, STENCIL_OUT) : 0;
    return NULL;
}

#endif
