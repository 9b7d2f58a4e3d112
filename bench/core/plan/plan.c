#include "plan.h"

#include "core/machine/load.h"
#include "core/machine/metadata.h"
#include "core/measure/ceilings.h"
#include "core/measure/energy.h"
#include "io/dtype.h"
#include "refine.h"
#include "resume.h"
#include "rounds.h"
#include "secondary_sweeps.h"
#include "snapshot.h"
#include "survey.h"

#include <math.h>
#include <stdlib.h>

/* The shares of the budget by which the survey's short calls, its others, all refining, and the
 * cycles should end. */
static const double short_calls_share = 0.35, survey_share = 0.83, refine_share = 0.95,
                    cycles_share = 0.96;
/* Between surveys, rounds get no more than this share of the time so far. */
static const double early_share = 0.42;
/* The basic rounds should be done by this share of the cycles' time, well before the budget ends.
 */
static const double basic_share = 0.8;

/* A run whose short calls take more than this share of its time is pressed. Brackets outside the
 * headline then have a turn in only one of so many cycles. */
static const double pressed_share = 0.1;
enum { SIDE_INTERVAL = 3 };

/* In a pressed run, the other situations get this share of the survey's time, since too little
 * would be left after it. */
static const double early_secondary_share = 0.08;
/* They keep the rest of their turns for the cycles. */
static const double early_secondary_progress = 0.5;

/* A long run repeats its ceilings at the end, and briefly on its way: a dozen times, but no closer
 * than this. */
static const double long_run_s = 20, ceilings_apart_s = 7;
enum { CEILING_REPEATS = 12 };
/* A repeat uses this many times less memory than the first measurement. */
enum { BYTES_DIVISOR_ON_THE_WAY = 16, BYTES_DIVISOR_AT_THE_END = 4 };

typedef struct {
    Run *run;
    const Sweep *sweeps;
    size_t count;
    double start_s;
    double ceilings_at_s; /* when they were last measured */
    Snapshots snapshots;
    SecondarySweeps secondary;
    unsigned rounds; /* the kinds that the present pass measures */
    bool is_wide;    /* that pass met a bracket that spans more than the preset allows */
} Plan;

/* The moment by which this share of the plan's time is gone. */
static double deadline_s(const Plan *plan, double share) {
    return plan->start_s + share * (plan->run->preset.budget_s - plan->start_s);
}

/* Any one moment may be a bad one, and any one buffer may lie far from the GPU. */
static bool repeat_ceilings(Run *run, size_t bytes_divisor, Error *error) {
    CeilingEffort effort = {.max_bytes = run->preset.ceilings.max_bytes / bytes_divisor,
                            .each_s = run->preset.ceilings.each_s / 4};
    return ceilings_measure(run->machine, effort, true, run->results, error);
}

static bool repeat_ceilings_if_due(Plan *plan, Error *error) {
    double budget_s = plan->run->preset.budget_s, now_s = run_elapsed_s(plan->run);
    if (budget_s < long_run_s ||
        now_s < plan->ceilings_at_s + fmax(ceilings_apart_s, budget_s / CEILING_REPEATS))
        return true;
    plan->ceilings_at_s = now_s;
    return repeat_ceilings(plan->run, BYTES_DIVISOR_ON_THE_WAY, error);
}

/* What a pass does with each sweep, given what has been measured of it so far. */
typedef bool Pass(Plan *plan, const Sweep *sweep, const Curve *curve, Error *error);

static bool add_points(Plan *plan, const Sweep *sweep, const Curve *curve, Error *error) {
    return refine(plan->run, sweep, curve, plan->rounds & ROUNDS_SIDE_BRACKETS, error);
}

static bool add_rounds(Plan *plan, const Sweep *sweep, const Curve *curve, Error *error) {
    double widest = plan->run->preset.widest;
    FOR_EACH_SLOT (mode, FROM_MALLOC) {
        Crossing crossing = curve->crossings[mode];
        plan->is_wide |= widest > 0 && crossing.outcome == OUTCOME_CROSSES &&
                         (double)crossing.high > widest * (double)crossing.low;
    }
    return rounds_measure(plan->run, sweep, curve, plan->rounds, error);
}

