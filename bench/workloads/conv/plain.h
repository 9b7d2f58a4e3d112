/* The plain rung of conv, for both sides: an iteration for each number of the output. */
#include "breakeven.h"
#include "conv.h"

static const char *conv_plain(const BeCall *call) {
    const ConvShape *shape = call->problem->shape;
    int edge = shape->edge, channels = shape->channels, filters = shape->filters,
        kernel = shape->kernel;
    int first = (int)call->first * edge * edge, end = first + (int)call->count * edge * edge;
    const real *images = call->buffers[CONV_IMAGES], *weights = call->buffers[CONV_WEIGHTS];
    real *out = call->buffers[CONV_OUT];
#pragma omp parallel for collapse(2)
    for (int pixel = first; pixel < end; pixel++) {
        for (int f = 0; f < filters; f++) {
            real sum = 0;
            for (int tap = 0; tap < kernel * kernel; tap++) {
                int down = tap / kernel - kernel / 2, across = tap % kernel - kernel / 2;
                int y = pixel / edge % edge + down, x = pixel % edge + across;
                for (int c = 0; c < channels && y >= 0 && y < edge && x >= 0 && x < edge; c++)
                    sum += images[(pixel + down * edge + across) * channels + c] *
                           weights[(f * kernel * kernel + tap) * channels + c];
            }
            out[pixel * filters + f] = sum;
        }
    }
    return NULL;
}
