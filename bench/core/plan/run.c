#include "run.h"

#include "core/measure/trial.h"
#include "resume.h"
#include "support/clock.h"

#include <math.h>

double run_elapsed_s(const Run *run) {
    return clock_now_s() - run->start_s;
}

bool run_has_spare_time(Run *run, double needed_s, double end_s) {
    return run_elapsed_s(run) + needed_s <= end_s;
}

bool run_has_time(Run *run, double needed_s, double end_s) {
    bool enough = run_has_spare_time(run, needed_s, end_s);
    run->cut_short |= !enough;
    return enough;
}

void run_announce(Run *run, ShortString stage, double left_s) {
    run->stage = stage;
    run->end_s = fmin(run_elapsed_s(run) + left_s, run->preset.budget_s);
}

bool point_open(SweepPoint *point, Error *error) {
    Job job = sweep_job(point->sweep, point->position);
    bool opened = problem_data_open(&point->problem_data, &job, error);
    point->problem_data.reference.cache = &point->run->references;
    return opened;
}

static const char *axis_of(const SweepPoint *point) {
    return point->sweep->axis ? point->sweep->axis : "size";
}

void point_show(const SweepPoint *point) {
    const Run *run = point->run;
    const CaseKey *key = &point->problem_data.instance.key;
    if (!run->progress)
        return;
    ShortString detail = short_string("%s, %s %s", key->workload, axis_of(point),
                                      format_count((double)key_position(key, axis_of(point))).text);
    run->progress(run->stage.text, detail.text, fmax(0, run->end_s - run_elapsed_s(run)));
}

static double first_call_extra_s(const Timing *timing) {
    return fmax(1e-9, timing->first_call_s - timing->median_s);
}

/* Loading a kernel shows only in a variant's very first call, and a library's first plan takes
 * longest. A program would pay both in whichever mode it ran. */
static void note_gpu_start(SweepPoint *point, const BeVariant *variant, Timing *timing) {
    Run *run = point->run;
    size_t index = (size_t)(variant - run->machine->registry.variants);
    if (run->load_s[index] == 0) {
        run->load_s[index] = first_call_extra_s(timing);
        run->first_plan_s[index] = fmax(0, timing->plan_s);
        run->started_s += run->load_s[index] + run->first_plan_s[index];
    }
    if (isnan(timing->plan_s))
        return;
    point->plan_s[index] = fmax(point->plan_s[index], timing->plan_s);
    timing->plan_s = fmax(point->plan_s[index], run->first_plan_s[index]);
}

/* On the CPU, any first call is cold. */
static double once_s(const Run *run, const BeVariant *variant, const Timing *timing) {
    const Machine *machine = run->machine;
    double libraries_s = machine_libraries_s(machine, variant) + fmax(0, timing->plan_s);
    if (variant->side == BE_CPU)
        return first_call_extra_s(timing) + libraries_s;
    double load_s = run->load_s[variant - machine->registry.variants];
    double total_s = machine->context_s + load_s + timing->allocate_s + fmax(0, timing->pin_s) +
                     timing->keep_s + libraries_s;
    return total_s + (mode_has(timing->key.mode, STAGES) ? machine->slots_s : 0);
}

static void place_in_sweep(const SweepPoint *point, Timing *timing) {
    const Workload *workload = point->sweep->job.workload;
    const char *unit = workload_option_named(workload, axis_of(point)).unit;
    timing->round = point->round;
    timing->sweep = point->sweep->id;
    SET_TEXT(timing->axis, "%s", axis_of(point));
    SET_TEXT(timing->axis_unit, "%s", unit ? unit : "");
    bool own = same(timing->axis, workload->base.axis) && !workload->stands_for.workload;
    for (size_t i = 0; workload_option(workload, i).name; i++)
        if (workload_option(workload, i).reshaping != OPTION_LEAVES_SHAPE)
            own &= !key_option(&timing->key, workload_option(workload, i).name).text[0];
    timing->traits |= own ? TRAIT_OWN_SWEEP : 0;
}

