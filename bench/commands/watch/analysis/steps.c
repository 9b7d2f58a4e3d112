#include "steps.h"

#include "cupy.h"

#include <math.h>

/* A smaller share of the time, or a smaller gain, is not worth a step. */
static const double least_share = 0.1, least_speedup = 1.1;
/* Imports are part of the interpreter's time, and often fill half of a short run. */
static const double least_interpreter_share = 2. / 3;

static double wall_of(const Gains *gains) {
    return gains->recording->program.wall_s;
}

bool step_has_limit(const Step *step) {
    Route route = step->package ? step->package->package->route : ROUTE_OWN_CODE;
    return step->kind > STEP_MOVE_CALLS && route != ROUTE_INTERPRETER && route != ROUTE_OTHER;
}

bool step_may_be_sklearns(const Gains *gains, const Step *step) {
    bool is_numpys = step->package ? step->package->package->route == ROUTE_CUPY
                                   : step->kind != STEP_REMEDY && step->site->by_numpy;
    return is_numpys && gains->recording->program.has_sklearn;
}

double step_program_s(const Gains *gains, const Step *step) {
    return wall_of(gains) - step->saved_s + step->start_s;
}

double step_break_even_s(const Gains *gains, const Step *step) {
    return wall_of(gains) * step->start_s / step->saved_s;
}

bool forecast_is_of_most(const Gains *gains) {
    return gains->predicted_cpu_s > (wall_of(gains) - gains->breakdown->unseen_s) / 2;
}

/* Keeps the best few, in order. */
static void consider(const Gains *gains, Steps *steps, Step step, double stake_s) {
    if (!(stake_s >= least_share * wall_of(gains)))
        return;
    step.rank_s = stake_s - step.start_s;
    size_t place = steps->count;
    for (; place > 0 && steps->steps[place - 1].rank_s < step.rank_s; place--)
        if (place < MAX_STEPS)
            steps->steps[place] = steps->steps[place - 1];
    if (place < MAX_STEPS)
        steps->steps[place] = step;
    steps->count += steps->count < MAX_STEPS;
}

static void consider_port(const Gains *gains, Steps *steps, StepKind kind, const Port *port) {
    Step step = {kind, port->part_s, wall_of(gains) - port->seconds + port->start_s, port->start_s,
                 .site = port->leader};
    consider(gains, steps, step, step.saved_s);
}

static bool has_cupy_step(const Steps *steps) {
    for (const Step *step = steps->steps; step < steps->steps + steps->count; step++)
        if (step->package && (step->package->package->route == ROUTE_CUPY ||
                              step->package->package->route == ROUTE_OVER_NUMPY))
            return true;
    return false;
}

/* Keeping the arrays there is a step by itself only where moving the calls is not enough: where no
 * length of run would repay that, or this run is repaid only with the arrays kept. */
static void consider_keeping(const Gains *gains, Steps *steps) {
    double wall_s = wall_of(gains);
    bool moving_saves = wall_s - gains->best.seconds + gains->best.start_s >= least_share * wall_s;
    bool only_keeping_gains = wall_s <= least_speedup * gains->best.seconds &&
                              wall_s > least_speedup * gains->kept.seconds;
    if ((!moving_saves || only_keeping_gains) && !(gains->by_cupy && has_cupy_step(steps)))
        consider_port(gains, steps, STEP_KEEP_ARRAYS, &gains->kept);
}

/* Whether no step with a forecast deals with the site. */
static bool is_open(const Gain *gain) {
    return isnan(gain->gpu_s) && gain->remedy.kind == REMEDY_NONE;
}

/* The kind of step that bears on a site, were it to have no forecast. */
static StepKind kind_for(const Site *site) {
    if (site->kind == SITE_REGION && site_package(site)->route == ROUTE_OWN_CODE)
        return STEP_TRY_REGIONS;
    return site_is_users_call(site) && !site->by_numpy ? STEP_TIME_CALLS : STEP_PACKAGE;
}

static void consider_sites(const Gains *gains, Steps *steps, StepKind kind) {
    Step step = {kind, .start_s = gains_context_s(gains)};
    for (size_t i = gains->recording->count; i-- > 0;) {
        const Site *site = &gains->recording->sites[i];
        if (kind_for(site) == kind && is_open(&gains->sites[i])) {
            step.part_s = step.saved_s += site->cpu_s;
            step.site = site;
        }
    }
    consider(gains, steps, step, step.part_s);
}

