#include "plan.h"

#include "ladder.h"
#include "machine/ceilings.h"
#include "machine/facts.h"
#include "machine/load.h"
#include "measure/energy.h"

#include "recall.h"
#include "refine.h"
#include "survey.h"

#include <math.h>
#include <stdlib.h>

/* The shares of the budget by which the survey, and all refining, must end. */
static const double survey_share = 0.6, refine_share = 0.8;

static const double long_run_s = 20;

typedef struct {
    Run *run;
    const Sweep *sweeps;
    size_t count;
    double start_s;
} Plan;

/* One sweep's rows so far, copied, since measuring moves the originals. */
typedef struct {
    Timing *timings;
    Curves curves;

} Snapshot;

static bool take_snapshot(const Results *results, const Sweep *sweep, Snapshot *snapshot,
                          Error *error) {
    const Timing *timings = results->rows[TABLE_TIMINGS];
    size_t count = 0;
    snapshot->timings = malloc((results->counts[TABLE_TIMINGS] + 1) * sizeof(Timing));
    if (!snapshot->timings)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < results->counts[TABLE_TIMINGS]; i++)
        if (timings[i].sweep == sweep->id)
            snapshot->timings[count++] = timings[i];
    return curves_build(snapshot->timings, count, &snapshot->curves, error);
}

/* The moment by which this share of the plan's time is gone. */
static double deadline_s(const Plan *plan, double share) {
    return plan->start_s + share * (plan->run->preset.budget_s - plan->start_s);
}

static bool survey_all(const Plan *plan, Error *error) {
    double start_s = plan->start_s, end_s = deadline_s(plan, survey_share);
    for (size_t i = 0; i < plan->count; i++) {
        double now_s = run_elapsed_s(plan->run), sweeps_left = (double)(plan->count - i);
        double each_s = i ? (now_s - start_s) / (double)i : end_s / (double)plan->count / 2;
        run_announce(plan->run, short_text("survey %zu of %zu", i + 1, plan->count),
                     each_s * (sweeps_left + (double)plan->count));
        /* Sweeps differ in cost, so one may take twice its even share. */
        double allowed_s = (end_s - now_s) * 2 / (sweeps_left + 1);
        if (!survey(plan->run, &plan->sweeps[i], now_s + allowed_s, error))
            return false;
    }
    return true;
}

static bool measure_leaders(SweepPoint *point, const Leaders *leaders, Error *error) {
    if (!run_has_time(point->run, leaders->setup_s + leaders->cases_s, point->run->preset.budget_s))
        return true;
    bool measured = point_open(point, error);
    if (measured) {
        point_show(point);
        measured = leaders_measure(leaders, point, error);
    }
    fixture_close(&point->fixture);
    return measured;
}

/* What a pass does with each sweep, given what has been measured of it so far. */
typedef bool Pass(Run *run, const Sweep *sweep, const Curve *curve, Error *error);

static bool refine(Run *run, const Sweep *sweep, const Curve *curve, Error *error) {
    Refinement refinements[MOST_REFINEMENTS];
    for (size_t i = 0, count = refine_curve(curve, refinements); i < count; i++) {
        Refinement *refinement = &refinements[i];
        SweepPoint point = {.run = run, .sweep = sweep, .position = refinement->position};
        Leaders leaders = {0};
        /* Another mode's bracket may have brought the CPU here already. */
        refinement->modes[MODE_HOST] = !curve_at(curve, refinement->position);
        FOR_EACH_MODE (mode, ANY_MODE) {
            if (refinement->modes[mode]) {
                leaders_add(&leaders, &point, refinement->below, mode);
                leaders_add(&leaders, &point, refinement->above, mode);
            }
        }
        if (!measure_leaders(&point, &leaders, error))
            return false;
    }
    return true;
}

static bool revisit(Run *run, const Sweep *sweep, const Curve *curve,
                    Doubt (*doubt_of)(const Curve *, const Point *, Mode), Error *error) {
    for (size_t i = 0; i < curve->point_count && run_has_time(run, 0, run->preset.budget_s); i++) {
        const Point *measured = &curve->points[i];
        SweepPoint point = {
            .run = run, .sweep = sweep, .position = measured->position, .round = run->round};
        Leaders leaders = {0};
        if (measured->position == sweep->measured)
            continue;
        FOR_EACH_MODE (mode, ON_GPU) {
            Doubt doubt = doubt_of(curve, measured, mode);
            if (doubt.cpu)
                leaders_add(&leaders, &point, measured, MODE_HOST);
            if (doubt.gpu)
                leaders_add(&leaders, &point, measured, mode);
        }
        if (leaders.count > 0 && !measure_leaders(&point, &leaders, error))
            return false;
    }
    return true;
}

static Doubt doubt_all(const Curve *curve, const Point *point, Mode mode) {
    (void)curve, (void)point, (void)mode;
    return (Doubt){true, true};
}

static bool revisit_all(Run *run, const Sweep *sweep, const Curve *curve, Error *error) {
    return revisit(run, sweep, curve, doubt_all, error);
}

static bool revisit_brackets(Run *run, const Sweep *sweep, const Curve *curve, Error *error) {
    return revisit(run, sweep, curve, refine_doubt, error);
}

