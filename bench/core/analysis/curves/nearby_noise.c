#include "nearby_noise.h"

enum { ENOUGH_REPEATS = 30, MAX_DISTANCE = 64 };

/* One thread scatters far less than a team, which waits for its slowest, so the two are not
 * pooled. */
static void add_if_alike(Noise *noise, const Result *result, const Result *other) {
    if (other && (other->timing->key.threads == 1) == (result->timing->key.threads == 1))
        noise_add(noise, other->quiet.noise);
}

Noise nearby_noise(const Curve *curve, const Point *point, Mode mode) {
    size_t before = (size_t)(point - curve->points), after = curve->point_count - before - 1;
    Noise noise = {0};
    for (size_t distance = 1;
         distance <= MAX_DISTANCE && (distance <= before || distance <= after) &&
         noise.repeats < ENOUGH_REPEATS;
         distance++) {
        if (distance <= before)
            add_if_alike(&noise, point->best[mode], (point - distance)->best[mode]);
        if (distance <= after)
            add_if_alike(&noise, point->best[mode], (point + distance)->best[mode]);
    }
    return noise;
}