/* NumPy and SciPy go to the GPU together, and with any package that they work for. */
static bool goes_with(const Breakdown *breakdown, const PackageTime *row, const Site *site) {
    bool takes_numpy = row->package->route == ROUTE_CUPY || row->package == breakdown->over_numpy;
    return kind_for(site) == STEP_PACKAGE &&
           ((takes_numpy && site_package(site)->route == ROUTE_CUPY) ||
            same(breakdown_package_name(breakdown, site).text, row->name.text));
}

/* The system's libraries and its kernel may have been working for the package, so the limit counts
 * their time as saved too. Calls with a forecast count towards another step. */
static void consider_package(const Gains *gains, Steps *steps, const PackageTime *row) {
    const Breakdown *breakdown = gains->breakdown;
    Route route = row->package->route;
    Step step = {STEP_PACKAGE, .package = row};
    double stake_s = 0;
    for (size_t i = gains->recording->count; i-- > 0;) {
        const Site *site = &gains->recording->sites[i];
        if (!goes_with(breakdown, row, site))
            continue;
        step.part_s += site->cpu_s;
        if (is_open(&gains->sites[i]) && !cupy_drops_call(site)) {
            stake_s += site->cpu_s;
            step.site = site;
        }
    }
    step.saved_s = step.part_s + breakdown_seconds(breakdown, ROUTE_NONE) + breakdown->unseen_s;
    step.start_s = route == ROUTE_INTERPRETER ? 0 : gains_context_s(gains);
    step.start_s +=
        route == ROUTE_CUPY || route == ROUTE_OVER_NUMPY ? cupy_import_s(gains->recording) : 0;
    consider(gains, steps, step, stake_s);
}

static void consider_packages(const Gains *gains, Steps *steps) {
    const Breakdown *breakdown = gains->breakdown;
    const PackageTime *interpreter = NULL;
    bool has_numpy = breakdown->over_numpy != NULL;
    for (size_t i = 0; i < breakdown->package_count; i++) {
        const PackageTime *row = &breakdown->packages[i];
        Route route = row->package->route;
        if (route == ROUTE_INTERPRETER)
            interpreter = row;
        else if (route != ROUTE_NONE && !(route == ROUTE_CUPY && has_numpy))
            consider_package(gains, steps, row);
        has_numpy |= route == ROUTE_CUPY;
    }
    if (interpreter && (interpreter->seconds > least_interpreter_share * wall_of(gains) ||
                        (steps->count == 0 && interpreter == breakdown->packages)))
        consider_package(gains, steps, interpreter);
}

static Verdict verdict_on(const Gains *gains, const Steps *steps) {
    double wall_s = wall_of(gains), on_cpu_s = wall_s;
    if (gains->breakdown->unseen_s > wall_s / 2)
        return VERDICT_UNSEEN;
    bool may_be_sklearns = gains->by_cupy && gains->recording->program.has_sklearn;
    if (may_be_sklearns && forecast_is_of_most(gains))
        return VERDICT_WHOSE_CALLS;
    for (RemedyKind kind = 0; kind < REMEDY_NONE; kind++)
        on_cpu_s = fmin(on_cpu_s, gains->remedies[kind].seconds);
    if (on_cpu_s > least_speedup * gains->best.seconds)
        return may_be_sklearns ? VERDICT_WHOSE_CALLS : VERDICT_GPU;
    for (const Step *step = steps->steps; step < steps->steps + steps->count; step++)
        if (step->kind >= STEP_KEEP_ARRAYS &&
            on_cpu_s > least_speedup * step_program_s(gains, step))
            return VERDICT_NO_FORECAST;
    return forecast_is_of_most(gains) ? VERDICT_CPU : VERDICT_NO_FORECAST;
}

Steps steps_for(const Gains *gains) {
    Steps steps = {VERDICT_FAILED, .count = 0};
    if (gains->recording->program.ending[0])
        return steps;
    for (RemedyKind kind = 0; kind < REMEDY_NONE; kind++)
        consider_port(gains, &steps, STEP_REMEDY, &gains->remedies[kind]);
    consider_port(gains, &steps, STEP_MOVE_CALLS, &gains->best);
    consider_sites(gains, &steps, STEP_TIME_CALLS);
    consider_sites(gains, &steps, STEP_TRY_REGIONS);
    consider_packages(gains, &steps);
    consider_keeping(gains, &steps);
    steps.verdict = verdict_on(gains, &steps);
    return steps;
}
