#include "question.h"

#include "core/analysis/answer.h"
#include "core/measure/situation.h"
#include "leaders.h"
#include "snapshot.h"

#include <math.h>

enum {
    ASKED,
    WITH_MODEL_KEPT,
    CONTRASTED,
    SEPARATE_SWEEP,
    IN_SITUATION /* and one more for each */
};

/* The share of the budget that the case itself may take, and its parts. */
static const double asked_share = 0.55, parts_share = 0.15;
/* A verdict is clear once its speed-up is known within the first factor, or for a tie the second.
 */
static const double clear_span = 1.5, clear_tie_span = 1.15;
enum { MAX_SETTLING_ROUNDS = 8 };
/* A case that took less than this to measure is small. Unless the budget was raised, the search for
 * its break-even ends by that moment, but has at least that long. Its last point and closing the
 * GPU take up to 0.6 s more, and the answer is due in 3 s. */
static const double small_case_s = 0.8, prompt_end_s = 2.3, least_search_s = 0.5;
/* The share of the budget by which all of the case's variants must have been tried. */
static const double selection_share = 0.9;

bool question_prepare(const Job *job, const char *axis, Question *question, Error *error) {
    const Workload *workload = job->workload;
    Instance instance;
    *question = (Question){.asked.job = *job, .swept = axis != NULL};
    bool prepared = instance_describe(&instance, job, error) && instance_has_room(&instance, error);
    CaseKey key = instance.key;
    question->has_model = prepared && instance_bytes(&instance, BE_MODEL, ROLE_KEPT) > 0;
    const char *own_axis = prepared && workload->natural_axis
                               ? workload->natural_axis(&instance.problem)
                               : workload->base.axis;
    instance_close(&instance);
    question->calls = key.calls ? (double)key.calls : NAN;
    question->situation = key.situation;
    question->keeps_model = key.keep == KEEP_MODEL;
    settings_remove(&question->asked.job.settings, "calls");
    if (!prepared ||
        !sweep_along(&question->asked.job, axis ? axis : own_axis, &question->along, error))
        return false;
    if (sweep_along(&question->asked.job, own_axis, &question->towards, &(Error){0}))
        question->towards.measured = key_position(&key, question->towards.axis);
    axis = question->along.axis;
    size_t position = key_position(&key, axis);
    if (position == 0 || same(axis, "calls")) {
        question->along.id = SEPARATE_SWEEP;
        return true;
    }
    question->asked.axis = axis;
    question->asked.first = question->asked.last = question->along.measured = position;
    return true;
}

/* How the case came out, and the longer of its two sides' calls. */
typedef struct {
    Winner winner;
    double call_s, overhead_s; /* the second is of its data, reference and checks */
} CaseSummary;

static bool summarize_case(const Run *run, const Pilot *pilot, CaseSummary *summary, Error *error) {
    Analysis analysis = {.results = *run->results};
    if (!analysis_build(&analysis, error))
        return false;
    const Point *point =
        curve_last(analysis.curves.curve_count ? analysis.curves.curves : NULL, MODE_PAGEABLE);
    *summary = (CaseSummary){WINNER_NONE, 0, 0};
    if (point)
        *summary =
            (CaseSummary){winner_of(point->speedup[MODE_TUNED], 1),
                          fmax(point->best[MODE_HOST]->warm_s, point->best[MODE_PAGEABLE]->warm_s),
                          pilot->setup_s + 12 * pilot->check_s};
    curves_free(&analysis.curves);
    return true;
}

static bool is_in_doubt(const Point *point) {
    if (!point)
        return false;
    Interval speedup = point->speedup[MODE_TUNED];
    bool is_tie = winner_of(speedup, 1) == WINNER_TIE;
    return speedup.high > (is_tie ? clear_tie_span : clear_span) * speedup.low;
}

/* Adds rounds while the verdict is in doubt. It matters more than the what-if cases, so it may use
 * all the time. */
