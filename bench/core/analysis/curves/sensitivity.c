#include "sensitivity.h"

#include <math.h>

/* Walks inwards from one end while that end's side wins by more than SENSITIVITY_FACTOR. Returns
 * true if it does at every point. Otherwise `place` is the interpolated position where it stops. */
static bool holds_throughout(const Curve *curve, Mode mode, bool from_top, double *place) {
    double last_margin = NAN, last_position = NAN;
    *place = NAN;
    for (size_t i = 0; i < curve->point_count; i++) {
        const Point *point = &curve->points[from_top ? curve->point_count - 1 - i : i];
        double lead = from_top ? point->speedup[mode].low : 1 / point->speedup[mode].high;
        double margin = log(lead / SENSITIVITY_FACTOR), position = log((double)point->position);
        if (isnan(margin))
            continue;
        if (margin <= 0) {
            double share = last_margin / (last_margin - margin);
            *place =
                (from_top ? ceil : floor)(exp(last_position + share * (position - last_position)));
            return false;
        }
        last_margin = margin;
        last_position = position;
    }
    return true;
}

Sensitivity sensitivity_of(const Curve *curve, Mode mode) {
    Sensitivity sensitivity = {NAN, NAN, OUTCOME_NONE};
    Crossing crossing = curve->crossings[mode];
    if (crossing.outcome == OUTCOME_NONE)
        return sensitivity;
    bool never = holds_throughout(curve, mode, false, &sensitivity.low);
    bool always = holds_throughout(curve, mode, true, &sensitivity.high);
    sensitivity.outcome = never ? OUTCOME_NEVER : always ? OUTCOME_ALWAYS : OUTCOME_CROSSES;
    /* Interpolation between distant points could give a range narrower than the measured
     * bracket. */
    if (crossing.outcome == OUTCOME_CROSSES && sensitivity.low > (double)crossing.low)
        sensitivity.low = (double)crossing.low;
    if (crossing.outcome == OUTCOME_CROSSES && sensitivity.high < (double)crossing.high)
        sensitivity.high = (double)crossing.high;
    return sensitivity;
}