static Trial trial_at(const SweepPoint *point, double now_s) {
    const Run *run = point->run;
    double allowed_s = run->deadline_s > 0 ? run->deadline_s - now_s : INFINITY;
    if (point->round > 0 || point->sweep->is_secondary)
        return (Trial){run->preset.later_trial, false, allowed_s,
                       fmax(0.015, run->preset.later_trial.max_s)};
    return (Trial){point->needs_care ? run->preset.survey : run->preset.later_trial, true,
                   allowed_s, point->single_call_s > 0 ? point->single_call_s : INFINITY};
}

/* Planning by measurement, as FFTW does, may take seconds for each thread count. It gets a share of
 * the time that is left: to a single case, to its sweep, or else to the whole run. The leading
 * thread count gets most. */
static double planning_allowed_s(const SweepPoint *point, Case what, double now_s) {
    double run_left_s = point->run->preset.budget_s - now_s;
    double spare_s = point->sweep->first == point->sweep->last ? 0.75 * run_left_s
                     : point->end_s > 0                        ? 0.4 * (point->end_s - now_s)
                                                               : 0.1 * run_left_s;
    bool leads = point->leading_threads == 0 || point->leading_threads == what.threads;
    return leads ? spare_s : spare_s / 4;
}

static bool measure(SweepPoint *point, Case what, Timing *timing, Error *error) {
    Run *run = point->run;
    ProblemData *problem_data = &point->problem_data;
    if (!problem_data_fill(problem_data, error))
        return false;

    double start_s = run_elapsed_s(run), worked_s = problem_data->reference.work_s;
    double started_s = run->started_s,
           libraries_s = machine_libraries_s(run->machine, what.variant);
    cpu_plan_trials.allowed_s = planning_allowed_s(point, what, start_s);
    *timing = measure_trial(run->machine, problem_data, what, trial_at(point, start_s));
    run->started_s +=
        cpu_plan_trials.spent_s + machine_libraries_s(run->machine, what.variant) - libraries_s;
    if (timing->status == STATUS_OK && what.variant->side == BE_GPU)
        note_gpu_start(point, what.variant, timing);
    timing->at_s = start_s;
    timing->once_s = timing->status == STATUS_OK ? once_s(run, what.variant, timing) : NAN;
    timing->setup_s =
        problem_data->reference.cached ? problem_data->fill_s : problem_data_setup_s(problem_data);
    /* Without the one-off costs, so that it predicts a later round. */
    timing->spent_s = run_elapsed_s(run) - start_s - (problem_data->reference.work_s - worked_s) -
                      (run->started_s - started_s);
    return true;
}

bool point_obtain(SweepPoint *point, Case what, double skipped_s, Timing *timing, Error *error) {
    Run *run = point->run;
    if (run->stop && *run->stop)
        return FAIL(error, EXIT_STOPPED, "stopped by a signal");
    *timing = timing_for(&point->problem_data.instance, what);
    const Timing *earlier = resume_timing(&run->earlier, &timing->key, point->round);
    if (earlier) {
        *timing = *earlier;
    } else if (skipped_s > 0) {
        timing->status = STATUS_TOO_SLOW;
        APPEND(timing->note, "a call would take about %.2g s", skipped_s);
    } else if (!measure(point, what, timing, error)) {
        return false;
    }
    if (timing->status == STATUS_FAILED &&
        !job_check_input(&point->sweep->job, &point->problem_data.instance.problem, error))
        return false;
    place_in_sweep(point, timing);
    run->wrong_answers += timing->status == STATUS_WRONG;
    if (!(earlier ? results_add_stored : results_add)(run->results, TABLE_TIMINGS, timing, error))
        return false;
    const CaseKey *key = &timing->key;
    return timing->status != STATUS_FAILED ||
           FAIL(error, EXIT_FAILED, "%s at size %zu, %s %s, %s: %s", key->workload, key->size,
                side_names[key->side], key->variant, modes[key->mode].name, timing->note);
}
