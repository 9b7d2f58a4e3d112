#include "forecast.h"

#include "claims.h"
#include "support/settings.h"

#include <math.h>

/* A good port is taken to reach half of the arithmetic peak. The range runs from the peak to an
 * eighth of it, and from a quiet link to a busy one. */
static const double usual_efficiency = 0.5, worst_efficiency = 0.125, quiet_link = 0.7,
                    busy_link = 1.5;
/* With the flops unknown, a CPU thread is taken to work on this many chains at once: about midway,
 * in ratio, between scalar code and the vector peak. */
static const double chains_a_thread = 8;
/* Smaller copies are all latency, which the probe knows better than the ceilings do. */
static const double cached_bytes = 16 << 10;
/* As the staged and overlapped modes cut their work. */
static const double slice_bytes = 2 << 20, most_slices = 5;

/* Times at growing sizes, read between the points on logarithmic axes. Past the last one, time
 * grows with the bytes. */
typedef struct {
    double bytes, below_bytes, below_s, above_bytes, above_s;
} Reading;

static void offer(Reading *reading, double bytes, double seconds) {
    if (!(seconds > 0) || !(bytes > 0))
        return;
    if (bytes <= reading->bytes && bytes > reading->below_bytes)
        *reading =
            (Reading){reading->bytes, bytes, seconds, reading->above_bytes, reading->above_s};
    if (bytes > reading->bytes && (reading->above_bytes == 0 || bytes < reading->above_bytes))
        *reading =
            (Reading){reading->bytes, reading->below_bytes, reading->below_s, bytes, seconds};
}

static double read_off(Reading reading) {
    if (reading.below_bytes == 0)
        return reading.above_bytes > 0 ? reading.above_s : NAN;
    if (reading.above_bytes == 0)
        return reading.below_s * reading.bytes / reading.below_bytes;
    double part =
        log(reading.bytes / reading.below_bytes) / log(reading.above_bytes / reading.below_bytes);
    return reading.below_s * pow(reading.above_s / reading.below_s, part);
}

/* The transfer probe's time with this many bytes each way. */
static double probe_s(const Analysis *machine, Mode mode, double bytes) {
    const Curve *probe = curves_find(&machine->curves, "transfer", "");
    Reading reading = {.bytes = bytes};
    if (!probe || probe->point_count < 4)
        return NAN;
    FOR_EACH_POINT (point, probe)
        if (point->best[mode])
            offer(&reading, point->best[mode]->timing->bytes_in, point->best[mode]->warm_s);
    return read_off(reading);
}

/* One copy and a wait, from the ceilings. */
static double link_s(const Analysis *machine, const char *direction, Mode mode, double bytes) {
    const Ceiling *ceilings = machine->results.rows[TABLE_CEILINGS];
    Short name = short_text("%s-%s", direction, mode_names[mode]);
    Reading reading = {.bytes = bytes};
    for (size_t i = 0; i < machine->results.counts[TABLE_CEILINGS]; i++)
        if (same(ceilings[i].name, name.text))
            offer(&reading, fmax(1, (double)ceilings[i].bytes),
                  fmax(1, (double)ceilings[i].bytes) / ceilings[i].value);
    return read_off(reading);
}

static double launch_s(const Analysis *machine) {
    return ceiling_of(&machine->results, BE_GPU, "launch", 0, 0);
}

static double probed_trip_s(const Analysis *machine, Mode mode, double bytes) {
    return probe_s(machine, mode, bytes) - probe_s(machine, MODE_RESIDENT, bytes);
}

/* What copying this many bytes each way adds to a call. The probe, whose buffers the cores have
 * just used, is often slower than the ceilings, probably for those caches. A loop's data may be
 * like either, so the two are met halfway. */
static double round_trip_s(const Analysis *machine, Mode mode, double bytes) {
    Mode link = mode == MODE_OVERLAPPED ? MODE_PINNED : mode;
    double probed_s = probed_trip_s(machine, mode, bytes);
    double ceilings_s = link_s(machine, "up", link, bytes) + link_s(machine, "down", link, bytes) -
                        launch_s(machine);
    double halfway = sqrt(ceilings_s / probed_trip_s(machine, link, bytes));
    double trip_s = !isnan(probed_s)
                        ? probed_s * (halfway < 1 && bytes > cached_bytes ? halfway : 1)
                    : mode == link ? ceilings_s
                                   : NAN;
    return trip_s < 0 ? 0 : trip_s;
}

/* The bytes that have a match in the other direction go as in the probe. The rest go one way. */
static double copies_s(const Analysis *machine, Mode mode, Loop loop) {
    double fewer = fmin(loop.bytes_in, loop.bytes_out), more = fmax(loop.bytes_in, loop.bytes_out);
    Mode one_way = mode == MODE_OVERLAPPED ? MODE_PINNED : mode;
    double up_s = link_s(machine, "up", one_way, more),
           down_s = link_s(machine, "down", one_way, more);
    double share =
        isnan(up_s + down_s) ? 0.5 : (loop.bytes_in == more ? up_s : down_s) / (up_s + down_s);
    if (mode == MODE_RESIDENT || more == 0)
        return 0;
    return round_trip_s(machine, mode, fewer) +
           share * (round_trip_s(machine, one_way, more) - round_trip_s(machine, one_way, fewer));
}

/* Flops a second along one chain of dependent steps, from the chains probe. Without that, a
 * multiply-add is taken to last four cycles at 1.5 GHz on the GPU, and at 3 GHz on the CPU. */
