#include "plan.h"

#include "ladder.h"
#include "machine/ceilings.h"
#include "machine/facts.h"
#include "machine/host.h"
#include "measure/energy.h"
#include "measure/reference.h"
#include "recall.h"
#include "refine.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>

/* The shares of the budget by which the survey, and all refining, must end. */
static const double survey_share = 0.6, refine_share = 0.8;
/* A point whose calls take longer than this is too dear for extra rounds. */
static const double cheap_s = 0.003;
static const double long_run_s = 20;
/* Speed-ups that change less than this in two steps have levelled off. */
static const double level = 1.08, clear_win = 1.3;

typedef struct {
    Run *run;
    const Sweep *sweeps;
    size_t count;
    double start_s;
    bool has_cycled;
    Short stage;
    double left_s; /* the estimate, as of `left_at_s` */
    double left_at_s;
} Plan;

static double elapsed_s(const Run *run) {
    return clock_now_s() - run->start_s;
}

/* Every decision that the clock makes goes through here. */
static bool has_time(Run *run, double needed_s, double end_s) {
    bool enough = elapsed_s(run) + needed_s <= end_s;
    run->cut_short |= !enough;
    return enough;
}

static void announce(Plan *plan, Short stage, double left_s) {
    plan->stage = stage;
    plan->left_at_s = elapsed_s(plan->run);
    plan->left_s = fmin(left_s, plan->run->preset.budget_s - plan->left_at_s);
}

static bool describe_point(Visit *visit, size_t position, Error *error) {
    Job job = sweep_job(visit->sweep, position);
    bool described = instance_describe(&visit->instance, &job, error);
    visit->instance.shelf = &visit->run->shelf;
    return described;
}

static void show_point(const Plan *plan, const Visit *visit, size_t position) {
    const char *axis = visit->sweep->axis;
    Short detail =
        short_text("%s, %s %s", visit->instance.workload->name, axis ? axis : "size",
                   format_count((double)(axis ? position : visit->instance.problem.items)).text);
    if (plan->run->progress)
        plan->run->progress(plan->stage.text, detail.text,
                            fmax(0, plan->left_s - (elapsed_s(plan->run) - plan->left_at_s)));
}

/* Half of what is free: managed mode and scratch may each need one more copy. */
static bool fits(const Run *run, const Instance *instance) {
    size_t device_bytes = 0;
    double needed = instance_needed_bytes(instance);
    return needed <= host_free_bytes() / 2 &&
           (!machine_has_gpu(run->machine) || device_free_bytes(&device_bytes) ||
            needed <= (double)device_bytes / 2);
}

/* What the latest points of a survey showed. */
typedef struct {
    double best_s[MODE_COUNT], work, bytes, took_s;
    size_t level_steps;
} Trend;

static void follow_trend(Trend *trend, const double *best_s, const Instance *instance,
                         double took_s) {
    double work = instance->problem.work;
    bool flat = best_s[MODE_HOST] > 0.01 && best_s[MODE_RESIDENT] > 0.001;
    for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++) {
        double change =
            best_s[MODE_HOST] / best_s[mode] / (trend->best_s[MODE_HOST] / trend->best_s[mode]);
        flat &= !(fabs(log(change)) > log(level));
    }
    trend->level_steps = flat && work > trend->work ? trend->level_steps + 1 : 0;
    memcpy(trend->best_s, best_s, sizeof trend->best_s);
    trend->work = work;
    trend->bytes = (double)instance->block_bytes / (double)instance->sets;
    trend->took_s = took_s;
}

/* A short point's time is mostly fixed costs, which do not grow with the work. */
static bool worth_going_on(Run *run, const Trend *trend, const Instance *next, double end_s) {
    double growth = fmax(next->problem.work / trend->work,
                         (double)next->block_bytes / (double)next->sets / trend->bytes);
    double call_s = fmax(trend->best_s[MODE_HOST], trend->best_s[MODE_PAGEABLE]) * growth;
    double point_s = fmin(trend->took_s * growth, trend->took_s + 30 * call_s);
    return trend->level_steps < 2 && (growth < 1.5 || !(call_s > run->preset.longest_s)) &&
           fits(run, next) && has_time(run, point_s, end_s);
}

static bool may_start(Run *run, const Sweep *sweep, const Instance *first) {
    return sweep->first_point_s == 0 ||
           (fits(run, first) && has_time(run, sweep->first_point_s, run->preset.budget_s));
}

static bool is_won(const Sweep *sweep, const Trend *trend) {
    return sweep->until_gpu_wins &&
           trend->best_s[MODE_HOST] >
               clear_win * fmin(trend->best_s[MODE_PAGEABLE], trend->best_s[MODE_STAGED]);
}

