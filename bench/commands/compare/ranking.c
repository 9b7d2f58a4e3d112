#include "ranking.h"

#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

static const LogMean no_time = {.log_mean = NAN, .freedom = 1};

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

/* The fastest time of each side that any run has at one position. */
typedef struct {
    size_t position;
    LogMean times[BE_GPU + 1];
} BestTimes;

static int compare_best_times(const void *left, const void *right) {
    return ORDER(((const BestTimes *)left)->position, ((const BestTimes *)right)->position);
}

/* One for each position at which some run has timed its GPU. NULL if memory ran out. */
static BestTimes *list_gpu_positions(RankingScope scope, size_t *count) {
    size_t room = 1, found = 0;
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        room += entry->count;
    BestTimes *bests = calloc(room, sizeof *bests);
    if (!bests)
        return NULL;
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        for (size_t i = 0; i < entry->count; i++)
            if (!isnan(entry->points[i].times[scope.gpu_mode].log_mean))
                bests[found++] = (BestTimes){entry->points[i].position, {no_time, no_time}};
    qsort(bests, found, sizeof *bests, compare_best_times);
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (*count == 0 || bests[*count - 1].position != bests[i].position)
            bests[(*count)++] = bests[i];
    return bests;
}

/* Lowers each position's best time to this run's, where that is faster. Runs add points at
 * different sizes, so this one's times are interpolated. */
static void merge_times(const RunSeries *entry, Mode mode, BestTimes *best, const BestTimes *end) {
    BeSide side = mode == MODE_HOST ? BE_CPU : BE_GPU;
    for (; best < end; best++) {
        LogMean time = entry_log_mean(entry, mode, best->position);
        if (isnan(best->times[side].log_mean) || time.log_mean < best->times[side].log_mean)
            best->times[side] = time;
    }
}

bool ranking_crossing(RankingScope scope, Crossing *crossing) {
    size_t count = 0;
    BestTimes *bests = list_gpu_positions(scope, &count);
    Point *points = bests ? calloc(count + 1, sizeof *points) : NULL;
    *crossing = (Crossing){0};
    if (!points) {
        free(bests);
        return false;
    }
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next) {
        if (!entry_is_ranked(scope.comparison, entry))
            continue;
        merge_times(entry, MODE_HOST, bests, bests + count);
        merge_times(entry, scope.gpu_mode, bests, bests + count);
    }
    for (size_t i = 0; i < count; i++) {
        points[i].position = bests[i].position;
        points[i].speedup[scope.gpu_mode] =
            log_mean_interval(log_mean_ratio(bests[i].times[BE_CPU], bests[i].times[BE_GPU]));
    }
    *crossing =
        crossing_find(&(Curve){.points = points, .point_count = count}, scope.gpu_mode, 1, 0);
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        if (crossing->outcome == OUTCOME_NEVER &&
            entry->crossings[scope.gpu_mode].outcome == OUTCOME_UNKNOWN)
            crossing->outcome = OUTCOME_UNKNOWN;
    free(bests);
    free(points);
    return true;
}
