#include "hand_tuned.h"

#include "core/analysis/curves/crossing.h"
#include "core/machine/metadata.h"

#include <math.h>

static const char size_key[] = "hand_tuned_size", time_key[] = "hand_tuned_s";

bool hand_tuned_store(Results *results, HandTunedBound bound, Error *error) {
    return metadata_add(results, size_key, short_string("%zu", bound.size).text, error) &&
           metadata_add_number(results, time_key, bound.resident_s, error);
}

/* A bound must err low. So all flops count as f32, and what was not measured as nothing. */
static double from_counts_s(const MachineModel *model, const Timing *timing) {
    double launches = fmax(1, timing->launches), bytes = timing->traffic_bytes;
    double flops = counts_flops(timing) ? timing->work : 0;
    double work_s = fmax(flops / peak_flops(model, BE_GPU, BE_F32),
                         bytes / gpu_memory_rate(model, bytes / launches));
    return fmax(0, fmax(work_s, launches_s(model, launches)));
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

void hand_tuned_judge(Curves *curves, const Results *results, const MachineModel *model) {
    for (Curve *curve = curves->curves; curve < curves->curves + curves->curve_count; curve++) {
        FOR_EACH_SLOT (mode, ON_GPU) {
            const Point *point = curve_last(curve, mode);
            if (curve->crossings[mode].outcome == OUTCOME_NEVER && point &&
                hand_tuned_winning_s(point, hand_tuned_resident_s(results, model, point),
                                     point->best[MODE_HOST]->time_s.value,
                                     point->best[mode]->time_s.value) > 0)
                curve->crossings[mode].outcome = OUTCOME_UNKNOWN;
        }
    }
}
