/* The plain rung of stencil, for both sides. */
#include "breakeven.h"
#include "stencil.h"

static void stencil_plain_step(size_t planes, size_t rows, size_t width, const real *in,
                               real *out) {
    size_t plane = rows * width, row_stride = rows > 1 ? width : 0;
#pragma omp parallel for collapse(3)
    for (size_t z = 0; z < planes; z++) {
        for (size_t y = 0; y < rows; y++) {
            for (size_t x = 0; x < width; x++) {
                size_t i = z * plane + y * width + x;
                if (z == 0 || z + 1 == planes || x == 0 || x + 1 == width ||
                    (rows > 1 && (y == 0 || y + 1 == rows)))
                    out[i] = in[i];
                else
                    out[i] = in[i] / 4 + (in[i - 1] + in[i + 1] + in[i - row_stride] +
                                          in[i + row_stride] + in[i - plane] + in[i + plane]) /
                                             8;
            }
        }
    }
}

static const char *stencil_plain(const BeCall *call) {
    const StencilShape *shape = call->problem->shape;
    const real *from = call->buffers[STENCIL_IN];
    for (size_t left = shape->steps; left-- > 0;) {
        real *to = left % 2 ? call->scratch : call->buffers[STENCIL_OUT];
        stencil_plain_step(shape->planes, shape->rows, shape->width, from, to);
        from = to;
    }
    return NULL;
}
