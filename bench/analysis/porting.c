#include "porting.h"

#include <math.h>

double porting_share(const Porting *porting, size_t part) {
    double total_s = 0;
    for (size_t i = 0; i <= porting->loop_count; i++)
        total_s += porting->parts[i].seconds[BE_CPU];
    return porting->parts[part].seconds[BE_CPU] / total_s;
}

bool porting_host_is_measurable(const Porting *porting) {
    static const double around_a_run_s = 2e-6;
    double runs = 1;
    for (size_t i = 0; i < porting->loop_count; i++)
        runs += (double)porting->parts[i].runs;
    return porting->parts[porting->loop_count].seconds[BE_CPU] > runs * around_a_run_s;
}

Cause porting_cause(const Porting *porting, const Answer *answer) {
    bool waits = porting->loop_count > 0 && answer->gpu && answer->cause != CAUSE_START_UP &&
                 2 * porting->parts[porting->loop_count].seconds[BE_GPU] > answer->gpu->warm_s;
    return waits ? CAUSE_HOST_CODE : answer->cause;
}

double porting_steps_to_repay(const Porting *porting, const Answer *answer) {
    const Result *resident = answer->point->best[MODE_RESIDENT];
    if (!answer->gpu || !resident)
        return NAN;
    double saving_s = (answer->cpu->warm_s - resident->warm_s) / (double)porting->steps;
    double trip_s = answer->gpu->timing->upload_s + answer->gpu->timing->download_s;
    return saving_s > 0 ? fmax(1, ceil(trip_s / saving_s)) : INFINITY;
}