static bool measure_energy(Plan *plan, const Sweep *sweep, const Curve *curve, Error *error) {
    Run *run = plan->run;
    const Point *last =
        curve_last(curve, machine_has_gpu(run->machine) ? MODE_RESIDENT : MODE_HOST);
    if (!last || !(sweep->job.workload->traits & TRAIT_REACHES_PEAK) ||
        dtype_is_reduced(curve->key.dtype))
        return true;
    bool measured = true;
    for (BeSide side = BE_CPU; side <= BE_GPU && measured; side++) {
        SweepPoint point = {.run = run, .sweep = sweep, .position = last->position};
        const Result *best = last->best[side == BE_CPU ? MODE_HOST : MODE_RESIDENT];
        if (!best || !energy_is_readable(side) ||
            resume_has_energy(&run->earlier, &best->timing->key) ||
            !run_has_time(run, 2 * run->preset.energy_s, run->preset.budget_s))
            continue;
        Case what = case_of_key(run->machine, sweep->job.workload, &best->timing->key);
        measured = point_open(&point, error) && problem_data_fill(&point.problem_data, error) &&
                   energy_measure(run->machine, &point.problem_data, what, run->preset.energy_s,
                                  run->results, error);
        problem_data_close(&point.problem_data);
    }
    return measured;
}

static bool pass_through_sweeps(Plan *plan, Pass *pass, Error *error) {
    bool passed = true;
    for (size_t i = 0; i < plan->count && passed; i++) {
        const Sweep *sweep = &plan->sweeps[i];
        const Curve *curve = NULL;
        if (i > 0 && sweep->id == sweep[-1].id)
            continue;
        passed = repeat_ceilings_if_due(plan, error) &&
                 snapshot_take(&plan->snapshots, sweep, &curve, error) &&
                 (!curve || pass(plan, sweep, curve, error));
    }
    return passed;
}

static bool pass_of_rounds(Plan *plan, unsigned kinds, Error *error) {
    plan->run->round++;
    plan->rounds = kinds;
    plan->is_wide = false;
    return pass_through_sweeps(plan, add_rounds, error);
}

/* More points, for the headline's brackets or with ROUNDS_SIDE_BRACKETS for all. */
static bool pass_of_points(Plan *plan, unsigned kinds, Error *error) {
    bool may_refine = plan->run->preset.refinements > 0 &&
                      run_has_spare_time(plan->run, 0, deadline_s(plan, refine_share));
    plan->rounds = kinds;
    return !may_refine || pass_through_sweeps(plan, add_points, error);
}

/* The moment by which a sweep's survey should end. Sweeps differ in cost, so one may take three
 * times its even share of the time until `end_s`. */
static double allowance_s(const Plan *plan, size_t sweeps_left, double end_s) {
    double now_s = run_elapsed_s(plan->run);
    return now_s + (end_s - now_s) * 3 / (double)(sweeps_left + 2);
}

/* `share` is about how much of the run is done. */
static void announce_survey(const Plan *plan, const char *stage, size_t index, double share) {
    double spent_s = run_elapsed_s(plan->run) - plan->start_s;
    run_announce(plan->run, short_string("%s, step %zu of %zu", stage, index + 1, plan->count),
                 share > 0 ? spent_s * (1 - share) / share : INFINITY);
}

static bool survey_all_short_calls(Plan *plan, Survey *surveys, Error *error) {
    double end_s = deadline_s(plan, short_calls_share);
    for (size_t i = 0; i < plan->count; i++) {
        announce_survey(plan, "short calls", i, 0.2 * (double)i / (double)plan->count);
        if (!repeat_ceilings_if_due(plan, error) ||
            !survey_short_calls(plan->run, &plan->sweeps[i], &surveys[i],
                                allowance_s(plan, plan->count - i, end_s), error))
            return false;
    }
    plan->run->is_pressed = !run_has_spare_time(plan->run, 0, deadline_s(plan, pressed_share));
    return true;
}

/* The first call halves each gap three times, so that most points exist early, and get rounds
 * throughout the run. */
