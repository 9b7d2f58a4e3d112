#include "performance_model.h"

#include "core/analysis/curves/tuned.h"
#include "io/dtype.h"

#include <math.h>

/* These were fitted to the suite `classic` and the microbenchmarks, on an H100 and an H200. The
 * best kernels take `over_ceiling` times their ceiling. The range's upper end is `slow_port` times
 * a port that is as inefficient as the CPU's code. Copies take from `quiet_link` to `busy_link`
 * times their usual time. Even a tiny kernel waits for memory: the two latencies are that wait, in
 * launches. */
static const double over_ceiling = 1.25, slow_port = 2.5, quiet_link = 0.7, busy_link = 1.5,
                    usual_latency = 0.15, long_latency = 1.6;
/* The microbenchmark copies one array each way, and most loops have more. Those add this share of
 * an empty round trip: the first if each copy waits, and the second if they are queued. */
static const double extra_array_waited = 0.75, extra_array_queued = 0.25;
/* Staging a program's arrays, which no cache holds, takes this much longer than the link alone. */
static const double staging_loss = 1.2;
/* With the flops unknown, a CPU thread is taken to work on this many chains at once: about midway,
 * in ratio, between scalar code and the vector peak. */
static const double chains_a_thread = 8;
/* And the loop may have only this share of the flops that the CPU could do in its time. */
static const double min_flop_share = 0.1;

/* Without the microbenchmarks, a multiply-add is taken to last four cycles at 3 GHz on the CPU, and
 * at 1.5 GHz on the GPU, whose 32 threads of a warp may each take a path in turn. */
static const double usual_cpu_chain_flops = 1.5e9, usual_gpu_chain_flops = 0.75e9,
                    warp_threads = 32;

static double or_else(double measured, double usual) {
    return isnan(measured) ? usual : measured;
}

static double traffic_of(Loop loop) {
    return fmax(loop.bytes_in + loop.bytes_out, loop.traffic_bytes);
}

static double cpu_ceiling_s(const MachineModel *model, Loop loop) {
    return fmax(loop.flops / peak_flops(model, BE_CPU, loop.dtype),
                traffic_of(loop) / ceiling_of(model, BE_CPU, "read", 0, INFINITY));
}

double all_cores_s(const MachineModel *model, Loop loop) {
    double shared_s = loop.cpu_s * fmin(1, loop.cpu_threads / fmin(model->threads, loop.items));
    double memory_s = traffic_of(loop) /
                      ceiling_of(model, BE_CPU, "read", 0, (loop.bytes_in + loop.bytes_out) / 4);
    return fmin(loop.cpu_s,
                fmax(shared_s, fmax(memory_s, loop.flops / peak_flops(model, BE_CPU, loop.dtype))));
}

/* The time that each resource alone would take, at its peak rate. */
typedef struct {
    double memory_s, arithmetic_s, chains_s, divergence;
    double min_arithmetic_s; /* with tensor cores; or if the flops are guessed, with fewer */
    double cpu_inefficiency; /* how many times its own ceiling the CPU's code takes */
} Kernel;

static Kernel kernel_of(const MachineModel *model, Loop loop) {
    double thread_s = loop.cpu_s * loop.cpu_threads, shared_s = thread_s / model->threads;
    double flops =
        or_else(loop.flops, shared_s * peak_flops(model, BE_CPU, loop.dtype) / over_ceiling);
    double chained_flops =
        or_else(loop.flops, thread_s * chains_a_thread *
                                or_else(model->cpu_chain_flops, usual_cpu_chain_flops));
    double worst_divergence =
        divergence_cost(model, MODE_RESIDENT, RUNG_FIRST, (size_t)warp_threads).value;
    double inefficiency = shared_s / cpu_ceiling_s(model, loop);
    return (Kernel){
        .memory_s = traffic_of(loop) / ceiling_of(model, BE_GPU, "read", 0, 0),
        .arithmetic_s = flops / ceiling_of(model, BE_GPU, dtype_of(loop.dtype)->name, 0, 0),
        .chains_s =
            chained_flops / loop.items / or_else(model->gpu_chain_flops, usual_gpu_chain_flops),
        .divergence =
            1 + loop.branchiness * ((worst_divergence >= 1 ? worst_divergence : warp_threads) - 1),
        .min_arithmetic_s = (isnan(loop.flops) ? min_flop_share : 1) * flops /
                            peak_flops(model, BE_GPU, loop.dtype),
        .cpu_inefficiency =
            isnan(loop.flops) || !isfinite(inefficiency) ? 1 : fmax(1, inefficiency)};
}

