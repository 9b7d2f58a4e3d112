#include "ranking.h"

#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

LogMean score_of(RankingScope scope, Candidate candidate) {
    if (!candidate.entry || !entry_is_ranked(scope.comparison, candidate.entry))
        return no_time;
    LogMean score = entry_log_mean(candidate.entry, candidate.mode, scope.position);
    if (scope.by_cost)
        score.log_mean += log(scope.comparison->runs[candidate.entry->run].price / 3600);
    return score;
}

/* The first, unless the second has a score and that is less. */
static Candidate better(RankingScope scope, Candidate first, Candidate second) {
    double score = score_of(scope, second).log_mean;
    return isnan(score) || score >= score_of(scope, first).log_mean ? first : second;
}

static Candidate best_in(RankingScope scope, Mode mode) {
    Candidate best = {0};
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        best = better(scope, best, (Candidate){entry, mode});
    return best;
}

static Candidate best_of_run(RankingScope scope, const RunSeries *entry) {
    return better(scope, (Candidate){entry, MODE_HOST}, (Candidate){entry, scope.gpu_mode});
}

static bool has_score(RankingScope scope, const RunSeries *entry) {
    return !isnan(score_of(scope, best_of_run(scope, entry)).log_mean);
}

static bool is_tie(RankingScope scope, Candidate a, Candidate b) {
    LogMean ratio = log_mean_ratio(score_of(scope, a), score_of(scope, b));
    return winner_of(log_mean_interval(ratio), 1) == WINNER_TIE;
}

Ranking ranking_of(RankingScope scope) {
    Ranking ranking = {
        .best = better(scope, best_in(scope, MODE_HOST), best_in(scope, scope.gpu_mode))};
    ranking.score = exp(score_of(scope, ranking.best).log_mean);
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next) {
        if (has_score(scope, entry))
            ranking.ranked_runs++;
        for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
            Candidate other = {entry, side == BE_CPU ? MODE_HOST : scope.gpu_mode};
            bool itself = other.entry == ranking.best.entry && other.mode == ranking.best.mode;
            if (!itself && is_tie(scope, other, ranking.best)) {
                ranking.ties++;
                ranking.runner_up = better(scope, ranking.runner_up, other);
            }
        }
    }
    return ranking;
}

size_t largest_race(RankingScope scope, size_t runs) {
    scope.by_cost = false;
    for (size_t i = scope.series->race_count; i-- > 0;) {
        scope.position = scope.series->races[i];
        if (ranking_of(scope).ranked_runs >= runs)
            return scope.position;
    }
    return 0;
}

size_t largest_shared_race(RankingScope scope, const RunSeries *a, const RunSeries *b) {
    scope.by_cost = false;
    for (size_t i = scope.series->race_count; i-- > 0;) {
        scope.position = scope.series->races[i];
        if (has_score(scope, a) && has_score(scope, b))
            return scope.position;
    }
    return 0;
}

static Standing standing_against(RankingScope scope, Candidate own, Candidate rival) {
    if (isnan(score_of(scope, own).log_mean))
        return STANDING_ABSENT;
    if (!(score_of(scope, rival).log_mean < score_of(scope, own).log_mean))
        return STANDING_FIRST;
    return is_tie(scope, own, rival) ? STANDING_TIED : STANDING_BEATEN;
}

Standing standing_of(RankingScope scope, Candidate candidate, bool needs_rival) {
    const RunSeries *own = candidate.entry;
    Standing worst = STANDING_FIRST;
    size_t largest = needs_rival ? 0 : largest_shared_race(scope, own, own);
    for (const RunSeries *rival = scope.series->first; rival; rival = rival->next) {
        scope.position = rival == own ? 0 : largest_shared_race(scope, own, rival);
        if (scope.position == 0)
            continue;
        Standing here = standing_against(scope, best_of_run(scope, own), best_of_run(scope, rival));
        if (here <= STANDING_BEATEN)
            return here;
        worst = here < worst ? here : worst;
        largest = scope.position > largest ? scope.position : largest;
    }
    scope.position = largest;
    Standing in_own_node = standing_against(scope, candidate, best_of_run(scope, own));
    return in_own_node < worst ? in_own_node : worst;
}

static int compare_points(const void *left, const void *right) {
    return ORDER(((const Point *)left)->position, ((const Point *)right)->position);
}

/* One for each position at which some run has timed its GPU. NULL if memory ran out. */
static Point *list_gpu_positions(RankingScope scope, size_t *count) {
    size_t room = 1, found = 0;
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        room += entry->count;
    Point *points = calloc(room, sizeof *points);
    if (!points)
        return NULL;
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        for (size_t i = 0; i < entry->count; i++)
            if (!isnan(entry->points[i].times[scope.gpu_mode].log_mean))
                points[found++].position = entry->points[i].position;
    qsort(points, found, sizeof *points, compare_points);
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (*count == 0 || points[*count - 1].position != points[i].position)
            points[(*count)++] = points[i];
    return points;
}

bool ranking_crossing(RankingScope scope, Crossing *crossing) {
    size_t count = 0;
    Point *points = list_gpu_positions(scope, &count);
    *crossing = (Crossing){0};
    if (!points)
        return false;
    for (Point *point = points; point < points + count; point++) {
        scope.position = point->position;
        LogMean cpu = score_of(scope, best_in(scope, MODE_HOST)),
                gpu = score_of(scope, best_in(scope, scope.gpu_mode));
        point->speedup[scope.gpu_mode] = log_mean_interval(log_mean_ratio(cpu, gpu));
    }
    *crossing =
        crossing_find(&(Curve){.points = points, .point_count = count}, scope.gpu_mode, 1, 0);
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        if (crossing->outcome == OUTCOME_NEVER &&
            entry->crossings[scope.gpu_mode].outcome == OUTCOME_UNKNOWN)
            crossing->outcome = OUTCOME_UNKNOWN;
    free(points);
    return true;
}
