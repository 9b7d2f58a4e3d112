#include "survey.h"

#include "support/clock.h"
#include "support/host.h"
#include "support/memory.h"

#include <math.h>

/* Speed-ups that change less than this in two steps have levelled off. */
static const double flat_ratio = 1.08, clear_win = 1.3, sure_win = 2.5;

/* Half of what is free: managed mode and scratch may each need one more copy. */
static bool fits(const Run *run, const Instance *instance) {
    Device *gpu = run->machine->gpu;
    size_t device_bytes = 0;
    double needed = instance_needed_bytes(instance);
    return (needed <= PARALLEL_BYTES || needed <= host_free_bytes() / 2) &&
           (!gpu || gpu->free_bytes(gpu, &device_bytes) || needed <= (double)device_bytes / 2);
}

static void follow_trend(Survey *survey, const double *best_s, const Instance *instance,
                         double took_s) {
    double work = instance->problem.work;
    bool flat = best_s[MODE_HOST] > 0.01 && best_s[MODE_RESIDENT] > 0.001;
    FOR_EACH_MODE (mode, ON_GPU) {
        double change =
            best_s[MODE_HOST] / best_s[mode] / (survey->best_s[MODE_HOST] / survey->best_s[mode]);
        flat &= !(fabs(log(change)) > log(flat_ratio));
    }
    survey->flat_steps = flat && work > survey->work ? survey->flat_steps + 1 : 0;
    survey->lead_before = survey->lead;
    survey->lead = best_s[MODE_HOST] / fmin(best_s[MODE_PAGEABLE], best_s[MODE_STAGED]);
    memcpy(survey->best_s, best_s, sizeof survey->best_s);
    survey->work = work;
    survey->bytes = (double)instance->block_bytes / (double)instance->sets;
    survey->took_s = took_s;
}

/* What the next point is expected to take. */
typedef struct {
    double growth, call_s, point_s;
} Forecast;

/* A short point's time is mostly fixed costs, which do not grow with the work. */
static Forecast forecast_of(const Survey *survey, const Instance *next) {
    double growth = fmax(next->problem.work / survey->work,
                         (double)next->block_bytes / (double)next->sets / survey->bytes);
    double last_s = fmax(survey->best_s[MODE_HOST], survey->best_s[MODE_PAGEABLE]);
    double call_s = (last_s - fixed_overhead_s(next, last_s)) * growth;
    return (Forecast){growth, call_s, fmin(survey->took_s * growth, survey->took_s + 30 * call_s)};
}

static bool worth_going_on(Run *run, const Survey *survey, const Instance *next, double end_s) {
    Forecast forecast = forecast_of(survey, next);
    return survey->flat_steps < 2 &&
           (forecast.growth < 1.5 || !(forecast.call_s > run->preset.longest_s)) &&
           fits(run, next) && run_has_time(run, forecast.point_s, end_s);
}

static bool is_short(Run *run, const Survey *survey, const Instance *next, double end_s) {
    Forecast forecast = forecast_of(survey, next);
    return !(forecast.call_s > run->preset.cheap_s) &&
           run_has_spare_time(run, forecast.point_s, end_s);
}

static bool may_start(Run *run, const Sweep *sweep, const Instance *first) {
    return sweep->first_point_s == 0 ||
           (fits(run, first) && run_has_time(run, sweep->first_point_s, run->preset.budget_s));
}

/* One round's lead may be a disturbance, unless it is large or the size before had one too. */
static bool is_won(const Sweep *sweep, const Survey *survey) {
    return sweep->until_gpu_wins &&
           (survey->lead > sure_win || (survey->lead > clear_win && survey->lead_before > 1));
}

static bool is_last(const Sweep *sweep, size_t position, const Survey *survey) {
    return !sweep->axis || sweep->growth < 2 || position * sweep->growth > sweep->last ||
           is_won(sweep, survey);
}

static bool measure_point(Survey *survey, SweepPoint *point, double start_s, Error *error) {
    if (point->sweep->axis && point->position == point->sweep->measured)
        return true;
    point_show(point);
    double started_s = point->run->started_s;
    if (!case_selection_measure(&survey->selection, point, error))
        return false;
    double took_s = clock_now_s() - start_s - (point->run->started_s - started_s);
    follow_trend(survey, survey->selection.best_s, &point->problem_data.instance, took_s);
    return true;
}

static bool go_on(Run *run, const Sweep *sweep, Survey *survey, double end_s, bool only_short,
                  Error *error) {
    for (survey->next = survey->next ? survey->next : sweep->first; !survey->is_done;
         survey->next *= sweep->growth) {
        SweepPoint point = {.run = run, .sweep = sweep, .position = survey->next, .end_s = end_s};
        const Instance *instance = &point.problem_data.instance;
        double start_s = clock_now_s();
        bool first = survey->work == 0;
        if (!point_open(&point, error)) {
            /* A later position that the workload refuses is past one of its limits. */
            problem_data_close(&point.problem_data);
            survey->is_done = true;
            return !first || sweep->first_point_s > 0;
        }
        if (only_short && !first && !is_short(run, survey, instance, end_s)) {
            problem_data_close(&point.problem_data);
            return true;
        }
        bool wanted =
            first ? may_start(run, sweep, instance) : worth_going_on(run, survey, instance, end_s);
        bool failed = wanted && !measure_point(survey, &point, start_s, error);
        problem_data_close(&point.problem_data);
        if (failed)
            return false;
        survey->is_done = !wanted || is_last(sweep, survey->next, survey);
    }
    return true;
}

bool survey_short_calls(Run *run, const Sweep *sweep, Survey *survey, double end_s, Error *error) {
    return go_on(run, sweep, survey, end_s, true, error);
}

bool survey_rest(Run *run, const Sweep *sweep, Survey *survey, double end_s, Error *error) {
    return go_on(run, sweep, survey, end_s, false, error);
}