static bool settle_verdict(Run *run, const Question *question, Error *error) {
    const size_t *rows = &run->results->counts[TABLE_TIMINGS];
    Snapshots snapshots = {.results = run->results};
    bool settled = true;
    for (size_t before = 0, i = 0; settled && *rows > before && i < MAX_SETTLING_ROUNDS; i++) {
        const Curve *curve = NULL;
        Leaders leaders = {0};
        before = *rows;
        settled = snapshot_take(&snapshots, &question->asked, &curve, error);
        const Point *measured = question->asked.axis ? curve_at(curve, question->asked.first)
                                                     : curve_last(curve, MODE_PAGEABLE);
        if (settled && is_in_doubt(measured)) {
            SweepPoint point = {.run = run,
                                .sweep = &question->asked,
                                .position = measured->position,
                                .round = ++run->round};
            leaders_add(&leaders, &point, measured, MODE_HOST);
            leaders_add(&leaders, &point, measured, MODE_TUNED);
            settled = leaders_measure(&leaders, &point, false, error);
        }
    }
    snapshots_free(&snapshots);
    return settled;
}

/* What measuring a point takes, with that many times the case's work. */
static double point_cost_s(CaseSummary summary, double growth) {
    return 0.1 + growth * (summary.overhead_s + 20 * summary.call_s);
}

/* The same case with one setting changed, if there is time for it. */
static bool try_change(Run *run, const Question *question, size_t id, const char *name,
                       const char *value, CaseSummary summary, Error *error) {
    Sweep changed = question->asked;
    changed.id = id;
    changed.first_point_s = point_cost_s(summary, 1);
    settings_set(&changed.job.settings, name, value);
    return plan_measure(run, &changed, 1, error);
}

/* Each occasional call comes after OTHER_WORK_S of other work, which adds to its cost. */
static CaseSummary in_situation(CaseSummary summary, Situation situation) {
    summary.call_s += situation == SITUATION_OCCASIONAL ? 2 * OTHER_WORK_S : 0;
    return summary;
}

/* The other situations may take half of the time that is left. */
static bool try_situations(Run *run, const Question *question, CaseSummary summary, Error *error) {
    double budget_s = run->preset.budget_s;
    bool tried = true;
    run->preset.budget_s = (run_elapsed_s(run) + budget_s) / 2;
    for (Situation other = 0; other < SITUATION_COUNT && tried; other++)
        if (other != question->situation && situation_applies(&question->asked.job, other))
            tried = try_change(run, question, IN_SITUATION + other, "situation",
                               situation_names[other], in_situation(summary, other), error);
    run->preset.budget_s = budget_s;
    return tried;
}

/* Sweeps upwards if the GPU has not won, and from the smallest size if it has not clearly lost. A
 * step is assumed to multiply the work by at most 8, as doubling a square matrix does. */
static bool try_other_sizes(Run *run, const Question *question, CaseSummary summary, Error *error) {
    Sweep sweeps[2] = {question->along, question->along}, *up = &sweeps[0], *down = &sweeps[1];
    up->until_gpu_wins = down->until_gpu_wins = true;
    up->first = up->measured * up->growth;
    up->last = up->last > 64 * up->first ? up->last : 64 * up->first;
    up->first_point_s = point_cost_s(summary, up->growth == 2 ? 8 : (double)up->growth);
    down->last = down->measured - 1;
    down->first_point_s = point_cost_s(summary, 0);
    bool goes_up = summary.winner != WINNER_GPU,
         goes_down = summary.winner != WINNER_CPU && down->first <= down->last;
    size_t count = (goes_up ? 1U : 0U) + (goes_down ? 1U : 0U);
    return up->measured == 0 || plan_measure(run, goes_up ? up : down, count, error);
}

