#include "shapes.h"

#include "commands/watch/packages.h"
#include "core/plan/plan.h"
#include "core/plan/question.h"
#include "proxy.h"

#include <math.h>

enum { MAX_SHAPES = 12 };
static const double least_share = 0.01, least_s = 0.02;

typedef struct {
    Job job;
    ProxyWorkload proxy;
} Shape;

static bool is_worth_measuring(const Recording *recording, const Site *site) {
    return site->operation != OPERATION_NONE && site_is_users_call(site) &&
           site->cpu_s >= fmax(least_s, least_share * recording->program.wall_s);
}

bool shapes_worth_measuring(const Recording *recording) {
    for (size_t i = 0; i < recording->count; i++)
        if (is_worth_measuring(recording, &recording->sites[i]))
            return true;
    return false;
}

static size_t choose_shapes(const Run *run, const Recording *recording, Shape *shapes) {
    size_t count = 0;
    for (size_t i = 0; i < recording->count && count < MAX_SHAPES; i++) {
        if (!is_worth_measuring(recording, &recording->sites[i]) ||
            !proxy_for_site(&run->machine->registry, &recording->sites[i], &shapes[count].job,
                            &shapes[count].proxy))
            continue;
        size_t first = 0;
        while (key_compare_problems(&shapes[first].proxy.key, &shapes[count].proxy.key) != 0)
            first++;
        count += first == count;
    }
    return count;
}

/* Each shape gets an equal share of the time that is left. The longest come first, so one that
 * needs more for its minimum number of calls may take it. */
static bool measure_shape(Run *run, const Shape *shape, size_t id, double share_s, double end_s,
                          Error *error) {
    Question question;
    if (!question_prepare(&shape->job, NULL, &question, &(Error){0}))
        return true; /* it does not fit in memory */
    Pilot pilot = pilot_run(run->machine, &question.towards, PILOT_SHARE * share_s);
    double needed_s = question_min_s(run, &pilot) + pilot.call_s;
    if (run_elapsed_s(run) + needed_s > end_s)
        return true;
    question.asked.id = id;
    question.asked.is_brief = true;
    run->preset.budget_s = run->deadline_s =
        fmin(end_s, run_elapsed_s(run) + fmax(share_s, 2 * needed_s));
    run->pilot = &pilot;
    bool measured = plan_measure(run, &question.asked, 1, error);
    run->pilot = NULL;
    return measured;
}

bool shapes_measure(Run *run, const Recording *recording, Error *error) {
    static Shape shapes[MAX_SHAPES];
    size_t count = choose_shapes(run, recording, shapes);
    double end_s = run->preset.budget_s;
    run->preset.only_headline = true;
    run->preset.rounds.cpu = run->preset.rounds.gpu = 3;
    run->preset.cycles = 2;
    run->preset.ceilings.max_bytes = 0;
    bool measured = plan_begin(run, error);
    for (size_t i = 0; i < count && measured; i++)
        measured = measure_shape(run, &shapes[i], i,
                                 (end_s - run_elapsed_s(run)) / (double)(count - i), end_s, error);
    return plan_end(run, measured, error);
}
