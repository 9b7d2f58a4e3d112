#include "secondary_sweeps.h"

#include "core/measure/situation.h"
#include "io/dtype.h"
#include "refine.h"
#include "rounds.h"

#include <math.h>

enum { OTHER_SITUATIONS = SITUATION_COUNT - 1, LATER_TURNS = 13 };
/* A cold call costs little more than a hot one. */
static const size_t steps_a_turn[SITUATION_COUNT] = {
    [SITUATION_COLD] = 2, [SITUATION_OCCASIONAL] = 1};
/* About the most that a turn takes. */
static const double longest_turn_s = 1;
/* A sweep is extended until each side wins at one end by this much. */
static const double clear_win = 1.25;

typedef struct {
    Run *run;
    const Sweep *sweep;
    const Curve *hot, *own; /* the second is NULL at first */
} SecondarySweep;

/* Only the survey's points have every thread count. 0 if there is none on that side. */
static size_t surveyed_beside(const SecondarySweep *current, Mode mode, double position,
                              bool above) {
    const Sweep *sweep = current->sweep;
    size_t found = 0;
    for (size_t at = sweep->first;
         curve_best(current->hot, at, mode) && curve_best(current->hot, at, MODE_HOST);
         at *= sweep->growth) {
        if (above && (double)at > position)
            return curve_best(current->hot, at, MODE_HOST)->warm_s < current->run->preset.cheap_s
                       ? at
                       : 0;
        found = !above && (double)at < position ? at : found;
    }
    return found;
}

/* Where to go next in one direction, or 0 if a side has won plainly at that end. */
static size_t next_position(const SecondarySweep *current, Mode mode, bool above) {
    const Point *end = NULL;
    for (size_t i = 0; current->own && i < current->own->point_count; i++)
        if (!isnan(current->own->points[i].speedup[mode].value) && (above || !end))
            end = &current->own->points[i];
    Crossing hot = current->hot->crossings[mode];
    if (!end)
        return hot.outcome == OUTCOME_CROSSES
                   ? surveyed_beside(current, mode, round(hot.best_guess) + 0.5, above)
                   : 0;
    double lead = above ? end->speedup[mode].value : 1 / end->speedup[mode].value;
    return lead < clear_win ? surveyed_beside(current, mode, (double)end->position, above) : 0;
}

static bool obtain(SweepPoint *point, const Result *hot, double *best_s, Error *error) {
    Case what = case_of_key(point->run->machine, point->sweep->job.workload, &hot->timing->key);
    Timing timing;
    if (!point_obtain(point, what, 0, &timing, error))
        return false;
    *best_s = fmin(*best_s, timing.median_s);
    return true;
}

/* Tries each thread count's best variant, fastest first. No case is faster here than hot, so it
 * stops once the next one's hot time is above the best time here. */
static bool try_thread_counts(SweepPoint *point, const Point *hot, Error *error) {
    double best_s = INFINITY;
    for (double tried_s = 0;;) {
        const Result *next = NULL;
        for (const Result *result = hot->results; result < hot->results + hot->result_count;
             result++)
            if (result == point_find(hot, MODE_HOST, RUNG_ANY, result->timing->key.threads) &&
                result->warm_s > tried_s && (!next || result->warm_s < next->warm_s))
                next = result;
        if (!next || next->warm_s > best_s)
            return true;
        if (!obtain(point, next, &best_s, error))
            return false;
        tried_s = next->warm_s;
    }
}

static bool measure_point(const SecondarySweep *current, const Point *hot,
                          const bool wanted[MODE_COUNT], Error *error) {
    SweepPoint point = {.run = current->run, .sweep = current->sweep, .position = hot->position};
    bool measured = point_open(&point, error);
    if (measured)
        point_show(&point);
    if (measured && !curve_best(current->own, hot->position, MODE_HOST))
        measured = try_thread_counts(&point, hot, error);
    FOR_EACH_MODE (mode, ON_GPU)
        if (measured && wanted[mode] && hot->best[mode] &&
            !curve_best(current->own, hot->position, mode))
            measured = obtain(&point, hot->best[mode], &(double){0}, error);
    problem_data_close(&point.problem_data);
    return measured;
}