static bool try_changes(Run *run, const Question *question, bool is_prompt, Error *error) {
    const Job *job = &question->asked.job;
    const char *option = job->workload->contrast.option, *usual = job->workload->contrast.value;
    const char *given = option ? settings_get(&job->settings, option) : NULL;
    CaseSummary summary;
    if (!summarize_case(run, &question->pilot, &summary, error))
        return false;
    double budget_s = run->preset.budget_s;
    run->preset = preset_of(PRESET_WHAT_IF, true);
    run->preset.budget_s = budget_s;
    if (summary.winner == WINNER_NONE)
        return true;
    if (!try_situations(run, question, summary, error))
        return false;
    summary = in_situation(summary, question->situation);
    if (given && !same(given, usual) &&
        !try_change(run, question, CONTRASTED, option, usual, summary, error))
        return false;
    bool shows_copied_model = job->workload->suite == SUITE_PATTERNS && question->keeps_model;
    if (shows_copied_model &&
        !try_change(run, question, WITH_MODEL_KEPT, "keep", keep_names[KEEP_NONE], summary, error))
        return false;
    if (question->has_model &&
        !try_change(run, question, WITH_MODEL_KEPT, "keep", keep_names[KEEP_MODEL], summary, error))
        return false;
    if (is_prompt)
        run->preset.budget_s =
            fmin(budget_s, fmax(prompt_end_s, run_elapsed_s(run) + least_search_s));
    return question->swept || try_other_sizes(run, question, summary, error);
}

double question_min_s(const Run *run, const Pilot *pilot) {
    return pilot_min_s(pilot) + (machine_has_gpu(run->machine) ? 6 * pilot->check_s : 0);
}

double question_run_pilot(Run *run, Question *question) {
    const Pilot *pilot = &question->pilot;
    question->pilot =
        pilot_run(run->machine, &question->towards, PILOT_SHARE * run->preset.budget_s);
    question->parts_s = question->has_parts ? parts_share * run->preset.budget_s : 0;
    int extra_calls = (question->saves ? 1 : 0) + (question->has_parts ? 1 : 0);
    question->reserved_s = extra_calls * pilot_min_s(pilot) + question->parts_s;
    return run_elapsed_s(run) + question_min_s(run, pilot) + question->reserved_s;
}

bool question_run(Run *run, Question *question, Error *error) {
    double budget_s = fmax(run->preset.budget_s - question->reserved_s, 1e-9);
    bool has_gpu = machine_has_gpu(run->machine);
    bool is_patient = run->preset.budget_s > preset_of(PRESET_ONE_CASE, has_gpu).budget_s;
    run->preset.budget_s = budget_s * (has_gpu || question->swept ? asked_share : 1);
    run->deadline_s = selection_share * budget_s;
    run->pilot = &question->pilot;
    /* With a tight budget the ceilings are measured briefly, or without a GPU not at all. With one,
     * they are needed to name the cause. */
    if (budget_s - 2 * question_min_s(run, run->pilot) < (has_gpu ? 4 : 1))
        run->preset.ceilings =
            (CeilingEffort){.max_bytes = has_gpu ? 64 << 20 : 0, .each_s = 0.001};
    bool done = plan_begin(run, error);
    double start_s = run_elapsed_s(run);
    done = done && plan_measure(run, &question->asked, 1, error);
    size_t left_out = run->left_out;
    run->preset.budget_s = run->deadline_s = budget_s;
    run->pilot = NULL;
    done = done && settle_verdict(run, question, error);
    question->asked_rows = run->results->counts[TABLE_TIMINGS];
    bool is_prompt = !is_patient && run_elapsed_s(run) - start_s < small_case_s;
    Preset for_the_case = run->preset;
    if (done && has_gpu && run->wrong_answers == 0) {
        done = try_changes(run, question, is_prompt, error);
        /* The other sizes have shown more of the machine's noise, which may bring the doubt back.
         */
        run->preset = for_the_case;
        done = done && settle_verdict(run, question, error);
    }
    if (done && question->swept) {
        run->preset = preset_of(PRESET_QUICK, has_gpu);
        run->preset.refinements = 3;
        run->preset.widest = WIDE_BRACKET;
        run->preset.budget_s = budget_s;
        done = plan_measure(run, &question->along, 1, error);
    }
    run->left_out = left_out; /* skipped what-if cases need no warning */
    return plan_end(run, done, error);
}
