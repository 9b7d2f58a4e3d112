#include "leaders.h"

#include <math.h>

/* A case this close behind the best may be the best. The CPU's first round can be far off. */
static const double close_on_gpu = 1.1, close_on_cpu = 1.3;
/* A large team is the one that disturbances hit, and by up to this much. */
static const double disturbed_team = 2;
/* By so many rounds the best is known roughly, and well enough. */
enum { ROUGH_ROUNDS = 3, SETTLED_ROUNDS = 4 };

static void add_leader(Leaders *leaders, const SweepPoint *point, const Timing *timing) {
    Case what = case_of_key(point->run->machine, point->sweep->job.workload, &timing->key);
    for (size_t i = 0; i < leaders->count; i++)
        if (same_case(leaders->cases[i], what))
            return;
    if (!what.variant || leaders->count == MAX_CASES)
        return;
    leaders->cases[leaders->count++] = what;
    leaders->setup_s = fmax(leaders->setup_s, timing->setup_s);
    leaders->cases_s += timing->spent_s;
}

/* One disturbed round must not leave a slower team as the baseline. */
static bool deserves_second_round(const SweepPoint *point, const Result *other,
                                  const Result *best) {
    const CaseKey *key = &other->timing->key, *best_key = &best->timing->key;
    return other->rounds == 1 && key->mode == MODE_HOST && best_key->mode == MODE_HOST &&
           key->threads > best_key->threads && same(key->variant, best_key->variant) &&
           other->warm_s < fmin(disturbed_team * best->warm_s, point->run->preset.cheap_s);
}

/* Adds the best case and a close runner-up. Modes that copy get no runner-up, since the copies hide
 * most of the difference between two variants. */
void leaders_add(Leaders *leaders, const SweepPoint *point, const Point *measured, Mode mode) {
    const Result *best = measured->best[mode], *second = NULL;
    if (!best)
        return;
    add_leader(leaders, point, best->timing);
    if (mode_has(mode, MOVES_DATA) || best->rounds >= SETTLED_ROUNDS)
        return;
    for (size_t i = 0; i < measured->result_count; i++) {
        const Result *other = &measured->results[i];
        bool rival =
            other != best && other->timing->key.mode == mode && 2 * other->rounds > best->rounds;
        if (rival && (!second || other->warm_s < second->warm_s))
            second = other;
        if (deserves_second_round(point, other, best))
            add_leader(leaders, point, other->timing);
    }
    double close = mode == MODE_HOST && best->rounds < ROUGH_ROUNDS ? close_on_cpu : close_on_gpu;
    if (second && second->warm_s <= close * best->warm_s)
        add_leader(leaders, point, second->timing);
}

static bool measure_in_turn(const Leaders *leaders, SweepPoint *point, Error *error) {
    Timing timing;
    point_show(point);
    for (int turn = 0; turn < TURNS; turn++)
        FOR_EACH_MODE (mode, ANY_MODE)
            for (size_t i = 0; i < leaders->count && turn_of(mode) == turn; i++)
                if (leaders->cases[i].mode == mode &&
                    !point_obtain(point, leaders->cases[i], 0, &timing, error))
                    return false;
    return true;
}

bool leaders_measure(const Leaders *leaders, SweepPoint *point, bool needed, Error *error) {
    Run *run = point->run;
    double cost_s = leaders->setup_s + leaders->cases_s, end_s = run->preset.budget_s;
    if (leaders->count == 0)
        return true;
    bool fits = needed ? run_has_time(run, cost_s, end_s) : run_has_spare_time(run, cost_s, end_s);
    if (!fits)
        return true;
    bool measured = point_open(point, error) && measure_in_turn(leaders, point, error);
    problem_data_close(&point->problem_data);
    return measured;
}