static bool extend(const SecondarySweep *current, Error *error) {
    size_t lower[MODE_COUNT] = {0}, higher[MODE_COUNT] = {0};
    FOR_EACH_MODE (mode, IN_HEADLINE) {
        lower[mode] = next_position(current, mode, false);
        higher[mode] = next_position(current, mode, true);
    }
    FOR_EACH_POINT (hot, current->hot) {
        bool wanted[MODE_COUNT], any = false;
        FOR_EACH_MODE (mode, ANY_MODE) {
            wanted[mode] = hot->position == lower[mode] || hot->position == higher[mode];
            any |= wanted[mode];
        }
        /* Tuned copies are the faster of the two, so neither goes alone. */
        wanted[MODE_PAGEABLE] = wanted[MODE_STAGED] = wanted[MODE_PAGEABLE] || wanted[MODE_STAGED];
        if (any && !measure_point(current, hot, wanted, error))
            return false;
    }
    return true;
}

/* Does the first of these steps that finds something to measure. */
static bool take_step(const SecondarySweep *current, Error *error) {
    Run *run = current->run;
    const size_t *rows = &run->results->counts[TABLE_TIMINGS], rows_before = *rows;
    run->round++;
    if (!extend(current, error))
        return false;
    if (current->own && *rows == rows_before &&
        !rounds_measure(run, current->sweep, current->own, ROUNDS_SECOND, error))
        return false;
    if (current->own && *rows == rows_before &&
        !refine(run, current->sweep, current->own, true, error))
        return false;
    return !current->own || *rows > rows_before ||
           rounds_measure(run, current->sweep, current->own, ROUNDS_BRACKETS, error);
}

static bool has_secondary_sweep(const Sweep *sweep, Situation situation) {
    const Job *job = &sweep->job;
    const char *dtype = settings_get(&job->settings, "dtype");
    if (sweep->is_brief || (dtype && dtype_is_reduced(dtype_named(dtype))))
        return false;
    return sweep->axis && sweep->growth > 1 && !(job->workload->traits & TRAIT_MICROBENCHMARK) &&
           !settings_get(&job->settings, "situation") && !settings_get(&job->settings, "calls") &&
           !same(sweep->axis, "calls") && situation_applies(job, situation);
}

typedef struct {
    const Sweep *sweep;
    Situation situation;
    size_t id;
} Turn;

/* Every sweep has a cold turn before any has an occasional one, which costs far more. */
static Turn turn_at(const Sweep *sweeps, size_t count, size_t index) {
    size_t sweep = index % count, situation = 1 + index / count % OTHER_SITUATIONS;
    return (Turn){&sweeps[sweep], (Situation)situation, situation * count + sweep};
}

static bool take_turn(Run *run, SecondarySweeps *secondary, Turn turn, bool only_if_new,
                      Error *error) {
    Sweep other = *turn.sweep;
    other.id = turn.id;
    other.is_secondary = true;
    if (!has_secondary_sweep(turn.sweep, turn.situation) ||
        !settings_set(&other.job.settings, "situation", situation_names[turn.situation]))
        return true;
    double start_s = run_elapsed_s(run);
    for (size_t step = 0; step < steps_a_turn[turn.situation]; step++) {
        SecondarySweep current = {.run = run, .sweep = &other};
        if (!snapshot_take(secondary->snapshots, turn.sweep, &current.hot, error) ||
            !snapshot_take(secondary->snapshots, &other, &current.own, error))
            return false;
        if (!current.hot || (only_if_new && step == 0 && current.own))
            break;
        if (!take_step(&current, error))
            return false;
    }
    secondary->spent_s += run_elapsed_s(run) - start_s;
    return true;
}

static bool has_time(Run *run, const SecondarySweeps *secondary, double allowed_s) {
    return secondary->spent_s < allowed_s &&
           run_has_spare_time(run, longest_turn_s, run->preset.budget_s);
}

/* A sweep whose crossing was found late need not wait for its turn to come round again. */
bool secondary_sweeps_measure(Run *run, const Sweep *sweeps, size_t count,
                              SecondarySweeps *secondary, double progress, double allowed_s,
                              Error *error) {
    size_t pairs = count * OTHER_SITUATIONS;
    for (size_t i = 0; i < pairs && has_time(run, secondary, allowed_s); i++)
        if (!take_turn(run, secondary, turn_at(sweeps, count, i), true, error))
            return false;
    double max_turns = progress * LATER_TURNS * (double)pairs;
    for (; count > 0 && (double)secondary->turns < max_turns && has_time(run, secondary, allowed_s);
         secondary->turns++)
        if (!take_turn(run, secondary, turn_at(sweeps, count, secondary->turns), false, error))
            return false;
    return true;
}
