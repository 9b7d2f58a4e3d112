#include "tuned.h"

#include "crossing.h"

static bool has_both(const Point *point) {
    return point->best[MODE_PAGEABLE] && point->best[MODE_STAGED];
}

/* The points around a crossing have only the mode that crosses there. That one stands for tuned
 * copies if it is the quicker at the nearest points with both. Staging gains with size, so with no
 * such point above, plain copies cannot. */
static bool is_quicker_around(Mode mode, const Point *below, const Point *above) {
    if (below && !above && mode == MODE_PAGEABLE)
        return false;
    return (!below || tuned_mode(below) == mode) && (!above || tuned_mode(above) == mode);
}

void tuned_fill(Point *points, size_t count) {
    const Point *below = NULL, *above = points, *end = points + count;
    bool has_won = false;
    for (Point *point = points; point < end; point++) {
        while (above < end && (above < point || !has_both(above)))
            above++;
        Mode mode = tuned_mode(point);
        bool wins = winner_of(point->speedup[mode], 1) == WINNER_GPU;
        /* A win is one for tuned copies, whatever the other mode would have done. */
        bool stands = has_both(point) || (wins && !has_won) ||
                      is_quicker_around(mode, below, above < end ? above : NULL);
        point->best[MODE_TUNED] = stands ? point->best[mode] : NULL;
        point->speedup[MODE_TUNED] = result_ratio(point->best[MODE_HOST], point->best[MODE_TUNED]);
        if (point->best[MODE_TUNED])
            has_won = wins;
        if (has_both(point))
            below = point;
    }
}