/* A later position that the workload refuses is past one of its limits, and ends the sweep. */
static bool survey(const Plan *plan, const Sweep *sweep, double end_s, Error *error) {
    Run *run = plan->run;
    Ladder ladder = {0};
    Trend trend = {0};
    bool surveyed = true, going = true;
    for (size_t position = sweep->first; surveyed && going; position *= sweep->growth) {
        Visit visit = {.run = run, .sweep = sweep};
        double start_s = clock_now_s(), best_s[MODE_COUNT];
        bool first = trend.work == 0, is_new = !sweep->axis || position != sweep->measured;
        going = describe_point(&visit, position, error);
        surveyed = going || !first || sweep->first_point_s > 0;
        going = going && (first ? may_start(run, sweep, &visit.instance)
                                : worth_going_on(run, &trend, &visit.instance, end_s));
        if (going && is_new) {
            show_point(plan, &visit, position);
            surveyed = ladder_climb(&ladder, &visit, best_s, error);

            if (surveyed)
                follow_trend(&trend, best_s, &visit.instance, clock_now_s() - start_s);
        }
        instance_close(&visit.instance);
        going &= sweep->axis && sweep->growth > 1 && position * sweep->growth <= sweep->last &&
                 !is_won(sweep, &trend);
    }
    return surveyed;
}

/* One sweep's rows so far, copied, since measuring moves the originals. */
typedef struct {
    Timing *timings;
    Curves curves;
    const Curve *curve; /* NULL if nothing was measured */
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
    Curves curves;
    if (!curves_build(snapshot->timings, count, &curves, error))
        return false;
    snapshot->curves = curves;
    snapshot->curve = snapshot->curves.curve_count ? snapshot->curves.curves : NULL;
    return true;
}

/* The moment by which this share of the plan's time is gone. */
static double deadline_s(const Plan *plan, double share) {
    return plan->start_s + share * (plan->run->preset.budget_s - plan->start_s);
}

static bool survey_all(Plan *plan, Error *error) {
    double start_s = plan->start_s, end_s = deadline_s(plan, survey_share);
    for (size_t i = 0; i < plan->count; i++) {
        double now_s = elapsed_s(plan->run), sweeps_left = (double)(plan->count - i);
        double each_s = i ? (now_s - start_s) / (double)i : end_s / (double)plan->count / 2;
        announce(plan, short_text("survey %zu of %zu", i + 1, plan->count),
                 each_s * (sweeps_left + (double)plan->count));
        /* Sweeps differ in cost, so one may take twice its even share. */
        double allowed_s = (end_s - now_s) * 2 / (sweeps_left + 1);
        if (!survey(plan, &plan->sweeps[i], now_s + allowed_s, error))
            return false;
    }
    return true;
}

static bool visit_leaders(const Plan *plan, Visit *visit, size_t position, Leaders *leaders,
                          Error *error) {
    bool visited = describe_point(visit, position, error);
    if (visited)
        show_point(plan, visit, position);
    visited = visited && leaders_measure(leaders, visit, error);
    instance_close(&visit->instance);
    return visited;
}

static bool refine(const Plan *plan, const Sweep *sweep, const Curve *curve, Error *error) {
    Refinement refinements[MOST_REFINEMENTS];
    size_t count = refine_curve(curve, refinements);
    for (const Refinement *refinement = refinements; refinement < refinements + count;
         refinement++) {

        Visit visit = {.run = plan->run, .sweep = sweep};
        Leaders leaders = {0};
        /* Another mode's bracket may have brought the CPU here already. */
        bool needs_cpu = !curve_at(curve, refinement->position);
        for (Mode mode = MODE_HOST; mode < MODE_COUNT; mode++) {
            if (mode == MODE_HOST ? needs_cpu : refinement->modes[mode]) {
                leaders_add(&leaders, &visit, refinement->below, mode);
                leaders_add(&leaders, &visit, refinement->above, mode);
            }
        }
        if (!visit_leaders(plan, &visit, refinement->position, &leaders, error))
            return false;
    }
    return true;
}

static bool revisit(const Plan *plan, const Sweep *sweep, const Curve *curve, bool only_close,
                    Error *error) {
    for (size_t i = 0; i < curve->point_count && has_time(plan->run, 0, plan->run->preset.budget_s);
         i++) {
        const Point *point = &curve->points[i];
        Visit visit = {.run = plan->run, .sweep = sweep, .round = plan->run->round};
        Leaders leaders = {0};
        if (point->position == sweep->measured)
            continue;
        for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++) {
            Doubt doubt = only_close ? refine_doubt(curve, point, mode) : (Doubt){true, true};
            if (only_close && point->best[mode] && point->best[mode]->time_s.value > cheap_s)
                continue;
            if (doubt.cpu)
                leaders_add(&leaders, &visit, point, MODE_HOST);
            if (doubt.gpu)
                leaders_add(&leaders, &visit, point, mode);
        }
        if (leaders.count == 0)
            continue;
        if (!visit_leaders(plan, &visit, point->position, &leaders, error))
            return false;
    }
    return true;
}

