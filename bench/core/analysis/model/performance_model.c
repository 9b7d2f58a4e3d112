#include "performance_model.h"

#include "core/analysis/curves/tuned.h"
#include "io/dtype.h"

#include <math.h>

/* The slow end's margins: for the kernels, and for the copies. */
static const double slow_port = 2.5, busy_link = 1.5;
/* The microbenchmark copies one array each way, and most loops have more. Those add this share of
 * an empty round trip: the first if each copy waits, and the second if they are queued. */
static const double extra_array_waited = 0.75, extra_array_queued = 0.25;
/* Staging a program's arrays, which no cache holds, takes this much longer than the link alone. */
static const double staging_loss = 1.2;

/* Without the microbenchmarks, a multiply-add is taken to last four cycles at 3 GHz on the CPU, and
 * at 1.5 GHz on the GPU, whose 32 threads of a warp may each take a path in turn. */
static const double usual_cpu_chain_flops = 1.5e9, usual_gpu_chain_flops = 0.75e9,
                    warp_threads = 32;

static double or_else(double known, double otherwise) {
    return isnan(known) ? otherwise : known;
}

Loop loop_taking(double cpu_s) {
    return (Loop){.cpu_s = cpu_s,
                  .cpu_threads = NAN,
                  .bytes_in = NAN,
                  .bytes_out = NAN,
                  .items = NAN,
                  .launches = NAN,
                  .flops = NAN};
}

bool loop_has_bytes(Loop loop) {
    return !isnan(loop.bytes_in) || !isnan(loop.bytes_out);
}

/* With the GPU's best case in place of all that is unknown, but for the flops and the type. */
static Loop at_best(const MachineModel *model, Loop loop) {
    loop.cpu_threads = or_else(loop.cpu_threads, fmax(1, model->threads));
    loop.bytes_in = or_else(loop.bytes_in, 0);
    loop.bytes_out = or_else(loop.bytes_out, 0);
    loop.items = or_else(loop.items, INFINITY);
    loop.launches = or_else(loop.launches, 1);
    return loop;
}

static double traffic_of(Loop loop) {
    return fmax(1, loop.passes) * (loop.bytes_in + loop.bytes_out);
}

static BeDtype dtype_or(Loop loop, BeDtype otherwise) {
    return loop.dtype ? loop.dtype : otherwise;
}

double all_cores_s(const MachineModel *model, Loop loop) {
    loop = at_best(model, loop);
    double shared_s =
        (loop.cpu_s - loop.host_s) * fmin(1, loop.cpu_threads / fmin(model->threads, loop.items));
    double memory_s = traffic_of(loop) /
                      ceiling_of(model, BE_CPU, "read", 0, (loop.bytes_in + loop.bytes_out) / 4);
    double arithmetic_s = loop.flops / peak_flops(model, BE_CPU, dtype_or(loop, BE_F32));
    return fmin(loop.cpu_s, loop.host_s + fmax(shared_s, fmax(memory_s, arithmetic_s)));
}

/* What the kernels would take if each of these alone held them back. */
typedef struct {
    double memory_s, arithmetic_s;
    double item_s;     /* one thread's way through its item of every launch */
    double divergence; /* of the arithmetic and the items */
} Kernel;

static double kernel_s(Kernel kernel) {
    return fmax(kernel.memory_s, kernel.divergence * fmax(kernel.arithmetic_s, kernel.item_s));
}

static double cpu_item_s(Loop loop) {
    return (loop.cpu_s - loop.host_s) * fmin(1, loop.cpu_threads / loop.items);
}

/* A GPU's thread is no faster than a CPU's core. */
static Kernel fastest_kernel(const MachineModel *model, Loop loop) {
    return (Kernel){
        .memory_s = traffic_of(loop) / gpu_memory_rate(model, loop.bytes_in + loop.bytes_out),
        .arithmetic_s = or_else(loop.flops, 0) / peak_flops(model, BE_GPU, dtype_or(loop, BE_F32)),
        .item_s = cpu_item_s(loop),
        .divergence = 1};
}

static double gpu_chain_flops(const MachineModel *model) {
    return or_else(model->gpu_chain_flops, usual_gpu_chain_flops);
}

