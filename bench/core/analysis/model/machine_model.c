#include "machine_model.h"

#include "core/analysis/curves/interpolator.h"
#include "io/dtype.h"

#include <math.h>

double ceiling_of(const MachineModel *model, BeSide side, const char *name, size_t threads,
                  double min_bytes) {
    const Ceiling *ceilings = model->ceilings, *largest = NULL;
    double best = NAN;
    for (size_t i = 0; i < model->ceiling_count; i++) {
        const Ceiling *ceiling = &ceilings[i];
        if (ceiling->side != side || !same(ceiling->name, name) ||
            (threads && ceiling->threads != threads))
            continue;
        if ((double)ceiling->bytes >= min_bytes)
            best = (same(ceiling->unit, "s") ? fmin : fmax)(best, ceiling->value);
        if (!largest || ceiling->bytes > largest->bytes ||
            (ceiling->bytes == largest->bytes && ceiling->value > largest->value))
            largest = ceiling;
    }
    return isnan(best) && largest ? largest->value : best;
}

double peak_flops(const MachineModel *model, BeSide side, BeDtype dtype) {
    const char *name = dtype_of(dtype)->name;

    return fmax(ceiling_of(model, side, name, 0, 0),
                ceiling_of(model, side, short_string("%s-matrix", name).text, 0, 0));
}

double gpu_memory_rate(const MachineModel *model, double bytes) {
    double uncached =
        fmax(ceiling_of(model, BE_GPU, "read", 0, 0), ceiling_of(model, BE_GPU, "copy", 0, 0));
    return fmax(uncached, ceiling_of(model, BE_GPU, "read-cached", 0, bytes / 2));
}

/* The link microbenchmark's time with this many bytes each way. */
static double transfer_time_s(const MachineModel *model, Mode mode, double bytes) {
    const Curve *transfer = model->link_microbenchmark;
    Interpolator interpolator = {.size = bytes};
    if (!transfer || transfer->point_count < 4)
        return NAN;
    FOR_EACH_POINT (point, transfer)
        if (point->best[mode])
            interpolator_add(&interpolator, point->best[mode]->timing->bytes_in,
                             point->best[mode]->warm_s);
    return interpolator_value(interpolator);
}

/* One copy and a wait, from the ceilings. */
static double link_s(const MachineModel *model, const char *direction, Mode mode, double bytes) {
    const Ceiling *ceilings = model->ceilings;
    ShortString name = short_string("%s-%s", direction, modes[mode].name);
    Interpolator interpolator = {.size = bytes};
    for (size_t i = 0; i < model->ceiling_count; i++)
        if (same(ceilings[i].name, name.text))
            interpolator_add(&interpolator, fmax(1, (double)ceilings[i].bytes),
                             fmax(1, (double)ceilings[i].bytes) / ceilings[i].value);
    return interpolator_value(interpolator);
}

/* Without the microbenchmark, the ceilings know plain and pinned copies. */
double round_trip_s(const MachineModel *model, Mode mode, double bytes) {
    double trip_s =
        transfer_time_s(model, mode, bytes) - transfer_time_s(model, MODE_RESIDENT, bytes);
    if (isnan(trip_s) && mode == modes[mode].one_way)
        trip_s =
            link_s(model, "up", mode, bytes) + link_s(model, "down", mode, bytes) - model->launch_s;
    return trip_s < 0 ? 0 : trip_s;
}

double link_ceiling_s(const MachineModel *model, double bytes_in, double bytes_out, bool at_once) {
    double up_s = bytes_in / ceiling_of(model, BE_GPU, "up-pinned", 0, 0);
    double down_s = bytes_out / ceiling_of(model, BE_GPU, "down-pinned", 0, 0);
    return at_once ? fmax(up_s, down_s) : up_s + down_s;
}

/* The microbenchmark copies equal amounts each way. So the smaller amount is costed as a round
 * trip, and the excess of the larger as a one-way copy. */
double copies_s(const MachineModel *model, Mode mode, double bytes_in, double bytes_out) {
    double fewer = fmin(bytes_in, bytes_out), more = fmax(bytes_in, bytes_out);
    Mode one_way = modes[mode].one_way;
    double up_s = link_s(model, "up", one_way, more), down_s = link_s(model, "down", one_way, more);
    double share =
        isnan(up_s + down_s) ? 0.5 : (bytes_in == more ? up_s : down_s) / (up_s + down_s);
    if (!mode_has(mode, MOVES_DATA) || more == 0)
        return 0;
    return round_trip_s(model, mode, fewer) +
           share * (round_trip_s(model, one_way, more) - round_trip_s(model, one_way, fewer));
}

Interval divergence_cost(const MachineModel *model, Mode mode, Rung rung, size_t paths) {
    return result_ratio(point_find(curve_at(model->shuffled, paths), mode, rung, 0),
                        point_find(curve_at(model->grouped, paths), mode, RUNG_FIRST, 0));
}

static double chain_flops(const Curves *curves, Mode mode) {
    const Point *point =
        curve_at(curves_find(curves, (CurveFilter){.traits = TRAIT_MEASURES_LATENCY}), 1);
    const Result *result = point ? point->best[mode] : NULL;
    return result && result->timing->work > 0 ? result->timing->work / result->warm_s : NAN;
}

MachineModel machine_model_of(const Results *results, const Curves *curves) {
    MachineModel model = {
        .ceilings = results->rows[TABLE_CEILINGS],
        .ceiling_count = results->counts[TABLE_CEILINGS],
        .link_microbenchmark = curves_find(curves, (CurveFilter){.traits = TRAIT_MEASURES_LINK}),
        .shuffled = curves_find(curves, (CurveFilter){.traits = TRAIT_MEASURES_DIVERGENCE,
                                                      .option = "order",
                                                      .value = "shuffled"}),
        .grouped = curves_find(curves, (CurveFilter){.traits = TRAIT_MEASURES_DIVERGENCE,
                                                     .option = "order",
                                                     .value = "grouped"}),
        .threads = results_number(results, "threads"),
        .context_s = results_number(results, "gpu_context_s"),
        .gpu_memory_bytes = results_number(results, "gpu_memory_bytes"),
        .cpu_chain_flops = chain_flops(curves, MODE_HOST),
        .gpu_chain_flops = chain_flops(curves, MODE_RESIDENT)};
    model.launch_s = ceiling_of(&model, BE_GPU, "launch", 0, 0);
    return model;
}

/* A launch that shares its wait with others costs about 0.4 of one with a wait of its own. */
double launches_s(const MachineModel *model, double launches) {
    return model->launch_s * (1 + 0.4 * fmax(0, launches - 1));
}
