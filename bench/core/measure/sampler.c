#include "sampler.h"

#include "core/sandbox/current_callback.h"
#include "support/clock.h"

#include <math.h>

enum { MIN_SAMPLES_FOR_INTERVAL = 7, SAMPLES_IN_MIN_TIME = 8, SETTLING_CALLS = 5 };
enum { MIN_SAMPLES_AFTER_STALL = 3 };
static const double settling_s = 0.015;
static const double min_queued_sample_s = 0.0007;
static const double precise_enough = 0.04; /* the interval's width / the median */

Interval samples_median(Samples samples) {
    return median_interval(samples.seconds, samples.count);
}

bool sampler_has_enough(const Samples *samples, double elapsed_s, Sampling sampling) {
    if (samples->count == MAX_SAMPLES)
        return true;
    bool very_long = samples->count >= 2 && elapsed_s >= 5 * sampling.max_s;
    if ((samples->count < sampling.min_samples && !very_long) || samples->count == 0)
        return false;
    if (elapsed_s >= sampling.max_s)
        return true;
    if (samples->count < MIN_SAMPLES_FOR_INTERVAL || elapsed_s < sampling.min_s)
        return false;
    Interval median = samples_median(*samples);
    return median.high - median.low <= precise_enough * median.value;
}

const char *sampler_time(TimedCall timed, size_t repeats, double *each_s) {
    const char *failure = timed.prepare ? timed.prepare(timed.context) : NULL;
    current_callback_step(0);
    double start_s = clock_now_s();
    for (size_t i = 0; i < repeats && !failure; i++)
        failure = timed.call(timed.context);
    if (timed.wait && !failure)
        failure = timed.wait(timed.context);
    *each_s = fmax(clock_now_s() - start_s, 1e-9) / (double)repeats;
    return failure;
}

/* Warms up, and doubles the repeats until they fill a sample. Fresh buffers need a few calls to
 * settle in the caches. A call longer than `settling_s` and the sampling's limit is too expensive
 * to discard, and becomes the first sample. */
static const char *warm_up(TimedCall timed, Sampling sampling, size_t *repeats, double *fastest_s,
                           Samples *samples) {
    double start_s = clock_now_s(), elapsed_s = 0, each_s = 0;
    double sample_s =
        fmax(sampling.min_s / SAMPLES_IN_MIN_TIME, timed.wait ? min_queued_sample_s : 0);
    size_t calls = 0;
    for (bool filled = false;
         !filled || elapsed_s < sampling.warm_s ||
         (calls < SETTLING_CALLS && elapsed_s < settling_s && !timed.prepare);) {
        const char *failure = sampler_time(timed, *repeats, &each_s);
        if (failure)
            return failure;
        calls += *repeats;
        *fastest_s = fmin(*fastest_s, each_s);
        elapsed_s = clock_now_s() - start_s;
        filled = timed.prepare || each_s * (double)*repeats * 1.4 >= sample_s;
        *repeats *= filled ? 1 : 2;
    }
    if (each_s >= fmax(settling_s, sampling.max_s))
        samples->seconds[samples->count++] = each_s;
    return NULL;
}

/* One stall can use up a round's time, and would then be its median. */
static bool may_be_a_stall(const Samples *samples, double fastest_s) {
    return samples->count < MIN_SAMPLES_AFTER_STALL &&
           samples_median(*samples).value > 2 * fastest_s;
}

const char *sampler_run(TimedCall timed, Sampling sampling, Samples *samples) {
    size_t repeats = 1;
    double fastest_s = timed.known_s > 0 ? timed.known_s : INFINITY;
    samples->count = 0;
    const char *failure =
        timed.skips_warm_up ? NULL : warm_up(timed, sampling, &repeats, &fastest_s, samples);
    double start_s = clock_now_s() - (samples->count ? samples->seconds[0] : 0);
    while (!failure && (!sampler_has_enough(samples, clock_now_s() - start_s, sampling) ||
                        may_be_a_stall(samples, fastest_s)))
        failure = sampler_time(timed, repeats, &samples->seconds[samples->count++]);
    return failure;
}