/* A kernel that is as far from the GPU's ceilings as the loop is from the CPU's. Unknown flops are
 * all that the CPU could have done in its time. */
static Kernel kernel_like_cpu(const MachineModel *model, Loop loop) {
    BeDtype dtype = dtype_or(loop, BE_F64);
    double shared_s =
        (loop.cpu_s - loop.host_s) * fmin(loop.cpu_threads, loop.items) / fmax(1, model->threads);
    double flops = or_else(loop.flops, shared_s * peak_flops(model, BE_CPU, dtype));
    double ceiling_s = fmax(flops / peak_flops(model, BE_CPU, dtype),
                            traffic_of(loop) / ceiling_of(model, BE_CPU, "read", 0, INFINITY));
    double inefficiency = ceiling_s > 0 ? fmax(1, shared_s / ceiling_s) : 1;
    double chain_flops = gpu_chain_flops(model);
    double slower_thread = or_else(model->cpu_chain_flops, usual_cpu_chain_flops) / chain_flops;
    double diverged = divergence_cost(model, MODE_RESIDENT, RUNG_FIRST, (size_t)warp_threads).value;
    return (Kernel){
        .memory_s = inefficiency * traffic_of(loop) / ceiling_of(model, BE_GPU, "read", 0, 0),
        .arithmetic_s =
            inefficiency * flops / ceiling_of(model, BE_GPU, dtype_of(dtype)->name, 0, 0),
        .item_s = fmax(loop.flops / loop.items / chain_flops, cpu_item_s(loop) * slower_thread),
        .divergence = 1 + loop.branchiness * ((diverged >= 1 ? diverged : warp_threads) - 1)};
}

static Cause kernel_cause(Kernel kernel, Loop loop) {
    if (kernel.memory_s >= kernel_s(kernel))
        return CAUSE_MEMORY;
    if (kernel.item_s > kernel.arithmetic_s)
        return CAUSE_PARALLELISM;
    if (kernel.divergence > 2)
        return CAUSE_BRANCHES;
    return loop.dtype == BE_F64 ? CAUSE_F64 : CAUSE_ARITHMETIC;
}

/* It takes tens of thousands of threads to reach a ceiling, and the slow end has one for each item.
 * The middle lies halfway between the ends in ratio, if the flops show the fast end the work. */