static bool work_on_headline(Plan *plan, bool is_first, Error *error) {
    for (int i = 0; i < (is_first ? 3 : 1); i++)
        if (!pass_of_points(plan, ROUNDS_HEADLINE, error))
            return false;
    return pass_of_rounds(plan, ROUNDS_HEADLINE, error) &&
           pass_of_rounds(plan, ROUNDS_EXTRA, error);
}

static bool work_on_other_situations(Plan *plan, double progress, double allowed_s, Error *error) {
    return plan->run->preset.secondary_share == 0 ||
           secondary_sweeps_measure(plan->run, plan->sweeps, plan->count, &plan->secondary,
                                    progress, allowed_s, error);
}

/* The headline's brackets get their points and first rounds in between, so that those lie far
 * apart. */
static bool survey_all_the_rest(Plan *plan, Survey *surveys, Error *error) {
    Run *run = plan->run;
    double end_s = deadline_s(plan, survey_share), early_s = 0;
    size_t left = 0;
    for (size_t i = 0; i < plan->count; i++)
        left += !surveys[i].is_done;
    for (size_t i = 0; i < plan->count; i++) {
        if (surveys[i].is_done)
            continue;
        announce_survey(plan, "long calls", i, 0.2 + 0.4 * (double)i / (double)plan->count);
        double now_s = run_elapsed_s(run);
        bool has_time = now_s < end_s && early_s <= early_share * (now_s - plan->start_s);
        if (has_time && plan->count > 1 && !work_on_headline(plan, early_s == 0, error))
            return false;
        early_s += run_elapsed_s(run) - now_s;
        double secondary_s = run->is_pressed ? early_secondary_share * (now_s - plan->start_s) : 0;
        if (!work_on_other_situations(plan, early_secondary_progress, secondary_s, error))
            return false;
        /* Microbenchmarks come last and are brief, and some claims have no other evidence. */
        bool is_evidence = plan->sweeps[i].job.workload->traits & TRAIT_MICROBENCHMARK;
        double until_s =
            is_evidence ? deadline_s(plan, cycles_share) : allowance_s(plan, left, end_s);
        left--;
        if (!survey_rest(run, &plan->sweeps[i], &surveys[i], until_s, error))
            return false;
    }
    return true;
}

static bool survey_all(Plan *plan, Error *error) {
    Survey *surveys = calloc(plan->count + 1, sizeof *surveys);
    bool done = (surveys || FAIL_MEMORY(error)) && survey_all_short_calls(plan, surveys, error) &&
                survey_all_the_rest(plan, surveys, error);
    free(surveys);
    return done;
}

/* Reads the sensors under load, unless the energy measurement has done so. */
static bool check_under_load(Run *run, Error *error) {
    const Energy *energies = run->results->rows[TABLE_ENERGY];
    bool needed = run->preset.energy_s > 0;
    for (size_t i = 0; i < run->results->counts[TABLE_ENERGY]; i++)
        needed &= energies[i].key.side != BE_GPU;
    return !needed || !run_has_spare_time(run, run->preset.energy_s, run->preset.budget_s) ||
           load_check(run->machine, run->preset.energy_s, run->results, error);
}

/* The basic rounds come first, since the run cannot do without them. New points come next, so that
 * they too get several rounds. What is left of the cycle's time goes to the headline. */
static bool cycle(Plan *plan, size_t index, double secondary_s, double end_s, Error *error) {
    Run *run = plan->run;
    bool is_for_all = !run->is_pressed || index % SIDE_INTERVAL == 0;
    unsigned kinds = is_for_all ? ROUNDS_BRACKETS | ROUNDS_LARGEST : ROUNDS_HEADLINE;
    if (!pass_of_rounds(plan, ROUNDS_BASIC, error) ||
        !work_on_other_situations(plan, run->progress_share, secondary_s * run->progress_share,
                                  error))
        return false;
    if (run->preset.refinements > 0 &&
        (!pass_of_points(plan, kinds, error) || !pass_of_rounds(plan, kinds, error)))
        return false;
    for (size_t i = 0; i < run->preset.extra_passes && run_has_spare_time(run, 0, end_s); i++)
        if (!pass_of_rounds(plan, ROUNDS_EXTRA, error))
            return false;
    return true;
}

