/* A convolution layer on the CPU. Its GPU twin is kernels/conv/.
 *
 * tuned: the pixels' patches, as rows, times the filters is a matrix product. A stretch of an
 *        image's row is copied as a band: column after column, each as tall as the kernel. There
 *        every patch is one run of numbers, which overlaps its neighbours'. */
#include "loops.h"
#include "matmul/gemm.h"

#include "workloads/conv/conv.h"

enum { BLOCK_PIXELS = 10 * TILE_ROWS };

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

static size_t taps_of(const ConvShape *shape) {
    return (size_t)shape->kernel * (size_t)shape->kernel * (size_t)shape->channels;
}

static size_t packed_reals(const ConvShape *shape) {
    return round_up((size_t)shape->filters, TILE_COLUMNS) * taps_of(shape);
}

static size_t column_reals(const ConvShape *shape) {
    return (size_t)shape->kernel * (size_t)shape->channels;
}

/* A block of pixels has a band for each row that it touches. */
static size_t block_reals(const ConvShape *shape) {
    size_t bands = BLOCK_PIXELS / (size_t)shape->edge + 2;
    return round_up(BLOCK_PIXELS * column_reals(shape) + bands * taps_of(shape), LINE_REALS);
}

static const char *open_tuned(BeCall *call) {
    const ConvShape *shape = call->problem->shape;
    call->scratch_bytes =
        (packed_reals(shape) + (size_t)call->threads * block_reals(shape)) * sizeof(real);
    return NULL;
}

/* Panels of TILE_COLUMNS filters, each with a row for every tap, in a band's order. */
static void pack_filters(const ConvShape *shape, const real *weights, Range taps, real *packed) {
    size_t all_taps = taps_of(shape), filters = (size_t)shape->filters;
    size_t kernel = (size_t)shape->kernel, channels = (size_t)shape->channels;
    for (size_t first = 0; first < filters; first += TILE_COLUMNS) {
        for (size_t tap = taps.first; tap < taps.first + taps.count; tap++) {
            size_t x = tap / channels / kernel, y = tap / channels % kernel;
            const real *from =
                weights + first * all_taps + (y * kernel + x) * channels + tap % channels;
            real *to = packed + first * all_taps + tap * TILE_COLUMNS;
            for (size_t f = 0; f < smaller(TILE_COLUMNS, filters - first); f++)
                to[f] = from[f * all_taps];
        }
    }
}

/* Also prefetches the pixel that lies `ahead`. */
static void copy_pixel(real *to, const real *from, size_t channels, size_t ahead) {
    size_t c = 0;
    for (; c + LANES <= channels; c += LANES) {
        store(to + c, load(from + c));
        prefetch_to_l2(from, ahead + c);
    }
    if (c < channels)
        store_first(to + c, load_first(from + c, channels - c), channels - c);
}

/* The pixels lie in one row. An x or y before the image's edge wraps round to a large one. */
static void gather_band(const ConvShape *shape, const real *images, Range pixels, real *band) {
    size_t edge = (size_t)shape->edge, kernel = (size_t)shape->kernel, reach = kernel / 2;
    size_t channels = (size_t)shape->channels;
    size_t left = pixels.first % edge - reach, top = pixels.first / edge % edge - reach;
    const real *image = images + pixels.first / (edge * edge) * edge * edge * channels;
    for (size_t column = 0; column < pixels.count + kernel - 1; column++) {
        for (size_t row = 0; row < kernel; row++, band += channels) {
            size_t x = left + column, y = top + row, at = (y * edge + x) * channels;
            if (x < edge && y < edge)
                copy_pixel(band, image + at, channels, edge * channels);
            else
                memset(band, 0, channels * sizeof *band);
        }
    }
}

/* With the panel of filters from `first`. */
static void multiply_band(const BeCall *call, Range pixels, const real *band, size_t first) {
    const ConvShape *shape = call->problem->shape;
    size_t taps = taps_of(shape), filters = (size_t)shape->filters, step = column_reals(shape);
    const real *panel = (const real *)call->scratch + first * taps;
    real *out = (real *)call->buffers[CONV_OUT] + pixels.first * filters + first;
    for (size_t strip = 0, strips = divide_up(pixels.count, TILE_ROWS); strip < strips; strip++) {
        Range rows = share_of(pixels.count, 1, strip, strips);
        gemm_strip(&(Product){rows.count, smaller(TILE_COLUMNS, filters - first), taps,
                              band + rows.first * step, step, 1, panel, TILE_COLUMNS,
                              out + rows.first * filters, filters, false},
                   0);
    }
}

/* Each panel serves the whole block while it is in the cache. */
static void convolve_block(const BeCall *call, size_t first, size_t end, real *bands) {
    const ConvShape *shape = call->problem->shape;
    size_t edge = (size_t)shape->edge;
    for (size_t filter = 0; filter < (size_t)shape->filters; filter += TILE_COLUMNS) {
        real *band = bands;
        for (size_t at = first; at < end;) {
            Range pixels = {at, smaller(edge - at % edge, end - at)};
            if (filter == 0)
                gather_band(shape, call->buffers[CONV_IMAGES], pixels, band);
            multiply_band(call, pixels, band, filter);
            band += (pixels.count - 1) * column_reals(shape) + taps_of(shape);
            at += pixels.count;
        }
    }
}

static void convolve_share(const BeCall *call, size_t thread, size_t team) {
    const ConvShape *shape = call->problem->shape;
    size_t edge = (size_t)shape->edge;
    real *bands = (real *)call->scratch + packed_reals(shape) + thread * block_reals(shape);
    pack_filters(shape, call->buffers[CONV_WEIGHTS],
                 share_of(taps_of(shape), LINE_REALS, thread, team), call->scratch);
    team_barrier(team);
    Range share = share_of(call->count * edge * edge, 1, thread, team);
    size_t first = call->first * edge * edge + share.first, end = first + share.count;
    while (first < end) {
        size_t next = first + BLOCK_PIXELS;
        next = smaller(next - (edge <= BLOCK_PIXELS ? next % edge : 0), end);
        convolve_block(call, first, next, bands);
        first = next;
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
