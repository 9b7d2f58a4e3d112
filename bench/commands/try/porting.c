#include "porting.h"

#include "core/analysis/model/hand_tuned.h"
#include "core/analysis/model/prediction.h"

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

/* The parts were timed in other calls than the answer's, so only their shares are used. */
static double cpu_s_of(const Porting *porting, size_t part, const Answer *answer) {
    bool is_host = part == porting->loop_count;
    return is_host && !porting_host_is_measurable(porting)
               ? 0
               : porting_share(porting, part) * answer->cpu->warm_s;
}

/* `items` is the harmonic mean of the loops' own, weighted by their times on the CPU. */
Loop porting_counts(const Porting *porting, const Answer *answer) {
    Loop loop = loop_at(answer->point);
    double shared_s = 0, item_s = 0, traffic = 0;
    loop.host_s = cpu_s_of(porting, porting->loop_count, answer);
    loop.launches = loop.flops = 0;
    for (size_t i = 0; i < porting->loop_count; i++) {
        const Part *part = &porting->parts[i];
        double runs = part->loop.obstacle ? 0 : (double)part->runs;
        *(runs > 0 ? &shared_s : &loop.host_s) += cpu_s_of(porting, i, answer);
        item_s += runs > 0 ? cpu_s_of(porting, i, answer) / fmax(1, part->loop.items) : 0;
        loop.launches += runs;
        loop.flops += runs * (part->loop.flops_f32 + part->loop.flops_f64);
        traffic += runs * part->loop.bytes;
    }
    loop.items = item_s > 0 ? shared_s / item_s : 1;
    loop.flops = loop.flops > 0 ? loop.flops : NAN;
    loop.passes = fmax(1, traffic / fmax(1, loop.bytes_in + loop.bytes_out));
    loop.forced_copies = porting->travel.copies;
    loop.forced_bytes = porting->travel.bytes_up + porting->travel.bytes_down;
    return loop;
}

static double least_s_of(const MachineModel *model, const Part *part) {
    LaunchCounts each = {part->loop.flops_f32, part->loop.flops_f64, part->loop.bytes};
    return hand_tuned_kernel_s(model, each, (double)part->runs);
}

double porting_least_resident_s(const Porting *porting, const Answer *answer) {
    const MachineModel *model = &answer->analysis->model;
    double forced_bytes = porting->travel.bytes_up + porting->travel.bytes_down;
    double least_s = cpu_s_of(porting, porting->loop_count, answer) +
                     fmax(0, link_ceiling_s(model, forced_bytes, 0, false));
    for (size_t i = 0; i < porting->loop_count; i++)
        least_s += fmin(cpu_s_of(porting, i, answer), least_s_of(model, &porting->parts[i]));
    return least_s;
}
