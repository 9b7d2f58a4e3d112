#include "survey.h"

#include "case_selection.h"
#include "support/clock.h"
#include "support/host.h"

#include <math.h>

/* Speed-ups that change less than this in two steps have levelled off. */
static const double flat_ratio = 1.08, clear_win = 1.3;

/* Half of what is free: managed mode and scratch may each need one more copy. */
static bool fits(const Run *run, const Instance *instance) {
    Device *gpu = run->machine->gpu;
    size_t device_bytes = 0;
    double needed = instance_needed_bytes(instance);
    return needed <= host_free_bytes() / 2 &&
           (!gpu || gpu->free_bytes(gpu, &device_bytes) || needed <= (double)device_bytes / 2);
}

/* What the latest points of a survey showed. */
typedef struct {
    double best_s[MODE_COUNT], work, bytes, took_s;
    size_t flat_steps;
} Trend;

static void follow_trend(Trend *trend, const double *best_s, const Instance *instance,
                         double took_s) {
    double work = instance->problem.work;
    bool flat = best_s[MODE_HOST] > 0.01 && best_s[MODE_RESIDENT] > 0.001;
    FOR_EACH_MODE (mode, ON_GPU) {
        double change =
            best_s[MODE_HOST] / best_s[mode] / (trend->best_s[MODE_HOST] / trend->best_s[mode]);
        flat &= !(fabs(log(change)) > log(flat_ratio));
    }
    trend->flat_steps = flat && work > trend->work ? trend->flat_steps + 1 : 0;
    memcpy(trend->best_s, best_s, sizeof trend->best_s);
    trend->work = work;
    trend->bytes = (double)instance->block_bytes / (double)instance->sets;
    trend->took_s = took_s;
}

/* A short point's time is mostly fixed costs, which do not grow with the work. */
static bool worth_going_on(Run *run, const Trend *trend, const Instance *next, double end_s) {
    double growth = fmax(next->problem.work / trend->work,
                         (double)next->block_bytes / (double)next->sets / trend->bytes);
    double last_s = fmax(trend->best_s[MODE_HOST], trend->best_s[MODE_PAGEABLE]);
    double call_s = (last_s - fixed_overhead_s(next, last_s)) * growth;
    double point_s = fmin(trend->took_s * growth, trend->took_s + 30 * call_s);
    return trend->flat_steps < 2 && (growth < 1.5 || !(call_s > run->preset.longest_s)) &&
           fits(run, next) && run_has_time(run, point_s, end_s);
}

static bool may_start(Run *run, const Sweep *sweep, const Instance *first) {
    return sweep->first_point_s == 0 ||
           (fits(run, first) && run_has_time(run, sweep->first_point_s, run->preset.budget_s));
}

static bool is_won(const Sweep *sweep, const Trend *trend) {
    return sweep->until_gpu_wins &&
           trend->best_s[MODE_HOST] >
               clear_win * fmin(trend->best_s[MODE_PAGEABLE], trend->best_s[MODE_STAGED]);
}

static bool is_last(const Sweep *sweep, size_t position, const Trend *trend) {
    return !sweep->axis || sweep->growth < 2 || position * sweep->growth > sweep->last ||
           is_won(sweep, trend);
}

static bool measure_point(CaseSelection *selection, SweepPoint *point, double start_s, Trend *trend,
                          Error *error) {
    if (point->sweep->axis && point->position == point->sweep->measured)
        return true;
    point_show(point);
    double started_s = point->run->started_s;
    if (!case_selection_measure(selection, point, error))
        return false;
    double took_s = clock_now_s() - start_s - (point->run->started_s - started_s);
    follow_trend(trend, selection->best_s, &point->problem_data.instance, took_s);
    return true;
}

bool survey(Run *run, const Sweep *sweep, double end_s, Error *error) {
    CaseSelection selection = {0};
    Trend trend = {0};
    for (size_t position = sweep->first;; position *= sweep->growth) {
        SweepPoint point = {.run = run, .sweep = sweep, .position = position, .end_s = end_s};
        const Instance *instance = &point.problem_data.instance;
        double start_s = clock_now_s();
        bool first = trend.work == 0;
        if (!point_open(&point, error)) {
            /* A later position that the workload refuses is past one of its limits. */
            problem_data_close(&point.problem_data);
            return !first || sweep->first_point_s > 0;
        }
        bool wanted =
            first ? may_start(run, sweep, instance) : worth_going_on(run, &trend, instance, end_s);
        bool failed = wanted && !measure_point(&selection, &point, start_s, &trend, error);
        problem_data_close(&point.problem_data);
        if (failed || !wanted || is_last(sweep, position, &trend))
            return !failed;
    }
}
