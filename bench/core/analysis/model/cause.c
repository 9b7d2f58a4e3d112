#include "cause.h"

#include "io/dtype.h"

#include <math.h>

static Cause cause_in_kernel(const MachineModel *model, const Result *resident) {
    Roof roof = roof_of(model, resident);
    double traffic_s = resident->timing->traffic_bytes / ceiling_of(model, BE_GPU, "read", 0, 0);
    if (traffic_s / resident->warm_s >= fmax(near_roof, roof.share))
        return CAUSE_MEMORY;
    /* No microbenchmark reaches the tensor cores' peak, which is well above that of f32. */
    if (dtype_is_reduced(resident->timing->key.dtype) && !(roof.share >= near_roof) &&
        resident->timing->work / resident->warm_s >= peak_flops(model, BE_GPU, BE_F32))
        return CAUSE_ARITHMETIC;
    if (!(roof.share >= near_roof) || roof.kind == ROOF_LAUNCH)
        return CAUSE_PARALLELISM;
    if (roof.kind == ROOF_MEMORY)
        return CAUSE_MEMORY;
    return resident->timing->key.dtype == BE_F64 ? CAUSE_F64 : CAUSE_ARITHMETIC;
}

/* The time falls in three parts: the kernel beyond its launch, the bytes on the link, and the rest,
 * which is the fixed cost of launching, copying and waiting at all. */
Cause cause_of(const MachineModel *model, const Point *point, Mode mode) {
    const Result *result = point->best[mode], *resident = point->best[MODE_RESIDENT];
    if (!result || !resident)
        return result ? CAUSE_UNKNOWN : CAUSE_NO_GPU;
    double launch_s =
        fmin(resident->warm_s, fmax(0, launches_s(model, resident->timing->launches)));
    double trip_s = mode_has(mode, MOVES_DATA) ? 3 * fmax(0, model->launch_s) : 0;
    double fixed_s = fmin(result->warm_s, launch_s + trip_s);
    double kernel_s = resident->warm_s - launch_s;
    double copies_s = result->warm_s - fixed_s - kernel_s;
    if (fixed_s >= kernel_s && fixed_s >= copies_s)
        return CAUSE_LAUNCH;
    /* Later launches hide behind the kernels before them. */
    if (copies_s >= resident->warm_s - fmax(0, model->launch_s))
        return CAUSE_COPIES;
    return cause_in_kernel(model, resident);
}
