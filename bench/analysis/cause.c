#include "cause.h"

#include "support/settings.h"

#include <math.h>

/* A kernel under this share of its roof is held up by something other than the roof. */
static const double near_roof = 0.3;

static Cause cause_in_kernel(const Results *results, const Result *resident) {
    Roof roof = roof_of(results, resident);
    if (!(roof.share >= near_roof) || roof.kind == ROOF_LAUNCH)
        return (Cause){"parallelism",
                       "its kernel reaches no ceiling, as it has too little regular, "
                       "independent work to fill the GPU"};
    if (roof.kind == ROOF_MEMORY)
        return (Cause){"memory-bandwidth", "its kernel is bound by the GPU's memory bandwidth"};
    if (same(setting_in(resident->timing->params, "dtype").text, "f64"))
        return (Cause){"f64-rate", "its kernel is bound by the GPU's f64 arithmetic"};
    return (Cause){"arithmetic", "its kernel is bound by the GPU's arithmetic"};
}

/* The time falls in three parts: the kernel beyond its launch, the bytes on the link, and the rest,
 * which is the fixed cost of launching, copying and waiting at all. */
Cause cause_of(const Results *results, const Point *point, Mode mode) {
    const Result *result = point->best[mode], *resident = point->best[MODE_RESIDENT];
    if (!result || !resident)
        return (Cause){"no-gpu", "the GPU was not measured"};
    double launch_s = fmax(0, ceiling_of(results, BE_GPU, "launch", 0, 0));
    double fixed_s = fmin(result->time_s.value, launch_s * (mode == MODE_RESIDENT ? 1 : 4));
    double kernel_s = resident->time_s.value - launch_s;
    double copies_s = result->time_s.value - fixed_s - kernel_s;
    if (fixed_s >= kernel_s && fixed_s >= copies_s)
        return (Cause){"launch-latency",
                       "its largest cost is the fixed one of launching, copying and waiting"};
    if (copies_s >= kernel_s)
        return (Cause){"copies", "its largest cost is copying the data"};
    return cause_in_kernel(results, resident);
}
