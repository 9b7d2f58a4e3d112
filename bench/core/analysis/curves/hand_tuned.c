#include "hand_tuned.h"

#include "core/machine/metadata.h"
#include "crossing.h"

#include <math.h>

static const char size_key[] = "hand_tuned_size", time_key[] = "hand_tuned_s";

bool hand_tuned_store(Results *results, HandTunedBound bound, Error *error) {
    return metadata_add(results, size_key, short_string("%zu", bound.size).text, error) &&
           metadata_add_number(results, time_key, bound.resident_s, error);
}

HandTunedBound hand_tuned_stored(const Results *results) {
    double size = results_number(results, size_key), seconds = results_number(results, time_key);
    bool is_stored = size >= 1 && size < (double)SIZE_MAX && seconds > 0;
    return is_stored ? (HandTunedBound){(size_t)size, seconds} : (HandTunedBound){0, NAN};
}

double hand_tuned_winning_s(const Point *point, double least_resident_s, double cpu_s,
                            double gpu_s) {
    const Result *resident = point->best[MODE_RESIDENT];
    if (!resident)
        return 0;
    double least_s = fmin(gpu_s, fmax(0, gpu_s - resident->warm_s) + least_resident_s);
    return likely_winner(cpu_s / least_s) == WINNER_GPU ? least_s : 0;
}

static void judge_curve(Curve *curve, HandTunedBound bound) {
    const Point *point = curve_at(curve, bound.size);
    if (!point || !point->best[MODE_HOST])
        return;
    FOR_EACH_SLOT (mode, ON_GPU)
        if (curve->crossings[mode].outcome == OUTCOME_NEVER && point->best[mode] &&
            hand_tuned_winning_s(point, bound.resident_s, point->best[MODE_HOST]->time_s.value,
                                 point->best[mode]->time_s.value) > 0)
            curve->crossings[mode].outcome = OUTCOME_UNKNOWN;
}

void hand_tuned_judge(Curves *curves, HandTunedBound bound) {
    for (size_t i = 0; i < curves->curve_count && bound.size > 0; i++)
        judge_curve(&curves->curves[i], bound);
}
