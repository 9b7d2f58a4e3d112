#include "roof.h"

#include <math.h>

#include "io/dtype.h"

/* Rates were measured at working sets that grow fourfold, with one thread and with all. The roof
 * is taken from the next smaller set, which fits any cache that this case fits. */
static double cpu_rate(const MachineModel *model, const char *name, size_t threads, double bytes,
                       double core_gain) {
    double of_one = ceiling_of(model, BE_CPU, name, 1, bytes / 4 / (double)threads);
    return fmin(ceiling_of(model, BE_CPU, name, 0, bytes / 4),
                (double)threads * of_one * core_gain);
}

/* A cache that is too small for the data may still keep a part of it from call to call. So the
 * bytes are counted in tiers, each at the rate of the nearest cache that could hold it. A core can
 * write while it reads, so only its busier way holds it back. */
static double cpu_memory_s(const MachineModel *model, const Timing *timing, double bytes) {
    double in = timing->bytes_in, out = timing->bytes_out, seconds = 0, below = 0;
    for (int tier = 8; below < bytes; tier++) {
        double top = fmin(bytes, pow(4, tier));
        seconds += (top - below) /
                   cpu_rate(model, "read", timing->key.threads, top, (in + out) / fmax(in, out));
        below = top;
    }
    return seconds;
}

static void min_times(const MachineModel *model, const Timing *timing, double *min_s) {
    double bytes = timing->bytes_in + timing->bytes_out;
    if (timing->traits & TRAIT_GATHERS)
        bytes = fmin(bytes, 8 * timing->work);
    double passes = timing->suite == SUITE_PLUG_IN && timing->traffic_bytes > bytes && bytes > 0
                        ? timing->traffic_bytes / bytes
                        : 1;
    double flops = counts_flops(timing) ? timing->work : NAN;

    if (timing->key.side == BE_CPU) {
        const Dtype *type = dtype_of(timing->key.dtype);
        const char *name = (dtype_is_narrow(type->dtype) ? type : dtype_of(type->ceiling))->name;
        min_s[ROOF_ARITHMETIC] = flops / cpu_rate(model, name, timing->key.threads, 0, 1);
        min_s[ROOF_MEMORY] = passes * cpu_memory_s(model, timing, bytes);
        return;
    }
    min_s[ROOF_LAUNCH] = mode_has(timing->key.mode, QUEUES) ? NAN : model->launch_s;
    min_s[ROOF_ARITHMETIC] = flops / peak_flops(model, BE_GPU, timing->key.dtype);
    min_s[ROOF_MEMORY] = passes * bytes / gpu_memory_rate(model, bytes);
    if (!mode_has(timing->key.mode, MOVES_DATA))
        return;
    min_s[ROOF_LINK] =
        link_ceiling_s(model, fmin(timing->bytes_in, timing->bytes_up),
                       fmin(timing->bytes_out, timing->bytes_down), timing->slices > 1);
}

/* Narrow types mostly have no measured arithmetic ceiling, and some workloads do not count all
 * their flops. If such a case is far from the other ceilings, the unknown one probably limits it.
 */
static bool lacks_arithmetic_roof(const Timing *timing, double arithmetic_s) {
    return (dtype_is_narrow(timing->key.dtype) && isnan(arithmetic_s)) ||
           timing->traits & TRAIT_UNCOUNTED_FLOPS;
}

Roof roof_of(const MachineModel *model, const Result *result) {
    double min_s[ROOF_LINK + 1] = {0};
    min_times(model, result->timing, min_s);
    RoofKind kind = ROOF_NONE;
    for (RoofKind other = ROOF_LAUNCH; other <= ROOF_LINK; other++)
        if (min_s[other] > min_s[kind])
            kind = other;
    double share = min_s[kind] / result->warm_s;
    if (kind == ROOF_NONE ||
        (lacks_arithmetic_roof(result->timing, min_s[ROOF_ARITHMETIC]) && share < near_roof))
        return (Roof){ROOF_NONE, NAN};
    return (Roof){kind, share};
}
