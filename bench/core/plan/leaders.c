#include "leaders.h"

#include <math.h>

/* A case this close behind the best may be the best. The CPU's first round can be far off. */
static const double close_on_gpu = 1.1, close_on_cpu = 1.3;
/* Disturbances hit a large team most: by up to this much, and seldom in so many rounds running. */
static const double disturbed_team = 2.5;
enum { TEAM_ROUNDS = 6 };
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

const Result *leaders_team_in_doubt(const Run *run, const Point *measured) {
    const Result *best = measured->best[MODE_HOST], *next = NULL;
    for (const Result *other = measured->results;
         best && other < measured->results + measured->result_count; other++) {
        const CaseKey *key = &other->timing->key;
        if (key->mode == MODE_HOST && same(key->variant, best->timing->key.variant) &&
            key->threads > best->timing->key.threads &&
            (!next || key->threads < next->timing->key.threads))
            next = other;
    }
    bool is_in_doubt =
        next && next->warm_s < run->preset.cheap_s &&
        next->warm_s < (next->rounds < TEAM_ROUNDS ? disturbed_team : 1) * best->warm_s;
    return is_in_doubt ? next : NULL;
}

/* Adds the best case and a close runner-up. Modes that copy get no runner-up, since the copies hide
 * most of the difference between two variants. */
void leaders_add(Leaders *leaders, const SweepPoint *point, const Point *measured, Mode mode) {
    const Result *best = measured->best[mode], *second = NULL;
    if (!best)
        return;
    add_leader(leaders, point, best->timing);
    const Result *team = mode == MODE_HOST ? leaders_team_in_doubt(point->run, measured) : NULL;
    if (team)
        add_leader(leaders, point, team->timing);
    if (mode_has(mode, MOVES_DATA) || best->rounds >= SETTLED_ROUNDS)
        return;
    for (size_t i = 0; i < measured->result_count; i++) {
        const Result *other = &measured->results[i];
        bool rival =
            other != best && other->timing->key.mode == mode && 2 * other->rounds > best->rounds;
        if (rival && (!second || other->warm_s < second->warm_s))
            second = other;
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