/* If cycles take longer than planned, there are fewer, and each does more of the basic rounds. */
static bool cycle_all(Plan *plan, Error *error) {
    Run *run = plan->run;
    double start_s = run_elapsed_s(run), all_s = deadline_s(plan, cycles_share) - start_s;
    double cycles = (double)run->preset.cycles, cycle_s = 0;
    run->progress_share = 0;
    for (size_t i = 1;
         run->progress_share < 1 ||
         (i <= run->preset.cycles && run_has_spare_time(run, cycle_s / 2, run->preset.budget_s));
         i++) {
        double now_s = run_elapsed_s(run),
               by_clock = all_s > 0 ? (now_s - start_s + cycle_s) / (basic_share * all_s) : 1;
        run->progress_share = fmin(1, fmax((double)i / cycles, by_clock));
        run_announce(run, short_string("rounds, cycle %zu", i),
                     cycle_s > 0 ? cycle_s * (cycles + 1 - (double)i) : all_s);
        if (!cycle(plan, i - 1, run->preset.secondary_share * all_s,
                   start_s + all_s * (double)i / cycles, error))
            return false;
        cycle_s = run_elapsed_s(run) - now_s;
    }
    /* Points that were added late lack some basic rounds. They get those if there is time, and the
     * run is complete without them. */
    bool was_cut_short = run->cut_short;
    for (size_t i = 1;
         i < run->preset.rounds.cpu && run_has_spare_time(run, 0, run->preset.budget_s); i++)
        if (!pass_of_rounds(plan, ROUNDS_BASIC, error))
            return false;
    run->cut_short = was_cut_short;
    return true;
}

static bool narrow_wide_brackets(Plan *plan, Error *error) {
    Run *run = plan->run;
    for (size_t i = 0;
         plan->is_wide && i < MAX_ROUNDS && run_has_time(run, 0, run->preset.budget_s); i++)
        if (!pass_through_sweeps(plan, add_points, error) ||
            !pass_of_rounds(plan, ROUNDS_HEADLINE, error))
            return false;
    return true;
}

static bool follow_up(Plan *plan, Error *error) {
    Run *run = plan->run;
    run_announce(run, short_string("refining"), run_elapsed_s(run) - plan->start_s);
    for (size_t i = 0; i < run->preset.refinements; i++)
        if (!pass_of_points(plan, ROUNDS_BRACKETS, error))
            return false;
    return (run->preset.energy_s == 0 || pass_through_sweeps(plan, measure_energy, error)) &&
           check_under_load(run, error) && cycle_all(plan, error) &&
           narrow_wide_brackets(plan, error);
}

bool plan_begin(Run *run, Error *error) {
    run->cpu_at_start = threads_cpu_times();
    resume_sort(&run->earlier);
    return run->earlier.counts[TABLE_TIMINGS] > 0 ||
           ceilings_measure(run->machine, run->preset.ceilings, false, run->results, error);
}

bool plan_measure(Run *run, const Sweep *sweeps, size_t count, Error *error) {
    Plan plan = {.run = run,
                 .sweeps = sweeps,
                 .count = count,
                 .start_s = run_elapsed_s(run),
                 .ceilings_at_s = run_elapsed_s(run),
                 .snapshots.results = run->results,
                 .secondary.snapshots = &plan.snapshots};
    bool measured = survey_all(&plan, error) && follow_up(&plan, error);
    snapshots_free(&plan.snapshots);
    return measured;
}

bool plan_end(Run *run, bool done, Error *error) {
    reference_cache_free(&run->references);
    if (!done)
        return false;
    if (run->cut_short && run->budget_stops)
        return FAIL(error, EXIT_STOPPED, "the budget is spent");
    return (run_elapsed_s(run) < long_run_s ||
            repeat_ceilings(run, BYTES_DIVISOR_AT_THE_END, error)) &&
           metadata_add_disturbance(run->cpu_at_start, run->results, error) &&
           (run->left_out == 0 ||
            metadata_add_number(run->results, "cases_left_out", (double)run->left_out, error)) &&
           metadata_add_number(run->results, "duration_s", run_elapsed_s(run), error);
}
