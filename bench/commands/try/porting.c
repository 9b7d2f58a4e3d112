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
