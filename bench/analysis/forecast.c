#include "forecast.h"

#include "support/dtype.h"

#include <math.h>

/* A good port is taken to reach half of the arithmetic peak. The range runs from the peak to an
 * eighth of it, and from a quiet link to a busy one. */
static const double usual_efficiency = 0.5, worst_efficiency = 0.125, quiet_link = 0.7,
                    busy_link = 1.5;
/* With the flops unknown, a CPU thread is taken to work on this many chains at once: about midway,
 * in ratio, between scalar code and the vector peak. */
static const double chains_a_thread = 8;

/* Without the probes, a multiply-add is taken to last four cycles at 3 GHz on the CPU, and at 1.5
 * GHz on the GPU, whose 32 threads of a warp may each take a path in turn. */
static const double usual_cpu_chain_flops = 1.5e9, usual_gpu_chain_flops = 0.75e9,
                    warp_threads = 32;

static double or_else(double measured, double usual) {
    return isnan(measured) ? usual : measured;
}

/* What keeps a kernel busy, each as if it were alone, and at the peak. */
typedef struct {
    double memory_s, arithmetic_s, chains_s, divergence;
} Kernel;

static Kernel kernel_of(const MachineModel *model, Loop loop) {
    double thread_s = loop.cpu_s * loop.cpu_threads;
    double thread_flops = peak_flops(model, BE_CPU, loop.dtype) / model->threads;
    double flops = or_else(loop.flops, usual_efficiency * thread_s * thread_flops);
    double chained_flops =
        or_else(loop.flops, thread_s * chains_a_thread *
                                or_else(model->cpu_chain_flops, usual_cpu_chain_flops));
    double worst_divergence =
        divergence_cost(model, MODE_RESIDENT, RUNG_FIRST, (size_t)warp_threads).value;
    return (Kernel){
        .memory_s = fmax(loop.bytes_in + loop.bytes_out, loop.traffic_bytes) /
                    ceiling_of(model, BE_GPU, "read", 0, 0),
        .arithmetic_s = flops / ceiling_of(model, BE_GPU, dtype_of(loop.dtype)->name, 0, 0),
        .chains_s =
            chained_flops / loop.items / or_else(model->gpu_chain_flops, usual_gpu_chain_flops),
        .divergence =
            1 + loop.branchiness * ((worst_divergence >= 1 ? worst_divergence : warp_threads) - 1)};
}

static double kernel_s(Kernel kernel, double efficiency) {
    double slowdown = usual_efficiency / efficiency;
    return fmax(kernel.memory_s * fmax(1, slowdown / 2),
                kernel.divergence *
                    fmax(kernel.arithmetic_s / efficiency, kernel.chains_s * slowdown));
}

static Cause kernel_cause(Kernel kernel, Loop loop) {
    if (kernel.memory_s >= kernel_s(kernel, usual_efficiency))
        return CAUSE_MEMORY;
    if (kernel.chains_s * usual_efficiency > kernel.arithmetic_s * kernel.divergence)
        return CAUSE_PARALLELISM;
    if (kernel.divergence > 2)
        return CAUSE_BRANCHES;
    return loop.dtype == BE_F64 ? CAUSE_F64 : CAUSE_ARITHMETIC;
}

/* In slices, the shorter of the two hides behind the longer, but for one slice of it. */
static double combine(Mode mode, Loop loop, double copies, double kernel) {
    double most = mode_has(mode, SLICES) && loop.launches <= 1 ? MOST_SLICES : 1;
    double slices = fmax(1, fmin(most, floor((loop.bytes_in + loop.bytes_out) / SLICE_BYTES)));
    return isnan(copies) ? NAN : fmax(copies, kernel) + fmin(copies, kernel) / slices;
}

bool can_forecast(const MachineModel *model) {
    Loop loop = {1, 1, 1, 1, NAN, 1, 0, .dtype = BE_F32};
    Kernel kernel = kernel_of(model, loop);
    return isfinite(kernel.memory_s + kernel.arithmetic_s + model->launch_s +
                    copies_s(model, MODE_PAGEABLE, loop.bytes_in, loop.bytes_out));
}

Forecast forecast_loop(const MachineModel *model, Loop loop) {
    Forecast forecast = {.call_s[MODE_HOST] = {loop.cpu_s, loop.cpu_s, loop.cpu_s}};
    Kernel kernel = kernel_of(model, loop);
    double launch = launches_s(model, loop.launches), usual_s = kernel_s(kernel, usual_efficiency);
    FOR_EACH_MODE (mode, ON_GPU) {
        double copies =
            mode_has(mode, QUEUES) ? NAN : copies_s(model, mode, loop.bytes_in, loop.bytes_out);
        forecast.call_s[mode] = (Interval){
            launch + combine(mode, loop, copies, usual_s),
            launch * quiet_link + combine(mode, loop, copies * quiet_link, kernel_s(kernel, 1)),
            launch * busy_link +
                combine(mode, loop, copies * busy_link, kernel_s(kernel, worst_efficiency))};
    }
    forecast.ordinary = forecast.call_s[MODE_STAGED].value < forecast.call_s[MODE_PAGEABLE].value
                            ? MODE_STAGED
                            : MODE_PAGEABLE;
    double fixed_s = launch + round_trip_s(model, forecast.ordinary, 1);
    double moving_s =
        launch + copies_s(model, forecast.ordinary, loop.bytes_in, loop.bytes_out) - fixed_s;
    forecast.resident_cause = launch >= usual_s ? CAUSE_LAUNCH : kernel_cause(kernel, loop);
    forecast.cause = fixed_s >= fmax(moving_s, usual_s) ? CAUSE_LAUNCH
                     : moving_s >= usual_s              ? CAUSE_COPIES
                                                        : kernel_cause(kernel, loop);
    return forecast;
}

/* Each number of the output is an item, or for a reduction each of the input. */
Loop loop_at(const Point *point) {
    const Result *cpu = point->best[MODE_HOST];
    const Timing *timing = cpu->timing;
    const Dtype *type = dtype_of(dtype_of(timing->key.dtype)->ceiling);
    return (Loop){.cpu_s = cpu->warm_s,
                  .cpu_threads = fmax(1, (double)timing->key.threads),
                  .bytes_in = timing->bytes_in,
                  .bytes_out = timing->bytes_out,
                  .flops = same(timing->work_unit, "flop") ? timing->work : NAN,
                  .items = fmax((double)timing->key.size, timing->bytes_out / (double)type->bytes),
                  .dtype = type->dtype,
                  .launches = or_else(timing->launches, 0),
                  .traffic_bytes = or_else(timing->traffic_bytes, 0)};
}