static Interval kernel_range_s(const MachineModel *model, Loop loop) {
    Kernel kernel = kernel_like_cpu(model, loop), sparse = kernel;
    double threads_to_fill = peak_flops(model, BE_GPU, BE_F32) / gpu_chain_flops(model);
    sparse.memory_s *= fmax(1, threads_to_fill / loop.items);
    sparse.arithmetic_s *= fmax(1, threads_to_fill / loop.items);
    double fast_s = kernel_s(fastest_kernel(model, loop));
    double like_cpu_s = fmax(fast_s, kernel_s(kernel));
    return (Interval){isnan(loop.flops) ? like_cpu_s : sqrt(fast_s * slow_port * like_cpu_s),
                      fast_s, slow_port * fmax(fast_s, kernel_s(sparse))};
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

static double usual_copies_s(const MachineModel *model, Mode mode, double in, double out,
                             bool is_sliced) {
    /* Only the transfer microbenchmark times staging. Without it, the host reads and writes each
     * byte, and a pinned copy follows. */
    if (mode_has(mode, STAGES) && isnan(round_trip_s(model, mode, 1)))
        return copies_s(model, MODE_PINNED, in, out) + extra_arrays_s(model, MODE_PINNED) +
               2 * (in + out) / ceiling_of(model, BE_CPU, "read", 0, INFINITY);
    Mode way = is_sliced || isnan(round_trip_s(model, mode, 1)) ? mode : modes[mode].one_way;
    double usual_s = copies_s(model, way, in, out) + extra_arrays_s(model, way);
    /* The same threads fill and empty the staging slots, so the two ways hardly overlap. */
    double min_s =
        (mode_has(mode, STAGES) ? staging_loss : 1) * link_ceiling_s(model, in, out, is_sliced);
    return isnan(usual_s) ? NAN : fmax(usual_s, min_s);
}

double performance_model_copies_s(const MachineModel *model, Mode mode, double bytes_in,
                                  double bytes_out) {
    return mode_has(mode, MOVES_DATA) && bytes_in + bytes_out > 0
               ? usual_copies_s(model, mode, bytes_in, bytes_out, false)
               : 0;
}

/* What copies cost however few their bytes. `least` is for the fastest way of copying. */
static Interval copy_latency_s(const MachineModel *model, Mode mode, Loop loop) {
    double least_s = fmin(round_trip_s(model, MODE_STAGED, 1), round_trip_s(model, MODE_PINNED, 1));
    double own_s = or_else(round_trip_s(model, mode, 1), least_s);
    return (Interval){fmax(2, loop.copies) / 2 * own_s, fmax(1, loop.copies) / 2 * least_s, NAN};
}

static double moved_in(Loop loop) {
    return fmax(0, loop.bytes_in - loop.kept_in);
}

static double moved_out(Loop loop) {
    return fmax(0, loop.bytes_out - loop.kept_out);
}

static Interval copies_range_s(const MachineModel *model, Mode mode, Loop loop) {
    double in = moved_in(loop), out = moved_out(loop);
    if (!mode_has(mode, MOVES_DATA) || in + out == 0)
        return (Interval){0, 0, 0};
    bool is_sliced = slices_of(mode, loop) > 1;
    Interval latency_s = copy_latency_s(model, mode, loop);
    double usual_s = usual_copies_s(model, mode, in, out, is_sliced) +
                     latency_s.value * (1 - 2 / fmax(2, loop.copies));
    double fast_s = fmax(latency_s.low, link_ceiling_s(model, in, out, is_sliced));
    if (isnan(usual_s))
        return (Interval){NAN, NAN, NAN};
    usual_s = fmax(usual_s, fast_s);
    return (Interval){usual_s, fast_s, busy_link * usual_s};
}

/* With slices, the shorter of copying and computing overlaps the longer, except for one slice. */
static double combine(double slices, double copies, double kernel) {
    return isnan(copies) ? NAN : fmax(copies, kernel) + fmin(copies, kernel) / slices;
}

bool performance_model_applies(const MachineModel *model) {
    return isfinite(ceiling_of(model, BE_GPU, "read", 0, 0) + peak_flops(model, BE_GPU, BE_F32) +
                    peak_flops(model, BE_CPU, BE_F32) + model->threads + model->launch_s +
                    copies_s(model, MODE_PAGEABLE, 1, 1));
}

/* The largest part of the middle of the range, or of its fast end. */
static Cause largest_part(const MachineModel *model, Mode mode, Loop loop, bool has_slow_end) {
    Interval copies = copies_range_s(model, mode, loop), kernel = kernel_range_s(model, loop);
    Interval latency = copy_latency_s(model, mode, loop);
    double all_copies_s = has_slow_end ? copies.value : copies.low;
    double fixed_copies_s = fmin(all_copies_s, has_slow_end ? 2 * latency.value : latency.low);
    double fixed_s = launches_s(model, loop.launches) + fixed_copies_s;
    double moving_s = all_copies_s - fixed_copies_s;
    double busy_s = has_slow_end ? kernel.value : kernel.low;
    double largest_s = fmax(fmax(loop.host_s, fixed_s), fmax(moving_s, busy_s));
    if (largest_s == busy_s)
        return kernel_cause((has_slow_end ? kernel_like_cpu : fastest_kernel)(model, loop), loop);
    return largest_s == fixed_s    ? CAUSE_LAUNCH
           : largest_s == moving_s ? CAUSE_COPIES
                                   : CAUSE_HOST_CODE;
}

/* The ceiling is a median, and the link's microbenchmark has its own, faster rounds. */
static double fastest_launch_s(const MachineModel *model) {
    double least_s = model->launch_s;
    if (model->link_microbenchmark)
        FOR_EACH_POINT (point, model->link_microbenchmark)
            if (point->best[MODE_RESIDENT])
                least_s = fmin(least_s, point->best[MODE_RESIDENT]->fastest_s);
    return least_s;
}

/* Each makes the host wait for the GPU. The fast end moves only the bytes that are used. */
static Interval forced_range_s(const MachineModel *model, Loop loop) {
    if (!(loop.forced_copies > 0))
        return (Interval){0, 0, 0};
    double each = fmax(1, loop.forced_bytes / loop.forced_copies);
    double fast_s = fmax(loop.forced_copies / 2 * fastest_launch_s(model),
                         link_ceiling_s(model, loop.forced_bytes, 0, false));
    double usual_s =
        fmax(fast_s, loop.forced_copies / 2 * copies_s(model, MODE_PAGEABLE, each, each));
    return (Interval){usual_s, fast_s, busy_link * usual_s};
}

/* At the fast end, the kernels run while the host launches. At the slow end it waits for each, and
 * once more for the results. */
static Interval call_range_s(const MachineModel *model, Mode mode, Loop loop) {
    Interval copies = copies_range_s(model, mode, loop), kernel = kernel_range_s(model, loop);
    double slices = slices_of(mode, loop), queued_s = launches_s(model, loop.launches);
    double fast_queued_s = queued_s * fastest_launch_s(model) / model->launch_s;
    Interval forced = forced_range_s(model, loop);
    return (Interval){loop.host_s + forced.value + queued_s +
                          combine(slices, copies.value, kernel.value),
                      loop.host_s + forced.low + fast_queued_s +
                          combine(slices, copies.low, fmax(0, kernel.low - fast_queued_s)),
                      loop.host_s + forced.high + (loop.launches + 1) * model->launch_s +
                          combine(slices, copies.high, kernel.high)};
}

ModelledTimes performance_model_loop(const MachineModel *model, Loop loop) {
    static const Interval none = {NAN, NAN, NAN};
    bool has_slow_end = loop_has_bytes(loop) && !isnan(loop.items + loop.launches);
    ModelledTimes modelled = {.call_s[MODE_HOST] = {loop.cpu_s, loop.cpu_s, loop.cpu_s}};
    loop = at_best(model, loop);
    FOR_EACH_MODE (mode, ON_GPU)
        modelled.call_s[mode] = mode_has(mode, QUEUES) ? none : call_range_s(model, mode, loop);
    double staged_s = modelled.call_s[MODE_STAGED].value;
    modelled.copies = tuned_choice(modelled.call_s[MODE_PAGEABLE].value, staged_s);
    modelled.call_s[MODE_TUNED] = isnan(staged_s) ? none : modelled.call_s[modelled.copies];
    modelled.cause = largest_part(model, modelled.copies, loop, has_slow_end);
    modelled.resident_cause = largest_part(model, MODE_RESIDENT, loop, has_slow_end);
    FOR_EACH_SLOT (mode, ON_GPU)
        if (!has_slow_end)
            modelled.call_s[mode].value = modelled.call_s[mode].high = NAN;
    return modelled;
}

/* A workload that declares no launches is one kernel. A dense solver is not: it is a long chain of
 * its library's kernels, which nobody has counted. */
static double launches_at(const Point *point) {
    for (size_t i = 0; i < point->result_count; i++)
        if (point->results[i].timing->libraries >> LIBRARY_CUSOLVER & 1)
            return NAN;
    return or_else(point->best[MODE_HOST]->timing->launches, 1);
}

/* Each number of the output is an item, or for a reduction each of the input. A reduced type's
 * flops have no measured ceiling. */
Loop loop_at(const Point *point) {
    const Result *cpu = point->best[MODE_HOST];
    const Timing *timing = cpu->timing;
    const Dtype *type = dtype_of(dtype_of(timing->key.dtype)->ceiling);
    bool has_flops = counts_flops(timing) && !dtype_is_reduced(timing->key.dtype);
    return (Loop){.cpu_s = cpu->warm_s,
                  .cpu_threads = fmax(1, (double)timing->key.threads),
                  .bytes_in = timing->bytes_in,
                  .bytes_out = timing->bytes_out,
                  .flops = has_flops ? timing->work : NAN,
                  .items = fmax((double)timing->key.size, timing->bytes_out / (double)type->bytes),
                  .dtype = type->dtype,
                  .launches = launches_at(point),
                  .passes = fmax(1, timing->traffic_bytes / (timing->bytes_in + timing->bytes_out)),
                  .kept_in = or_else(timing->kept_in, 0),
                  .kept_out = or_else(timing->kept_out, 0)};
}
