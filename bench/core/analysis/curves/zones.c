#include "zones.h"

#include "crossing.h"

#include <math.h>

/* Who wins in one mode, from `from` on: each until its end. */
typedef struct {
    double from, ends[MAX_CHANGES];
    Winner winners[MAX_CHANGES];
    size_t count;
} WinnerRanges;

static Winner winner_at(const Curve *curve, const Point *point, Mode mode) {
    Crossing crossing = curve->crossings[mode];
    if (crossing.outcome == OUTCOME_CROSSES)
        return (double)point->position < crossing.best_guess ? WINNER_CPU : WINNER_GPU;
    if (crossing.outcome == OUTCOME_ALWAYS || crossing.outcome == OUTCOME_NEVER)
        return crossing.outcome == OUTCOME_ALWAYS ? WINNER_GPU : WINNER_CPU;
    return crossing.outcome == OUTCOME_UNKNOWN ? WINNER_TIE : winner_of(point->speedup[mode], 1);
}

/* After MAX_CHANGES changes of the winner, the rest counts as one tie. */
static WinnerRanges winner_ranges_of(const Curve *curve, Mode mode) {
    WinnerRanges found = {0};
    Crossing crossing = curve->crossings[mode];
    FOR_EACH_POINT (point, curve) {
        double position = (double)point->position;
        if (isnan(point->speedup[mode].value))
            continue;
        Winner winner = winner_at(curve, point, mode);
        if (found.count == 0) {
            found.from = position;
            found.winners[found.count++] = winner;
        } else if (found.count == MAX_CHANGES) {
            found.winners[found.count - 1] = WINNER_TIE;
        } else if (winner != found.winners[found.count - 1]) {
            double *end = &found.ends[found.count - 1];
            *end =
                crossing.outcome == OUTCOME_CROSSES ? crossing.best_guess : sqrt(*end * position);
            found.winners[found.count++] = winner;
        }
        found.ends[found.count - 1] = position;
    }
    return found;
}

static ZoneKind kind_of(Winner with_copies, Winner if_kept) {
    if (with_copies == WINNER_GPU)
        return ZONE_COPIES;
    if (with_copies == WINNER_TIE || if_kept == WINNER_TIE)
        return ZONE_UNCLEAR;
    return if_kept == WINNER_GPU ? ZONE_KEPT : ZONE_CPU;
}

Zones zones_of(const Curve *curve) {
    Zones zones = {0};
    WinnerRanges copied = winner_ranges_of(curve, MODE_TUNED),
                 kept = winner_ranges_of(curve, MODE_RESIDENT);
    double from = fmax(copied.from, kept.from);
    for (size_t c = 0, k = 0; c < copied.count && k < kept.count;) {
        double to = fmin(copied.ends[c], kept.ends[k]);
        ZoneKind kind = kind_of(copied.winners[c], kept.winners[k]);
        if (copied.ends[c] < kept.ends[k])
            c++;
        else
            k++;
        if (!(to > from))
            continue;
        if (zones.count == 0 || zones.zones[zones.count - 1].kind != kind)
            zones.zones[zones.count++] = (Zone){kind, from, from};
        from = zones.zones[zones.count - 1].to = to;
    }
    return zones;
}