static bool measure_energy(Run *run, const Sweep *sweep, const Curve *curve, Error *error) {
    const Point *last =
        curve_last(curve, machine_has_gpu(run->machine) ? MODE_RESIDENT : MODE_HOST);
    if (!last || !(sweep->job.workload->traits & TRAIT_REACHES_PEAK))
        return true;
    bool measured = true;
    for (BeSide side = BE_CPU; side <= BE_GPU && measured; side++) {
        SweepPoint point = {.run = run, .sweep = sweep, .position = last->position};
        const Result *best = last->best[side == BE_CPU ? MODE_HOST : MODE_RESIDENT];
        if (!best || !energy_is_readable(side) ||
            recall_has_energy(&run->earlier, &best->timing->key) ||
            !run_has_time(run, 2 * run->preset.energy_s, run->preset.budget_s))
            continue;
        Case what = case_of_key(run->machine, sweep->job.workload, &best->timing->key);
        measured = point_open(&point, error) && fixture_fill(&point.fixture, error) &&
                   energy_measure(run->machine, &point.fixture, what, run->preset.energy_s,
                                  run->results, error);
        fixture_close(&point.fixture);
    }
    return measured;
}

static bool pass_through_sweeps(const Plan *plan, Pass *pass, Error *error) {
    bool passed = true;
    for (size_t i = 0; i < plan->count && passed; i++) {
        const Sweep *sweep = &plan->sweeps[i];
        Snapshot snapshot = {0};
        if (i > 0 && sweep->id == sweep[-1].id)
            continue;
        passed = take_snapshot(plan->run->results, sweep, &snapshot, error) &&
                 (snapshot.curves.curve_count == 0 ||
                  pass(plan->run, sweep, snapshot.curves.curves, error));
        curves_free(&snapshot.curves);
        free(snapshot.timings);
    }
    return passed;
}

/* Apart from the energy, which needs both a counter and a workload that reaches the peak. */
static bool check_under_load(const Run *run, Error *error) {
    double load_s = run->preset.energy_s;
    bool has_time = run_elapsed_s(run) + load_s < run->preset.budget_s;
    return load_s == 0 || !has_time || load_check(run->machine, load_s, run->results, error);
}

static bool may_refine(const Plan *plan) {
    return plan->run->preset.refinements > 0 &&
           run_has_time(plan->run, 0, deadline_s(plan, refine_share));
}

/* New points come early in a cycle, so that they too get several rounds. */
static bool cycle(const Plan *plan, bool refines, Error *error) {
    if (refines && may_refine(plan) && !pass_through_sweeps(plan, refine, error))
        return false;
    for (size_t i = 0, close_rounds = plan->run->preset.close_rounds; i <= close_rounds; i++) {
        plan->run->round++;
        if (!pass_through_sweeps(plan, i < close_rounds ? revisit_brackets : revisit_all, error))
            return false;
    }
    return true;
}

static bool follow_up(const Plan *plan, Error *error) {
    const Preset *preset = &plan->run->preset;
    double cycle_s = (run_elapsed_s(plan->run) - plan->start_s) / 3; /* until one has been timed */
    run_announce(plan->run, short_text("refining"), cycle_s * ((double)preset->rounds - 0.5));
    for (size_t i = 0; i < preset->refinements && may_refine(plan); i++)
        if (!pass_through_sweeps(plan, refine, error))
            return false;
    if (preset->energy_s > 0 && !pass_through_sweeps(plan, measure_energy, error))
        return false;
    if (!check_under_load(plan->run, error))
        return false;
    for (size_t round = 1; round < preset->rounds; round++) {
        double start_s = run_elapsed_s(plan->run);
        if (!run_has_time(plan->run, cycle_s, preset->budget_s))
            break;
        run_announce(plan->run, short_text("round %zu of %zu", round + 1, preset->rounds),
                     cycle_s * (double)(preset->rounds - round));
        if (!cycle(plan, round > 1, error))
            return false;
        cycle_s = run_elapsed_s(plan->run) - start_s;
    }
    return true;
}

static bool measure_ceilings(const Run *run, bool cpu_only, Error *error) {
    return ceilings_measure(run->machine, run->preset.ceilings, cpu_only, run->results, error);
}

bool plan_begin(Run *run, Error *error) {
    run->cpu_at_start = threads_cpu_times();
    recall_sort(&run->earlier);
    return run->earlier.counts[TABLE_TIMINGS] > 0 || measure_ceilings(run, false, error);
}

bool plan_measure(Run *run, const Sweep *sweeps, size_t count, Error *error) {
    Plan plan = {.run = run, .sweeps = sweeps, .count = count, .start_s = run_elapsed_s(run)};
    return survey_all(&plan, error) && follow_up(&plan, error);
}

/* A long run measures the CPU's ceilings again at its end, in case it began at a bad moment. */
bool plan_end(Run *run, bool done, Error *error) {
    reference_cache_free(&run->references);
    if (!done)
        return false;
    if (run->cut_short && run->budget_stops)
        return FAIL(error, EXIT_STOPPED, "the budget is spent");
    return (run_elapsed_s(run) < long_run_s || measure_ceilings(run, true, error)) &&
           facts_add_disturbance(run->cpu_at_start, run->results, error) &&
           (run->left_out == 0 ||
            fact_add_number(run->results, "cases_left_out", (double)run->left_out, error)) &&
           fact_add_number(run->results, "duration_s", run_elapsed_s(run), error);
}

bool plan_run(Run *run, const Sweep *sweeps, size_t count, Error *error) {
    return plan_end(run, plan_begin(run, error) && plan_measure(run, sweeps, count, error), error);
}
