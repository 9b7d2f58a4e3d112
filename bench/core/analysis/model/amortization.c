#include "amortization.h"

#include <math.h>

static double time_of(const Point *point, Mode mode) {
    return point->best[mode] ? point->best[mode]->warm_s : NAN;
}

double calls_to_repay(double cost_s, double saving_s) {
    if (isnan(cost_s) || isnan(saving_s))
        return NAN;
    return saving_s > 0 ? fmax(1, ceil(cost_s / saving_s)) : INFINITY;
}

double calls_to_repay_transfer(const Point *point, Mode mode) {
    double resident_s = time_of(point, MODE_RESIDENT);
    return calls_to_repay(time_of(point, mode) - resident_s,
                          time_of(point, MODE_HOST) - resident_s);
}

double start_cost_s(const MachineModel *model, const Point *point, Mode mode) {
    if (!point->best[mode])
        return NAN;
    double once_s = point->best[mode]->timing->once_s;
    return isnan(once_s) ? model->context_s : once_s;
}

double calls_to_repay_start(const MachineModel *model, const Point *point, Mode mode) {
    return calls_to_repay(start_cost_s(model, point, mode),
                          time_of(point, MODE_HOST) - time_of(point, mode));
}

double resident_calls_to_repay_all(const MachineModel *model, const Point *point) {
    double resident_s = time_of(point, MODE_RESIDENT);
    double trip_s = time_of(point, MODE_TUNED) - resident_s;
    trip_s = trip_s < 0 ? 0 : trip_s;
    return calls_to_repay(start_cost_s(model, point, MODE_RESIDENT) + trip_s,
                          time_of(point, MODE_HOST) - resident_s);
}

double steps_to_repay_transfer(const Point *point, Mode mode, size_t steps) {
    const Result *cpu = point->best[MODE_HOST], *gpu = point->best[mode],
                 *resident = point->best[MODE_RESIDENT];
    if (!cpu || !gpu || !resident || gpu->timing->bytes_up + gpu->timing->bytes_down == 0)
        return NAN;
    double saving_s = (cpu->warm_s - resident->warm_s) / (double)steps;
    return calls_to_repay(gpu->timing->upload_s + gpu->timing->download_s, saving_s);
}