/* Whatever keeps the CPU's code from its ceiling, such as gathers or square roots, is partly
 * inherent in the loop. So the estimate takes the square root of that inefficiency, and the upper
 * end all of it. Having few items does not raise the lower end, since a port may find parallelism
 * within one. */
static Interval kernel_s(Kernel kernel) {
    double ceiling_s = fmax(kernel.memory_s, kernel.arithmetic_s);
    double compute_s =
        kernel.divergence * fmax(over_ceiling * kernel.arithmetic_s, kernel.chains_s);
    double usual_s = fmax(over_ceiling * ceiling_s * sqrt(kernel.cpu_inefficiency), compute_s);
    return (Interval){usual_s, fmax(kernel.memory_s, kernel.min_arithmetic_s),
                      slow_port * fmax(usual_s, ceiling_s * kernel.cpu_inefficiency)};
}

static Cause kernel_cause(Kernel kernel, Loop loop) {
    double usual_s = kernel_s(kernel).value;
    if (kernel.divergence * kernel.chains_s >= usual_s &&
        kernel.chains_s > kernel.arithmetic_s * kernel.divergence)
        return CAUSE_PARALLELISM;
    if (kernel.memory_s >= kernel.arithmetic_s * kernel.divergence)
        return CAUSE_MEMORY;
    if (kernel.divergence > 2)
        return CAUSE_BRANCHES;
    return loop.dtype == BE_F64 ? CAUSE_F64 : CAUSE_ARITHMETIC;
}

/* Only a single launch can be cut into slices. */
static double slices_of(Mode mode, Loop loop) {
    double max_slices = mode_has(mode, SLICES) && loop.launches <= 1 ? MAX_SLICES : 1;
    return fmax(1, fmin(max_slices, floor((loop.bytes_in + loop.bytes_out) / SLICE_BYTES)));
}

static double extra_arrays_s(const MachineModel *model, Mode mode) {
    double share = mode_has(mode, FROM_MALLOC | BASIC) ? extra_array_waited : extra_array_queued;
    return mode_has(mode, PAGES) ? 0 : share * round_trip_s(model, mode, 1);
}

/* Only the transfer microbenchmark times staging. Without it, the host reads and writes each byte,
 * and a pinned copy follows. */
static Interval staging_from_ceilings(const MachineModel *model, double in, double out) {
    double link_s = copies_s(model, MODE_PINNED, in, out) + extra_arrays_s(model, MODE_PINNED);
    double host_s = 2 * (in + out) / ceiling_of(model, BE_CPU, "read", 0, INFINITY);
    double usual_s = link_s + host_s;
    return (Interval){usual_s, fmax(quiet_link * usual_s, link_ceiling_s(model, in, out, false)),
                      busy_link * usual_s};
}

static Interval copies_of(const MachineModel *model, Mode mode, Loop loop) {
    double in = fmax(0, loop.bytes_in - loop.kept_in),
           out = fmax(0, loop.bytes_out - loop.kept_out);
    if (!mode_has(mode, MOVES_DATA) || in + out == 0)
        return (Interval){0, 0, 0};
    if (mode_has(mode, STAGES) && isnan(round_trip_s(model, mode, 1)))
        return staging_from_ceilings(model, in, out);
    bool is_sliced = slices_of(mode, loop) > 1;
    Mode way = is_sliced || isnan(round_trip_s(model, mode, 1)) ? mode : modes[mode].one_way;
    double min_s = link_ceiling_s(model, in, out, is_sliced);
    double usual_s = copies_s(model, way, in, out);
    if (isnan(usual_s))
        return (Interval){NAN, NAN, NAN};
    usual_s += extra_arrays_s(model, way);
    /* The same threads fill and empty the staging slots, so the two ways hardly overlap. */
    usual_s =
        fmax(usual_s,
             mode_has(mode, STAGES) ? staging_loss * link_ceiling_s(model, in, out, false) : min_s);
    return (Interval){usual_s, fmax(quiet_link * usual_s, min_s), busy_link * usual_s};
}