static double chain_flops(const Analysis *machine, Mode mode) {
    const Point *point = curve_at(curves_find(&machine->curves, "chains", ""), 1);
    const Result *result = point ? point->best[mode] : NULL;
    return result && result->timing->work > 0 ? result->timing->work / result->warm_s
           : mode == MODE_HOST                ? 1.5e9
                                              : 0.75e9;
}

/* What keeps a kernel busy, each as if it were alone, and at the peak. */
typedef struct {
    double memory_s, arithmetic_s, chains_s, divergence;
} Kernel;

static Kernel kernel_of(const Analysis *machine, Loop loop) {
    const Results *results = &machine->results;
    const char *dtype = loop.f64 ? "f64" : "f32";
    double bytes = loop.bytes_in + loop.bytes_out, thread_s = loop.cpu_s * loop.cpu_threads;
    double thread_flops = peak_flops(results, BE_CPU, dtype) / results_number(results, "threads");
    double flops = isnan(loop.flops) ? usual_efficiency * thread_s * thread_flops : loop.flops;
    double chained_flops =
        isnan(loop.flops) ? thread_s * chains_a_thread * chain_flops(machine, MODE_HOST) : flops;
    double worst_divergence = divergence_cost(machine, MODE_RESIDENT, "plain", 32).value;
    return (Kernel){.memory_s = bytes / ceiling_of(results, BE_GPU, "read", 0, 0),
                    .arithmetic_s = flops / ceiling_of(results, BE_GPU, dtype, 0, 0),
                    .chains_s = chained_flops / loop.items / chain_flops(machine, MODE_RESIDENT),
                    .divergence = 1 + loop.branchiness *
                                          ((worst_divergence >= 1 ? worst_divergence : 32) - 1)};
}

static double kernel_s(Kernel kernel, double efficiency) {
    double slowdown = usual_efficiency / efficiency;
    return fmax(kernel.memory_s * fmax(1, slowdown / 2),
                kernel.divergence *
                    fmax(kernel.arithmetic_s / efficiency, kernel.chains_s * slowdown));
}

static Cause kernel_cause(Kernel kernel, Loop loop) {
    if (kernel.memory_s >= kernel_s(kernel, usual_efficiency))
        return causes[CAUSE_MEMORY];
    if (kernel.chains_s * usual_efficiency > kernel.arithmetic_s * kernel.divergence)
        return causes[CAUSE_PARALLELISM];
    return causes[kernel.divergence > 2 ? CAUSE_BRANCHES : loop.f64 ? CAUSE_F64 : CAUSE_ARITHMETIC];
}

/* In slices, the shorter of the two hides behind the longer, but for one slice of it. */
static double combine(Mode mode, Loop loop, double copies, double kernel) {
    bool sliced = mode == MODE_STAGED || mode == MODE_OVERLAPPED;
    double slices =
        sliced ? fmax(1, fmin(most_slices, floor((loop.bytes_in + loop.bytes_out) / slice_bytes)))
               : 1;
    return isnan(copies) ? NAN : fmax(copies, kernel) + fmin(copies, kernel) / slices;
}

bool can_forecast(const Analysis *machine) {
    Loop loop = {1, 1, 1, 1, NAN, 1, 0, false};
    Kernel kernel = kernel_of(machine, loop);
    return isfinite(kernel.memory_s + kernel.arithmetic_s + launch_s(machine) +
                    copies_s(machine, MODE_PAGEABLE, loop));
}

Forecast forecast_loop(const Analysis *machine, Loop loop) {
    Forecast forecast = {.call_s[MODE_HOST] = {loop.cpu_s, loop.cpu_s, loop.cpu_s}};
    Kernel kernel = kernel_of(machine, loop);
    double launch = launch_s(machine), usual_s = kernel_s(kernel, usual_efficiency);
    for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++) {
        double copies = copies_s(machine, mode, loop);
        forecast.call_s[mode] = (Interval){
            launch + combine(mode, loop, copies, usual_s),
            launch * quiet_link + combine(mode, loop, copies * quiet_link, kernel_s(kernel, 1)),
            launch * busy_link +
                combine(mode, loop, copies * busy_link, kernel_s(kernel, worst_efficiency))};
    }
    forecast.ordinary = forecast.call_s[MODE_STAGED].value < forecast.call_s[MODE_PAGEABLE].value
                            ? MODE_STAGED
                            : MODE_PAGEABLE;
    double fixed_s = launch + round_trip_s(machine, forecast.ordinary, 1);
    double moving_s = launch + copies_s(machine, forecast.ordinary, loop) - fixed_s;
    forecast.resident_cause = launch >= usual_s ? causes[CAUSE_LAUNCH] : kernel_cause(kernel, loop);
    forecast.cause = fixed_s >= fmax(moving_s, usual_s) ? causes[CAUSE_LAUNCH]
                     : moving_s >= usual_s              ? causes[CAUSE_COPIES]
                                                        : kernel_cause(kernel, loop);
    return forecast;
}

/* Each number of the output is an item, or for a reduction each of the input. */
Loop loop_at(const Point *point) {
    const Result *cpu = point->best[MODE_HOST];
    const Timing *timing = cpu->timing;
    bool f64 = same(setting_in(timing->params, "dtype").text, "f64");
    return (Loop){.cpu_s = cpu->warm_s,
                  .cpu_threads = fmax(1, (double)timing->threads),
                  .bytes_in = timing->bytes_in,
                  .bytes_out = timing->bytes_out,
                  .flops = same(timing->work_unit, "flop") ? timing->work : NAN,
                  .items = fmax((double)timing->size, timing->bytes_out / (f64 ? 8 : 4)),
                  .f64 = f64};
}
