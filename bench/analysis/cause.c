#include "cause.h"

#include "support/settings.h"

#include <math.h>

const Cause causes[CAUSE_COUNT] = {
    [CAUSE_NO_GPU] = {"no-gpu", "no GPU was measured"},
    [CAUSE_START_UP] = {"start-up", "start-up: the context, the allocations and the first launch, "
                                    "which a program pays for once"},
    [CAUSE_LAUNCH] = {"launch-latency", "launch latency: the fixed cost of launching, waiting and "
                                        "reading back, however few the bytes"},
    [CAUSE_COPIES] = {"copies", "the copies: moving the data takes longer than computing on it"},
    [CAUSE_PARALLELISM] =
        {"parallelism",
         "too little parallelism: there is not enough regular, independent work to fill the GPU"},
    [CAUSE_MEMORY] = {"memory-bandwidth", "the GPU's memory bandwidth"},
    [CAUSE_F64] = {"f64-rate", "the GPU's f64 rate"},
    [CAUSE_ARITHMETIC] = {"arithmetic", "the GPU's arithmetic"},
    [CAUSE_BRANCHES] = {"branches",
                        "branches: a warp's threads take their different paths in turn"},
};

/* A kernel under this share of its roof is held up by something other than the roof. */
static const double near_roof = 0.3;

static Cause cause_in_kernel(const Results *results, const Result *resident) {
    Roof roof = roof_of(results, resident);
    if (!(roof.share >= near_roof) || roof.kind == ROOF_LAUNCH)
        return causes[CAUSE_PARALLELISM];
    if (roof.kind == ROOF_MEMORY)
        return causes[CAUSE_MEMORY];
    if (same(setting_in(resident->timing->params, "dtype").text, "f64"))
        return causes[CAUSE_F64];
    return causes[CAUSE_ARITHMETIC];
}

/* The time falls in three parts: the kernel beyond its launch, the bytes on the link, and the rest,
 * which is the fixed cost of launching, copying and waiting at all. */
Cause cause_of(const Results *results, const Point *point, Mode mode) {
    const Result *result = point->best[mode], *resident = point->best[MODE_RESIDENT];
    if (!result || !resident)
        return causes[CAUSE_NO_GPU];
    double launch_s = fmax(0, ceiling_of(results, BE_GPU, "launch", 0, 0));
    double fixed_s = fmin(result->warm_s, launch_s * (mode == MODE_RESIDENT ? 1 : 4));
    double kernel_s = resident->warm_s - launch_s;
    double copies_s = result->warm_s - fixed_s - kernel_s;
    if (fixed_s >= kernel_s && fixed_s >= copies_s)
        return causes[CAUSE_LAUNCH];
    if (copies_s >= kernel_s)
        return causes[CAUSE_COPIES];
    return cause_in_kernel(results, resident);
}
