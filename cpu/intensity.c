/* The intensity, chains and transfer workloads on the CPU: a chain of dependent multiply-adds on
 * each element. Its GPU twin is kernels/intensity.cu.
 *
 * plain: one element at a time, so each step waits for the one before.
 * tuned: twelve vectors of elements at a time, so that none waits. */
#include "workloads/intensity/intensity.h"
#include "simd.h"

static const char *run_plain(const BeCall *call) {
    const IntensityShape shape = *(const IntensityShape *)call->problem->shape;
    const float *in = call->buffers[INTENSITY_IN];
    float *out = call->buffers[INTENSITY_OUT];
#pragma omp parallel for num_threads(call->threads)
    for (size_t i = call->first; i < call->first + call->count; i++) {
        float x = in[i];
        for (size_t step = 0; step < shape.steps; step++)
            x = x * shape.factor + shape.term;
        out[i] = x;
    }
    return NULL;
}

enum { CHAINS = 12, GROUP = CHAINS * LANES };

SPECIALISED void run_group(size_t chains, IntensityShape shape, const float *in, float *out) {
    const Vector factor = broadcast(shape.factor), term = broadcast(shape.term);
    Vector x[CHAINS];
    UNROLLED for (size_t c = 0; c < chains; c++) {
        x[c] = load(in + c * LANES);
    }
    for (size_t step = 0; step < shape.steps; step++) {
        UNROLLED for (size_t c = 0; c < chains; c++) {
            x[c] = x[c] * factor + term;
        }
    }
    UNROLLED for (size_t c = 0; c < chains; c++) {
        store(out + c * LANES, x[c]);
    }
}

static void run_part(const BeCall *call, Range part) {
    const IntensityShape shape = *(const IntensityShape *)call->problem->shape;
    const float *in = (const float *)call->buffers[INTENSITY_IN] + call->first + part.first;
    float *out = (float *)call->buffers[INTENSITY_OUT] + call->first + part.first;
    size_t rest = part.count % GROUP, whole = part.count - rest;
    for (size_t i = 0; i < whole; i += GROUP)
        run_group(CHAINS, shape, in + i, out + i);
    if (rest == 0)
        return;
    float padded[GROUP] = {0};
    memcpy(padded, in + whole, rest * sizeof *in);
    UNROLLED for (size_t chains = 1; chains <= CHAINS; chains++) {
        if (divide_up(rest, LANES) == chains)
            run_group(chains, shape, padded, padded);
    }
    memcpy(out + whole, padded, rest * sizeof *out);
}

static const char *run_tuned(const BeCall *call) {
    size_t parts = (size_t)call->threads;
#pragma omp parallel num_threads(call->threads)
#pragma omp for schedule(static) nowait
    for (size_t part = 0; part < parts; part++)
        run_part(call, share_of(call->count, LINE_REALS, part, parts));
    return NULL;
}

void PER_BUILD(intensity_register)(BeRegistrar *registrar) {
    static const char plain[] = "one element at a time", tuned[] = "twelve vectors at a time";
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "intensity", "plain", BE_CPU, BE_F32, BE_PLAIN, plain, NULL, run_plain,
         NULL},
        {sizeof(BeVariant), "intensity", "tuned", BE_CPU, BE_F32, 0, tuned, NULL, run_tuned, NULL},
        {sizeof(BeVariant), "chains", "plain", BE_CPU, BE_F32, BE_PLAIN, plain, NULL, run_plain,
         NULL},
        {sizeof(BeVariant), "chains", "tuned", BE_CPU, BE_F32, 0, tuned, NULL, run_tuned, NULL},
        {sizeof(BeVariant), "transfer", "tuned", BE_CPU, BE_F32, 0, tuned, NULL, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
