/* Heat diffusion on the CPU. Its GPU twin is kernels/stencil.cu.
 *
 * tuned:     each thread keeps the same planes from step to step. It goes through them in tiles so
 *            narrow that three planes of a tile stay in its cache, so each cell is fetched once.
 * streaming: the same, with stores that bypass the caches. */
#include "loops.h"

#include "workloads/stencil/stencil.h"

enum { TILE_REALS = (64 << 10) / sizeof(real) };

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

typedef struct {
    const real *in;
    real *out;
    size_t plane, width;
} Step;

SPECIALISED Vector diffuse(const Step *step, size_t i, size_t count, bool is_flat) {
    const real *at = step->in + i;
#define AT(offset) (count == LANES ? load(at + (offset)) : load_first(at + (offset), count))
    ptrdiff_t plane = (ptrdiff_t)step->plane, width = (ptrdiff_t)step->width;
    Vector around = (AT(-1) + AT(1)) + (AT(-plane) + AT(plane));
    if (is_flat)
        return AT(0) * (real)0.5 + around * (real)0.125;
    return AT(0) * (real)0.25 + (around + (AT(-width) + AT(width))) * (real)0.125;
#undef AT
}

/* Cells from `first` up to `end` that all have their neighbours. */
SPECIALISED void step_cells(const Step *step, size_t first, size_t end, bool is_flat,
                            bool streams) {
    size_t i = first, aligned = first + reals_to_line(step->out + first, end - first);
    while (i < end) {
        for (; i >= aligned && i + LINE_REALS <= end; i += LINE_REALS) {
            prefetch_to_l2(step->in, i + step->plane + AHEAD_REALS);
            UNROLLED for (size_t at = i; at < i + LINE_REALS; at += LANES) {
                put(step->out + at, diffuse(step, at, LANES, is_flat), streams);
            }
        }
        size_t count = smaller(LANES, (i < aligned ? aligned : end) - i);
        if (count == LANES)
            store(step->out + i, diffuse(step, i, LANES, is_flat));
        else if (count > 0)
            store_first(step->out + i, diffuse(step, i, count, is_flat), count);
        i += count;
    }
}

/* A tile is a stretch of a plane, which may begin and end within rows. */
SPECIALISED void step_tile(const StencilShape *shape, const Step *step, size_t z, Range tile,
                           bool streams) {
    size_t width = shape->width, start = z * step->plane;
    for (size_t y = tile.first / width; y * width < tile.first + tile.count; y++) {
        size_t row = start + y * width;
        size_t first = y * width > tile.first ? row : start + tile.first;
        size_t end = smaller(row + width, start + tile.first + tile.count);
        if (z == 0 || z + 1 == shape->planes ||
            (shape->rows > 1 && (y == 0 || y + 1 == shape->rows))) {
            memcpy(step->out + first, step->in + first, (end - first) * sizeof(real));
            continue;
        }
        if (first == row) {
            step->out[first] = step->in[first];
            first++;
        }
        if (end == row + width) {
            end--;
            step->out[end] = step->in[end];
        }
        if (shape->rows > 1)
            step_cells(step, first, end, false, streams);
        else
            step_cells(step, first, end, true, streams);
    }
}

/* Threads share out the planes; or if those are too few, each plane. */
SPECIALISED void step_share(const BeCall *call, size_t thread, size_t team, bool streams) {
    const StencilShape *shape = call->problem->shape;
    Step step = {call->buffers[STENCIL_IN], NULL, shape->rows * shape->width, shape->width};
    bool by_planes = shape->planes >= 2 * team;
    Range planes = share_of(shape->planes, 1, by_planes ? thread : 0, by_planes ? team : 1);
    Range across = share_of(step.plane, LINE_REALS, by_planes ? 0 : thread, by_planes ? 1 : team);
    size_t tile = shape->rows > 1 && 4 * shape->width > TILE_REALS ? 4 * shape->width : TILE_REALS;
    for (size_t left = shape->steps; left-- > 0; step.in = step.out) {
        step.out = left % 2 ? call->scratch : call->buffers[STENCIL_OUT];
        for (size_t done = 0; done < across.count; done += tile)
            for (size_t z = planes.first; z < planes.first + planes.count; z++)
                step_tile(shape, &step, z,
                          (Range){across.first + done, smaller(tile, across.count - done)},
                          streams);
        if (streams)
            end_streaming();
        team_barrier(left > 0 ? team : 1);
    }
}

static void share_storing(const BeCall *call, size_t thread, size_t team) {
    step_share(call, thread, team, false);
}

static void share_streaming(const BeCall *call, size_t thread, size_t team) {
    step_share(call, thread, team, true);
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, share_storing);
}

static const char *run_streaming(const BeCall *call) {
    return run_shares(call, share_streaming);
}

static const char *open_plain(BeCall *call) {
    open_plain_rung(call);
    return stencil_open(call);
}

void PER_BUILD(stencil_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "stencil", "plain", BE_CPU, OWN_REAL, BE_PLAIN,
         "a loop over all cells for each step", open_plain, stencil_plain, NULL},
        {sizeof(BeVariant), "stencil", "tuned", BE_CPU, OWN_REAL, 0,
         "SIMD, in tiles that stay in the cache", stencil_open, run_tuned, NULL},
        {sizeof(BeVariant), "stencil", "streaming", BE_CPU, OWN_REAL, 0,
         "the same, with stores that pass the caches by", stencil_open, run_streaming, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
