#include "zones.h"

#include "crossing.h"
#include "reading.h"

#include <stdlib.h>

/* The stretch in which neither side can be said to win. */
typedef struct {
    double from, to;
    Winner before, after;
} Doubt;

static Doubt doubt_of(const Curve *curve, Mode mode) {
    Crossing crossing = curve->crossings[mode];
    switch (crossing.outcome) {
    case OUTCOME_NONE:
    case OUTCOME_NEVER:
        return (Doubt){0, 0, WINNER_CPU, WINNER_CPU};
    case OUTCOME_ALWAYS:
        return (Doubt){0, 0, WINNER_GPU, WINNER_GPU};
    case OUTCOME_CROSSES:
        return (Doubt){crossing.best_guess, crossing.best_guess, WINNER_CPU, WINNER_GPU};
    default:
        return (Doubt){(double)crossing.low, (double)crossing.high,
                       winner_of(curve_at(curve, crossing.low)->speedup[mode], 1),
                       winner_of(curve_at(curve, crossing.high)->speedup[mode], 1)};
    }
}

static Winner winner_at(Doubt doubt, double position) {
    return position < doubt.from ? doubt.before : position > doubt.to ? doubt.after : WINNER_TIE;
}

static ZoneKind kind_at(Doubt copied, Doubt kept, double position) {
    Winner with_copies = winner_at(copied, position), if_kept = winner_at(kept, position);
    if (with_copies == WINNER_GPU)
        return ZONE_COPIES;
    if (with_copies == WINNER_TIE || if_kept == WINNER_TIE)
        return ZONE_UNCLEAR;
    return if_kept == WINNER_GPU ? ZONE_KEPT : ZONE_CPU;
}

static int compare_cuts(const void *left, const void *right) {
    return ORDER(*(const double *)left, *(const double *)right);
}

Zones zones_of(const Curve *curve) {
    Zones zones = {0};
    const Point *last = curve_last(curve, MODE_RESIDENT), *first = curve->points;
    if (!last)
        return zones;
    while (!first->best[MODE_HOST] || !first->best[MODE_RESIDENT])
        first++;
    Doubt copied = doubt_of(curve, MODE_TUNED), kept = doubt_of(curve, MODE_RESIDENT);
    double from = (double)first->position, end = (double)last->position;
    double cuts[] = {copied.from, copied.to, kept.from, kept.to, end};
    qsort(cuts, COUNT_OF(cuts), sizeof *cuts, compare_cuts);
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        if (!(cuts[i] > from && cuts[i] <= end))
            continue;
        ZoneKind kind = kind_at(copied, kept, sqrt(from * cuts[i]));
        if (zones.count == 0 || zones.zones[zones.count - 1].kind != kind)
            zones.zones[zones.count++] = (Zone){kind, from, from};
        from = zones.zones[zones.count - 1].to = cuts[i];
    }
    return zones;
}

double cpu_time_at(const Curve *curve, double position) {
    Reading reading = {.size = position};
    FOR_EACH_POINT (point, curve)
        if (point->best[MODE_HOST])
            reading_offer(&reading, (double)point->position, point->best[MODE_HOST]->time_s.value);
    return reading_value(reading);
}
