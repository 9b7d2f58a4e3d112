#include "question.h"

#include "analysis/analysis.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>

enum { ASKED, WITH_MODEL_KEPT, IN_RANDOM_ORDER, APART };

/* The share of the budget that the case itself may take. */
static const double asked_share = 0.55;

/* A product such as 2x1000000x2 grows along its long edge. */
static const char *natural_axis(const Job *job, const BeProblem *problem) {
    double n = strtod(setting_in(problem->params, "n").text, NULL),
           k = strtod(setting_in(problem->params, "k").text, NULL);
    double m = (double)problem->items;
    if (!same(job->workload->name, "matmul") || job->input_count > 0)
        return job->workload->axis;
    return n >= 100 * fmax(m, k) ? "n" : k >= 100 * fmax(m, n) ? "k" : "size";
}

bool question_pose(const Job *job, const char *axis, Question *question, Error *error) {
    Instance instance;
    *question = (Question){.asked.job = *job, .swept = axis != NULL};
    bool posed = instance_describe(&instance, job, error) && instance_has_room(&instance, error);
    BeProblem problem = instance.problem;
    question->has_model = posed && instance_bytes(&instance, BE_MODEL, ROLE_KEPT) > 0;
    instance_close(&instance);
    question->calls = timing_calls_in(problem.params);
    settings_remove(&question->asked.job.settings, "calls");
    if (!posed || !sweep_along(&question->asked.job, axis ? axis : natural_axis(job, &problem),
                               &question->along, error))
        return false;
    axis = question->along.axis;
    size_t position = same(axis, "size")
                          ? problem.items
                          : strtoull(setting_in(problem.params, axis).text, NULL, 10);
    if (position == 0 || same(axis, "calls")) {
        question->along.id = APART;
        return true;
    }
    question->asked.axis = axis;
    question->asked.first = question->asked.last = question->along.measured = position;
    return true;
}

static bool gpu_wins(const Run *run, bool *wins, Error *error) {
    Analysis analysis = {.results = *run->results};
    if (!analysis_build(&analysis, error))
        return false;
    const Point *point =
        curve_last(analysis.curves.curve_count ? analysis.curves.curves : NULL, MODE_HOST);
    *wins = point && winner_of(point->speedup[ordinary_mode(point)], 1) == WINNER_GPU;
    curves_free(&analysis.curves);
    return true;
}

/* The same case with one setting changed, if there is time for it. */
static bool try_change(Run *run, const Question *question, size_t id, const char *name,
                       const char *value, double cost_s, Error *error) {
    Sweep changed = question->asked;
    changed.id = id;
    changed.first_point_s = cost_s;
    settings_set(&changed.job.settings, name, value);
    return plan_measure(run, &changed, 1, error);
}

/* Upwards if the GPU has yet to win, and otherwise from the bottom, to see where it begins to. */
static bool explore(Run *run, const Question *question, bool wins, double cost_s, Error *error) {
    Sweep along = question->along;
    along.until_gpu_wins = true;
    along.first_point_s = cost_s;
    if (wins) {
        along.last = along.measured - 1;
        along.first_point_s = cost_s / (double)along.growth;
    } else {
        along.first = along.measured * along.growth;
        along.last = along.last > 64 * along.first ? along.last : 64 * along.first;
        along.first_point_s = fmin(cost_s * (double)along.growth * (double)along.growth,
                                   16 * fmax(0.01, cost_s - 0.25));
    }
    return along.measured == 0 || along.first > along.last || plan_measure(run, &along, 1, error);
}

static bool try_changes(Run *run, const Question *question, Error *error) {
    const char *order = settings_get(&question->asked.job.settings, "order");
    bool ordered =
             order && !same(order, "random") && same(question->asked.job.workload->name, "sort"),
         wins = false;
    double cost_s = run->point_s / 2, budget_s = run->pace.budget_s;
    run->pace = pace_of(PACE_WHAT_IF, true);
    run->pace.budget_s = budget_s;
    return gpu_wins(run, &wins, error) &&
           (!ordered ||
            try_change(run, question, IN_RANDOM_ORDER, "order", "random", cost_s / 2, error)) &&
           (!question->has_model ||
            try_change(run, question, WITH_MODEL_KEPT, "keep", "model", cost_s, error)) &&
           (question->swept || explore(run, question, wins, cost_s, error));
}

bool question_run(Run *run, const Question *question, Error *error) {
    double budget_s = run->pace.budget_s;
    bool has_gpu = rig_has_gpu(run->rig);
    run->pace.budget_s *= has_gpu || question->swept ? asked_share : 1;
    if (!has_gpu && budget_s < 1) /* the roofs are then a nicety, which would take all the time */
        run->pace.ceiling_bytes = 0;
    bool done = plan_begin(run, error) && plan_measure(run, &question->asked, 1, error);
    run->pace.budget_s = budget_s;
    if (done && has_gpu && run->wrong_answers == 0)
        done = try_changes(run, question, error);
    if (done && question->swept) {
        run->pace = pace_of(PACE_QUICK, has_gpu);
        run->pace.refinements = 3;
        run->pace.budget_s = budget_s;
        done = plan_measure(run, &question->along, 1, error);
    }
    return plan_end(run, done, error);
}