double performance_model_copies_s(const MachineModel *model, Mode mode, double bytes_in,
                                  double bytes_out) {
    /* More than one launch rules out slices, so the copies overlap nothing. */
    Loop loop = {.bytes_in = bytes_in, .bytes_out = bytes_out, .launches = 2};
    return copies_of(model, mode, loop).value;
}

/* With slices, the shorter of copying and computing overlaps the longer, except for one slice. */
static double combine(double slices, double copies, double kernel) {
    return isnan(copies) ? NAN : fmax(copies, kernel) + fmin(copies, kernel) / slices;
}

bool performance_model_applies(const MachineModel *model) {
    Loop loop = {.cpu_s = 1,
                 .cpu_threads = 1,
                 .bytes_in = 1,
                 .bytes_out = 1,
                 .flops = NAN,
                 .items = 1,
                 .dtype = BE_F32};
    Kernel kernel = kernel_of(model, loop);
    return isfinite(kernel.memory_s + kernel.arithmetic_s + model->launch_s +
                    copies_s(model, MODE_PAGEABLE, loop.bytes_in, loop.bytes_out));
}

static void find_causes(const MachineModel *model, Loop loop, Kernel kernel,
                        ModelledTimes *modelled) {
    double launch = launches_s(model, loop.launches), usual_s = kernel_s(kernel).value;
    double all_copies_s = copies_of(model, modelled->copies, loop).value;
    Mode way = isnan(round_trip_s(model, modelled->copies, 1)) ? MODE_PINNED : modelled->copies;
    double fixed_copies_s =
        fmin(all_copies_s, round_trip_s(model, way, 1) + extra_arrays_s(model, way));
    double fixed_s = launch + fixed_copies_s, moving_s = all_copies_s - fixed_copies_s;
    modelled->resident_cause = launch >= usual_s ? CAUSE_LAUNCH : kernel_cause(kernel, loop);
    modelled->cause = fixed_s >= fmax(moving_s, usual_s) ? CAUSE_LAUNCH
                      : moving_s >= usual_s              ? CAUSE_COPIES
                                                         : kernel_cause(kernel, loop);
}

ModelledTimes performance_model_loop(const MachineModel *model, Loop loop) {
    ModelledTimes modelled = {.call_s[MODE_HOST] = {loop.cpu_s, loop.cpu_s, loop.cpu_s}};
    Kernel kernel = kernel_of(model, loop);
    Interval busy_s = kernel_s(kernel);
    double launch = launches_s(model, loop.launches), one = model->launch_s;
    FOR_EACH_MODE (mode, ON_GPU) {
        Interval copies = copies_of(model, mode, loop);
        double slices = slices_of(mode, loop);
        modelled.call_s[mode] = (Interval){
            launch + usual_latency * one + combine(slices, copies.value, busy_s.value),
            quiet_link * launch + combine(slices, copies.low, busy_s.low),
            busy_link * launch + long_latency * one + combine(slices, copies.high, busy_s.high)};
        if (mode_has(mode, QUEUES))
            modelled.call_s[mode] = (Interval){NAN, NAN, NAN};
    }
    double staged_s = modelled.call_s[MODE_STAGED].value;
    modelled.copies = tuned_choice(modelled.call_s[MODE_PAGEABLE].value, staged_s);
    modelled.call_s[MODE_TUNED] =
        isnan(staged_s) ? (Interval){NAN, NAN, NAN} : modelled.call_s[modelled.copies];
    find_causes(model, loop, kernel, &modelled);
    return modelled;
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
                  .flops = counts_flops(timing) ? timing->work : NAN,
                  .items = fmax((double)timing->key.size, timing->bytes_out / (double)type->bytes),
                  .dtype = type->dtype,
                  .launches = or_else(timing->launches, 0),
                  .traffic_bytes = or_else(timing->traffic_bytes, 0),
                  .kept_in = or_else(timing->kept_in, 0),
                  .kept_out = or_else(timing->kept_out, 0)};
}
