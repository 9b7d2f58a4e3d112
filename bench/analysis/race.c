#include "race.h"

#include "between.h"

#include <math.h>
#include <stdlib.h>

static const Estimate no_time = {NAN, 0, 1};

static Estimate score_of(Contest contest, Racer racer) {
    if (!racer.entry || !entry_takes_part(contest.comparison, racer.entry))
        return no_time;
    Estimate score = entry_estimate(contest.comparison, racer.entry, racer.mode);
    if (contest.by_cost)
        score.log_mean += log(contest.comparison->runs[racer.entry->run].price / 3600);
    return score;
}

/* The first, unless the second has a score and that is less. */
static Racer better(Contest contest, Racer first, Racer second) {
    double score = score_of(contest, second).log_mean;
    return isnan(score) || score >= score_of(contest, first).log_mean ? first : second;
}

static Racer best_in(Contest contest, Mode mode) {
    Racer best = {0};
    for (const Entry *entry = contest.topic->first; entry; entry = entry->next)
        best = better(contest, best, (Racer){entry, mode});
    return best;
}

Race race_run(Contest contest) {
    Race race = {
        .best = better(contest, best_in(contest, MODE_HOST), best_in(contest, contest.gpu_mode))};
    Estimate best = score_of(contest, race.best);
    race.score = exp(best.log_mean);
    for (const Entry *entry = contest.topic->first; entry; entry = entry->next) {
        for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
            Racer other = {entry, side == BE_CPU ? MODE_HOST : contest.gpu_mode};
            Interval lag = estimate_interval(estimate_ratio(score_of(contest, other), best));
            bool itself = other.entry == race.best.entry && other.mode == race.best.mode;
            if (!itself && winner_of(lag, 1) == WINNER_TIE) {
                race.ties++;
                race.runner_up = better(contest, race.runner_up, other);
            }
        }
    }
    return race;
}

/* Each run crowds its points around its own crossings, so another's are read between. */
static void offer_cpu(const Entry *cpu, const Entry *gpu, Estimate *quickest) {
    const Sighting *below = NULL;
    size_t next = 0;
    for (const Sighting *above = cpu->sightings; above < cpu->sightings + cpu->count; above++) {
        if (isnan(above->times[MODE_HOST].log_mean))
            continue;
        for (; next < gpu->count && gpu->sightings[next].position <= above->position; next++) {
            size_t position = gpu->sightings[next].position;
            Estimate time = position == above->position ? above->times[MODE_HOST] : no_time;
            if (below && position < above->position)
                time = estimate_between(below->times[MODE_HOST], above->times[MODE_HOST],
                                        part_between(below->position, position, above->position));
            if (time.log_mean < quickest[next].log_mean)
                quickest[next] = time;
        }
        below = above;
    }
}

bool race_crossing(Contest contest, Crossing *crossing) {
    const Entry *gpu = best_in(contest, contest.gpu_mode).entry;
    *crossing = (Crossing){0};
    if (!gpu)
        return true;
    Estimate *quickest = calloc(gpu->count, sizeof *quickest);
    Point *points = calloc(gpu->count, sizeof *points);
    bool has_room = quickest && points;
    for (size_t i = 0; has_room && i < gpu->count; i++)
        quickest[i] = gpu->sightings[i].times[MODE_HOST];
    for (const Entry *cpu = contest.topic->first; has_room && cpu; cpu = cpu->next)
        if (entry_takes_part(contest.comparison, cpu))
            offer_cpu(cpu, gpu, quickest);
    for (size_t i = 0; has_room && i < gpu->count; i++) {
        points[i].position = gpu->sightings[i].position;
        points[i].speedup[contest.gpu_mode] = estimate_interval(
            estimate_ratio(quickest[i], gpu->sightings[i].times[contest.gpu_mode]));
    }
    if (has_room)
        *crossing = crossing_find(&(Curve){.points = points, .point_count = gpu->count},
                                  contest.gpu_mode, 1, 0);
    free(quickest);
    free(points);
    return has_room;
}
