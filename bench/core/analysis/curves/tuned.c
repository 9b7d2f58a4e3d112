#include "tuned.h"

#include "crossing.h"

Mode tuned_choice(double plain_s, double staged_s) {
    return staged_s < plain_s ? MODE_STAGED : MODE_PAGEABLE;
}

static bool has_both(const Point *point) {
    return point->best[MODE_PAGEABLE] && point->best[MODE_STAGED];
}

static Mode faster_of_both(const Point *point) {
    return tuned_choice(point->best[MODE_PAGEABLE]->time_s.value,
                        point->best[MODE_STAGED]->time_s.value);
}

static bool staging_leads(const Point *neighbour) {
    return !neighbour || faster_of_both(neighbour) == MODE_STAGED;
}

/* A point near a crossing may have only one of the two modes. A staged time alone counts if staging
 * is faster at the nearest points with both, or if it is the GPU's first win, since the faster of
 * the two would then win too. A plain time alone counts only where there is nothing to stage. */
static const Result *tuned_at(const Point *point, const Point *below, const Point *above,
                              bool has_won) {
    const Result *plain = point->best[MODE_PAGEABLE], *staged = point->best[MODE_STAGED];
    if (has_both(point))
        return point->best[faster_of_both(point)];
    if (plain)
        return plain->timing->key.keep == KEEP_ALL ? plain : NULL;
    bool is_first_win = !has_won && winner_of(point->speedup[MODE_STAGED], 1) == WINNER_GPU;
    return is_first_win || (staging_leads(below) && staging_leads(above)) ? staged : NULL;
}

void tuned_fill(Point *points, size_t count) {
    const Point *below = NULL, *above = points, *end = points + count;
    bool has_won = false;
    for (Point *point = points; point < end; point++) {
        while (above < end && (above < point || !has_both(above)))
            above++;
        point->best[MODE_TUNED] = tuned_at(point, below, above < end ? above : NULL, has_won);
        point->speedup[MODE_TUNED] = result_ratio(point->best[MODE_HOST], point->best[MODE_TUNED]);
        if (point->best[MODE_TUNED])
            has_won = winner_of(point->speedup[MODE_TUNED], 1) == WINNER_GPU;
        if (has_both(point))
            below = point;
    }
}