static bool measure_energy(const Plan *plan, const Sweep *sweep, const Curve *curve, Error *error) {
    Run *run = plan->run;
    const Point *point =
        curve_last(curve, machine_has_gpu(run->machine) ? MODE_RESIDENT : MODE_HOST);
    if (!point || !same(curve->workload, "matmul"))
        return true;
    bool measured = true;
    for (BeSide side = BE_CPU; side <= BE_GPU && measured; side++) {
        Visit visit = {.run = run, .sweep = sweep};
        Leaders leaders = {0};
        Mode mode = side == BE_CPU ? MODE_HOST : MODE_RESIDENT;
        leaders_add(&leaders, &visit, point, mode);
        if (leaders.count == 0 || !energy_is_readable(side) ||
            recall_has_energy(&run->earlier, point->best[mode]->timing) ||
            !has_time(run, 2 * run->preset.energy_s, run->preset.budget_s))
            continue;
        measured = describe_point(&visit, point->position, error) && visit_fill(&visit, error) &&
                   energy_measure(run->machine, &visit.instance, leaders.cases[0],
                                  run->preset.energy_s, run->results, error);
        instance_close(&visit.instance);
    }
    return measured;
}

typedef enum { PASS_REFINE, PASS_ROUND, PASS_CLOSE_ROUND, PASS_ENERGY } PassKind;

/* Goes once through all the sweeps, on what has been measured so far. */
static bool pass(Plan *plan, PassKind kind, Error *error) {
    bool passed = true;
    plan->run->round += kind == PASS_ROUND || kind == PASS_CLOSE_ROUND;
    for (size_t i = 0; i < plan->count && passed; i++) {
        const Sweep *sweep = &plan->sweeps[i];
        Snapshot snapshot = {0};
        if (i > 0 && sweep->id == sweep[-1].id)
            continue;
        passed = take_snapshot(plan->run->results, sweep, &snapshot, error);
        if (passed && snapshot.curve)
            passed = kind == PASS_REFINE ? refine(plan, sweep, snapshot.curve, error)
                     : kind == PASS_ENERGY
                         ? measure_energy(plan, sweep, snapshot.curve, error)
                         : revisit(plan, sweep, snapshot.curve, kind == PASS_CLOSE_ROUND, error);
        curves_free(&snapshot.curves);
        free(snapshot.timings);
    }
    return passed;
}

static bool may_refine(const Plan *plan) {
    return plan->run->preset.refinements > 0 &&
           has_time(plan->run, 0, deadline_s(plan, refine_share));
}

/* New points come early in a cycle, so that they too get several rounds. */
static bool cycle(Plan *plan, Error *error) {
    bool passed = !plan->has_cycled || !may_refine(plan) || pass(plan, PASS_REFINE, error);
    plan->has_cycled = true;
    for (size_t i = 0; i < plan->run->preset.close_rounds && passed; i++)
        passed = pass(plan, PASS_CLOSE_ROUND, error);
    return passed && pass(plan, PASS_ROUND, error);
}

static bool follow_up(Plan *plan, Error *error) {
    const Preset *preset = &plan->run->preset;
    double cycle_s = (elapsed_s(plan->run) - plan->start_s) / 3; /* until one has been timed */
    announce(plan, short_text("refining"), cycle_s * ((double)preset->rounds - 0.5));
    for (size_t i = 0; i < preset->refinements && may_refine(plan); i++)
        if (!pass(plan, PASS_REFINE, error))
            return false;
    if (preset->energy_s > 0 && !pass(plan, PASS_ENERGY, error))
        return false;
    for (size_t round = 1; round < preset->rounds; round++) {
        double start_s = elapsed_s(plan->run);
        if (!has_time(plan->run, cycle_s, preset->budget_s))
            break;
        announce(plan, short_text("round %zu of %zu", round + 1, preset->rounds),
                 cycle_s * (double)(preset->rounds - round));
        if (!cycle(plan, error))
            return false;
        cycle_s = elapsed_s(plan->run) - start_s;
    }
    return true;
}

static bool measure_ceilings(const Run *run, bool cpu_only, Error *error) {
    return run->preset.ceiling_bytes == 0 ||
           ceilings_measure(run->machine, run->preset.ceiling_bytes, cpu_only, run->results, error);
}

bool plan_begin(Run *run, Error *error) {
    run->cpu_at_start = threads_cpu_times();
    return run->earlier.counts[TABLE_TIMINGS] > 0 || measure_ceilings(run, false, error);
}

bool plan_measure(Run *run, const Sweep *sweeps, size_t count, Error *error) {
    Plan plan = {.run = run, .sweeps = sweeps, .count = count, .start_s = elapsed_s(run)};
    return survey_all(&plan, error) && follow_up(&plan, error);
}

/* A long run measures the CPU's ceilings again at its end, in case it began at a bad moment. */
bool plan_end(Run *run, bool done, Error *error) {
    shelf_free(&run->shelf);
    return done &&
           (!run->cut_short || !run->budget_stops ||
            FAIL(error, EXIT_STOPPED, "the budget is spent")) &&
           (elapsed_s(run) < long_run_s || measure_ceilings(run, true, error)) &&
           facts_add_disturbance(run->cpu_at_start, run->results, error) &&
           fact_add_number(run->results, "duration_s", elapsed_s(run), error);
}

bool plan_run(Run *run, const Sweep *sweeps, size_t count, Error *error) {
    return plan_end(run, plan_begin(run, error) && plan_measure(run, sweeps, count, error), error);
}
