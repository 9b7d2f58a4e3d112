#include "ranking.h"

#include "core/analysis/curves/interpolation.h"
#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

static const LogMean no_time = {NAN, 0, 1};

static LogMean score_of(RankingScope contest, Candidate racer) {
    if (!racer.entry || !entry_takes_part(contest.comparison, racer.entry))
        return no_time;
    LogMean score = entry_log_mean(contest.comparison, racer.entry, racer.mode);
    if (contest.by_cost)
        score.log_mean += log(contest.comparison->runs[racer.entry->run].price / 3600);
    return score;
}

/* The first, unless the second has a score and that is less. */
static Candidate better(RankingScope contest, Candidate first, Candidate second) {
    double score = score_of(contest, second).log_mean;
    return isnan(score) || score >= score_of(contest, first).log_mean ? first : second;
}

static Candidate best_in(RankingScope contest, Mode mode) {
    Candidate best = {0};
    for (const RunSeries *entry = contest.series->first; entry; entry = entry->next)
        best = better(contest, best, (Candidate){entry, mode});
    return best;
}

Ranking ranking_of(RankingScope contest) {
    Ranking race = {
        .best = better(contest, best_in(contest, MODE_HOST), best_in(contest, contest.gpu_mode))};
    LogMean best = score_of(contest, race.best);
    race.score = exp(best.log_mean);
    for (const RunSeries *entry = contest.series->first; entry; entry = entry->next) {
        Candidate own =
            better(contest, (Candidate){entry, MODE_HOST}, (Candidate){entry, contest.gpu_mode});
        if (!isnan(score_of(contest, own).log_mean))
            race.entrants++;
        for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
            Candidate other = {entry, side == BE_CPU ? MODE_HOST : contest.gpu_mode};
            Interval lag = log_mean_interval(log_mean_ratio(score_of(contest, other), best));
            bool itself = other.entry == race.best.entry && other.mode == race.best.mode;
            if (!itself && winner_of(lag, 1) == WINNER_TIE) {
                race.ties++;
                race.runner_up = better(contest, race.runner_up, other);
            }
        }
    }
    return race;
}

/* The quickest time of each side that any run has at one position. */
typedef struct {
    size_t position;
    LogMean times[BE_GPU + 1];
} Lead;

static int compare_leads(const void *left, const void *right) {
    return ORDER(((const Lead *)left)->position, ((const Lead *)right)->position);
}

/* One for each position at which some run has timed its GPU. NULL if memory ran out. */
static Lead *open_leads(RankingScope contest, size_t *count) {
    size_t room = 1, found = 0;
    for (const RunSeries *entry = contest.series->first; entry; entry = entry->next)
        room += entry->count;
    Lead *leads = calloc(room, sizeof *leads);
    if (!leads)
        return NULL;
    for (const RunSeries *entry = contest.series->first; entry; entry = entry->next)
        for (size_t i = 0; i < entry->count; i++)
            if (!isnan(entry->points[i].times[contest.gpu_mode].log_mean))
                leads[found++] = (Lead){entry->points[i].position, {no_time, no_time}};
    qsort(leads, found, sizeof *leads, compare_leads);
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (*count == 0 || leads[*count - 1].position != leads[i].position)
            leads[(*count)++] = leads[i];
    return leads;
}

/* Each run crowds its points around its own crossings, so another's are read between. */
static void offer_times(const RunSeries *entry, Mode mode, Lead *lead, const Lead *end) {
    BeSide side = mode == MODE_HOST ? BE_CPU : BE_GPU;
    const SeriesPoint *below = NULL;
    for (const SeriesPoint *above = entry->points; above < entry->points + entry->count; above++) {
        if (isnan(above->times[mode].log_mean))
            continue;
        for (; lead < end && lead->position <= above->position; lead++) {
            LogMean time = lead->position == above->position ? above->times[mode] : no_time;
            if (below && lead->position < above->position)
                time = log_mean_interpolate(
                    below->times[mode], above->times[mode],
                    log_fraction(below->position, lead->position, above->position));
            if (isnan(lead->times[side].log_mean) || time.log_mean < lead->times[side].log_mean)
                lead->times[side] = time;
        }
        below = above;
    }
}

bool ranking_crossing(RankingScope contest, Crossing *crossing) {
    size_t count = 0;
    Lead *leads = open_leads(contest, &count);
    Point *points = leads ? calloc(count + 1, sizeof *points) : NULL;
    *crossing = (Crossing){0};
    if (!points) {
        free(leads);
        return false;
    }
    for (const RunSeries *entry = contest.series->first; entry; entry = entry->next) {
        if (!entry_takes_part(contest.comparison, entry))
            continue;
        offer_times(entry, MODE_HOST, leads, leads + count);
        offer_times(entry, contest.gpu_mode, leads, leads + count);
    }
    for (size_t i = 0; i < count; i++) {
        points[i].position = leads[i].position;
        points[i].speedup[contest.gpu_mode] =
            log_mean_interval(log_mean_ratio(leads[i].times[BE_CPU], leads[i].times[BE_GPU]));
    }
    *crossing =
        crossing_find(&(Curve){.points = points, .point_count = count}, contest.gpu_mode, 1, 0);
    free(leads);
    free(points);
    return true;
}
