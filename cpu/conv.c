/* A convolution layer on the CPU. Its twin is kernels/conv.cu.
 *
 * tuned: a block of pixels, each with the patch around it as a row, times the filters is a matrix
 *        product. The block stays in the cache, and the filters are packed once for all threads. */
#include "loops.h"
#include "matmul/gemm.h"

#include "workloads/conv_plain.h"

enum { BLOCK_PIXELS = 4 * TILE_ROWS };

static size_t taps_of(const ConvShape *shape) {
    return (size_t)shape->kernel * (size_t)shape->kernel * (size_t)shape->channels;
}

static size_t packed_reals(const ConvShape *shape) {
    return round_up((size_t)shape->filters, TILE_COLUMNS) * taps_of(shape);
}

static size_t patch_reals(const ConvShape *shape) {
    return round_up(BLOCK_PIXELS * taps_of(shape), LINE_REALS);
}

static const char *open_tuned(BeCall *call) {
    const ConvShape *shape = call->problem->shape;
    call->scratch_bytes =
        (packed_reals(shape) + (size_t)call->threads * patch_reals(shape)) * sizeof(real);
    return NULL;
}

/* Panels of TILE_COLUMNS filters, each with a row for every tap. */
static void pack_filters(const ConvShape *shape, const real *weights, Range taps, real *packed) {
    size_t all_taps = taps_of(shape);
    for (size_t f = 0; f < (size_t)shape->filters; f++)
        for (size_t tap = taps.first; tap < taps.first + taps.count; tap++)
            packed[(f / TILE_COLUMNS * all_taps + tap) * TILE_COLUMNS + f % TILE_COLUMNS] =
                weights[f * all_taps + tap];
}

static void gather_patch(const ConvShape *shape, const real *images, size_t pixel, real *patch) {
    size_t edge = (size_t)shape->edge, kernel = (size_t)shape->kernel,
           channels = (size_t)shape->channels;
    size_t reach = kernel / 2, x = pixel % edge, y = pixel / edge % edge;
    size_t left = smaller(reach, x), right = smaller(reach, edge - 1 - x);
    if (left < reach || right < reach || y < reach || y + reach >= edge)
        memset(patch, 0, taps_of(shape) * sizeof *patch);
    for (size_t row = 0; row < kernel; row++)
        if (y + row - reach < edge)
            memcpy(patch + (row * kernel + reach - left) * channels,
                   images + (pixel + row * edge - reach * edge - left) * channels,
                   (left + 1 + right) * channels * sizeof *patch);
}

static void convolve_share(const BeCall *call, size_t thread, size_t team) {
    const ConvShape *shape = call->problem->shape;
    size_t taps = taps_of(shape), filters = (size_t)shape->filters,
           image = (size_t)shape->edge * (size_t)shape->edge;
    real *packed = call->scratch,
         *patches = packed + packed_reals(shape) + thread * patch_reals(shape);
    pack_filters(shape, call->buffers[CONV_WEIGHTS], share_of(taps, LINE_REALS, thread, team),
                 packed);
    wait_for_team(team);
    Range pixels = share_of(call->count * image, TILE_ROWS, thread, team);
    for (size_t done = 0; done < pixels.count; done += BLOCK_PIXELS) {
        size_t first = call->first * image + pixels.first + done,
               count = smaller(BLOCK_PIXELS, pixels.count - done);
        for (size_t i = 0; i < count; i++)
            gather_patch(shape, call->buffers[CONV_IMAGES], first + i, patches + i * taps);
        for (size_t f = 0; f < filters; f += TILE_COLUMNS)
            for (size_t i = 0; i < count; i += TILE_ROWS)
                gemm_strip(&(Product){smaller(TILE_ROWS, count - i),
                                      smaller(TILE_COLUMNS, filters - f), taps, patches + i * taps,
                                      taps, 1, packed + f * taps, TILE_COLUMNS,
                                      (real *)call->buffers[CONV_OUT] + (first + i) * filters + f,
                                      filters, false},
                           0);
    }
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, convolve_share);
}

void PER_BUILD(conv_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "conv", "plain", BE_CPU, OWN_REAL, BE_PLAIN,
         "the loops of the definition", open_plain_rung, conv_plain, NULL},
        {sizeof(BeVariant), "conv", "tuned", BE_CPU, OWN_REAL, 0,
         "patches times filters, on our matmul", open_tuned, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
