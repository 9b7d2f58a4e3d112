#include "roof.h"

#include "support/settings.h"

#include <math.h>

const char *const roof_names[] = {"", "launch", "arithmetic", "memory", "link"};

double ceiling_of(const Results *results, BeSide side, const char *name, size_t threads,
                  double least_bytes) {
    const Ceiling *ceilings = results->rows[TABLE_CEILINGS], *largest = NULL;
    double highest = NAN;
    for (size_t i = 0; i < results->counts[TABLE_CEILINGS]; i++) {
        const Ceiling *ceiling = &ceilings[i];
        if (ceiling->side != side || !same(ceiling->name, name) ||
            (threads && ceiling->threads != threads))
            continue;
        if ((double)ceiling->bytes >= least_bytes)
            highest = fmax(highest, ceiling->value);
        if (!largest || ceiling->bytes > largest->bytes ||
            (ceiling->bytes == largest->bytes && ceiling->value > largest->value))
            largest = ceiling;
    }
    return isnan(highest) && largest ? largest->value : highest;
}

double peak_flops(const Results *results, BeSide side, const char *dtype) {
    return fmax(ceiling_of(results, side, dtype, 0, 0),
                ceiling_of(results, side, short_text("%s-matrix", dtype).text, 0, 0));
}

/* Rates were measured at working sets that grow fourfold, with one thread and with all. The roof
 * is taken from the next smaller set, which fits any cache that this case fits. */
static double cpu_rate(const Results *results, const char *name, size_t threads, double bytes) {
    return fmin(ceiling_of(results, BE_CPU, name, 0, bytes / 4),
                (double)threads *
                    ceiling_of(results, BE_CPU, name, 1, bytes / 4 / (double)threads));
}

static void least_times(const Results *results, const Timing *timing, double *least_s) {
    double bytes = timing->bytes_in + timing->bytes_out;
    /* A few rows touch little of a forest: all that is sure is one node of 8 bytes for each walk.
     */
    bytes = same(timing->work_unit, "walk") ? fmin(bytes, 8 * timing->work) : bytes;
    double flops = same(timing->work_unit, "flop") ? timing->work : NAN;
    Short dtype = setting_in(timing->params, "dtype");
    if (timing->side == BE_CPU) {
        const char *name = same(dtype.text, "f64") ? "f64" : "f32";
        least_s[ROOF_ARITHMETIC] = flops / cpu_rate(results, name, timing->threads, 0);
        least_s[ROOF_MEMORY] = bytes / cpu_rate(results, "read", timing->threads, bytes);
        return;
    }
    least_s[ROOF_LAUNCH] = ceiling_of(results, BE_GPU, "launch", 0, 0);
    least_s[ROOF_ARITHMETIC] = flops / peak_flops(results, BE_GPU, dtype.text);
    least_s[ROOF_MEMORY] = bytes / fmax(ceiling_of(results, BE_GPU, "read", 0, 0),
                                        ceiling_of(results, BE_GPU, "copy", 0, 0));
    if (timing->mode == MODE_RESIDENT)
        return;
    double up_s =
        fmin(timing->bytes_in, timing->bytes_up) / ceiling_of(results, BE_GPU, "up-pinned", 0, 0);
    double down_s = fmin(timing->bytes_out, timing->bytes_down) /
                    ceiling_of(results, BE_GPU, "down-pinned", 0, 0);
    least_s[ROOF_LINK] = timing->slices > 1 ? fmax(up_s, down_s) : up_s + down_s;
}

Roof roof_of(const Results *results, const Result *result) {
    double least_s[ROOF_LINK + 1] = {0};
    least_times(results, result->timing, least_s);
    RoofKind kind = ROOF_NONE;
    for (RoofKind other = ROOF_LAUNCH; other <= ROOF_LINK; other++)
        if (least_s[other] > least_s[kind])
            kind = other;
    return (Roof){kind, kind == ROOF_NONE ? NAN : least_s[kind] / result->warm_s};
}
