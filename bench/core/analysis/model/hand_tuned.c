#include "hand_tuned.h"

#include "core/analysis/curves/crossing.h"
#include "core/machine/metadata.h"

#include <math.h>

static const char size_key[] = "hand_tuned_size", time_key[] = "hand_tuned_s";

bool hand_tuned_store(Results *results, HandTunedBound bound, Error *error) {
    return metadata_add(results, size_key, short_string("%zu", bound.size).text, error) &&
           metadata_add_number(results, time_key, bound.resident_s, error);
}

/* A bound must err low, so a ceiling that was not measured counts for nothing. */
double hand_tuned_kernel_s(const MachineModel *model, LaunchCounts each, double launches) {
    double arithmetic_s = fmax(0, each.flops_f32 / peak_flops(model, BE_GPU, BE_F32)) +
                          fmax(0, each.flops_f64 / peak_flops(model, BE_GPU, BE_F64));
    double run_s = fmax(arithmetic_s, each.bytes / gpu_memory_rate(model, each.bytes));
    return launches > 0 ? fmax(launches * run_s, launches_s(model, launches)) : 0;
}

/* A timing does not say which of its flops are f64, so all count as the faster f32. */
static double from_counts_s(const MachineModel *model, const Timing *timing) {
    double launches = fmax(1, timing->launches);
    LaunchCounts each = {.flops_f32 = counts_flops(timing) ? timing->work / launches : 0,
                         .bytes = timing->traffic_bytes / launches};
    return hand_tuned_kernel_s(model, each, launches);
}

double hand_tuned_resident_s(const Results *results, const MachineModel *model,
                             const Point *point) {
    const Result *resident = point ? point->best[MODE_RESIDENT] : NULL;
    if (!resident)
        return NAN;
    double stored_s = results_number(results, time_key);
    if (results_number(results, size_key) == (double)point->position && stored_s > 0)
        return stored_s;
    return resident->timing->traits & TRAIT_GENERATED_PORT ? from_counts_s(model, resident->timing)
                                                           : NAN;
}

double hand_tuned_winning_s(const Point *point, double least_resident_s, double cpu_s,
                            double gpu_s) {
    const Result *resident = point->best[MODE_RESIDENT];
    if (!resident || isnan(least_resident_s))
        return 0;
    double least_s = fmin(gpu_s, fmax(0, gpu_s - resident->warm_s) + least_resident_s);
    return likely_winner(cpu_s / least_s) == WINNER_GPU ? least_s : 0;
}

bool hand_tuned_might_win(const Results *results, const MachineModel *model, const Point *point,
                          Mode mode) {
    return point && point->best[mode] &&
           hand_tuned_winning_s(point, hand_tuned_resident_s(results, model, point),
                                point->best[MODE_HOST]->time_s.value,
                                point->best[mode]->time_s.value) > 0;
}

void hand_tuned_judge(Curves *curves, const Results *results, const MachineModel *model) {
    for (Curve *curve = curves->curves; curve < curves->curves + curves->curve_count; curve++) {
        FOR_EACH_SLOT (mode, ON_GPU) {
            if (curve->crossings[mode].outcome == OUTCOME_NEVER &&
                hand_tuned_might_win(results, model, curve_last(curve, mode), mode))
                curve->crossings[mode].outcome = OUTCOME_UNKNOWN;
        }
    }
}
