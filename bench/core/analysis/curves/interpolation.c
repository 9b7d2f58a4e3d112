#include "interpolation.h"

#include "interpolator.h"

#include <math.h>

const Result *cpu_with_threads(const Point *point, size_t threads) {
    const Result *best = NULL, *overall = point->best[MODE_HOST];
    if (!overall || threads == 0 || overall->timing->key.threads == threads)
        return overall;
    for (const Result *result = point->results; result < point->results + point->result_count;
         result++) {
        const Timing *timing = result->timing;
        bool is_fair = timing->rung != RUNG_FIRST || overall->timing->rung == RUNG_FIRST;
        if (timing->key.mode == MODE_HOST && timing->key.threads == threads && is_fair &&
            result_is_better(result, best))
            best = result;
    }
    return best;
}

const Result *cpu_chosen(const Point *point, CpuChoice cpu) {
    const Result *best = cpu_with_threads(point, cpu.threads);
    if (!best || !(cpu.calls > 0))
        return best;
    for (const Result *other = point->results; other < point->results + point->result_count;
         other++) {
        const Timing *timing = other->timing;
        bool competes = timing->key.mode == MODE_HOST && !isnan(timing->plan_s) &&
                        (cpu.threads == 0 || timing->key.threads == cpu.threads);
        if (competes && result_over_calls(other, cpu.calls).log_mean <
                            result_over_calls(best, cpu.calls).log_mean)
            best = other;
    }
    return best;
}

/* Of the scatter alone. */
static double half_width_of(double variance, double freedom) {
    return log(log_mean_interval((LogMean){.variance = variance, .freedom = freedom}).high);
}

static double lerp(double below, double above, double part) {
    return below + part * (above - below);
}

/* The half-width of the interval is interpolated too, and turned back into a variance. */
LogMean log_mean_interpolate(LogMean below, LogMean above, double part) {
    double freedom = 1 / lerp(1 / below.freedom, 1 / above.freedom, part);
    double half_width = lerp(half_width_of(below.variance, below.freedom),
                             half_width_of(above.variance, above.freedom), part);
    return (LogMean){lerp(below.log_mean, above.log_mean, part),
                     pow(half_width / half_width_of(1, freedom), 2), freedom,
                     lerp(below.below, above.below, part), lerp(below.above, above.above, part)};
}

static double interpolate_amount(double below, double above, double part) {
    return below > 0 && above > 0 ? log_interpolate(below, above, part) : fmin(below, above);
}

/* The variant and thread count are those of the nearer point. */
static void interpolate_result(const Result *below, const Result *above, double part,
                               Result *result, Timing *timing) {
    const Timing *a = below->timing, *b = above->timing;
    *result = *(part < 0.5 ? below : above);
    *timing = *result->timing;
    timing->upload_s = interpolate_amount(a->upload_s, b->upload_s, part);
    timing->compute_s = interpolate_amount(a->compute_s, b->compute_s, part);
    timing->download_s = interpolate_amount(a->download_s, b->download_s, part);
    timing->once_s = interpolate_amount(a->once_s, b->once_s, part);
    timing->plan_s = interpolate_amount(a->plan_s, b->plan_s, part);
    timing->work = interpolate_amount(a->work, b->work, part);
    timing->bytes_in = interpolate_amount(a->bytes_in, b->bytes_in, part);
    timing->bytes_out = interpolate_amount(a->bytes_out, b->bytes_out, part);
    timing->bytes_up = interpolate_amount(a->bytes_up, b->bytes_up, part);
    timing->bytes_down = interpolate_amount(a->bytes_down, b->bytes_down, part);
    timing->kept_in = interpolate_amount(a->kept_in, b->kept_in, part);
    timing->kept_out = interpolate_amount(a->kept_out, b->kept_out, part);
    timing->launches = interpolate_amount(a->launches, b->launches, part);
    timing->traffic_bytes = interpolate_amount(a->traffic_bytes, b->traffic_bytes, part);
    timing->key.size =
        (size_t)llround(interpolate_amount((double)a->key.size, (double)b->key.size, part));
    result->timing = timing;
    result->warm = log_mean_interpolate(below->warm, above->warm, part);
    result->warm_s = exp(result->warm.log_mean);
    result->mean = log_mean_interpolate(below->mean, above->mean, part);
    result->time_s = log_mean_interval(result->mean);
}

static const Result *result_in(const Point *point, Mode mode, CpuChoice cpu) {
    return mode == MODE_HOST ? cpu_chosen(point, cpu) : point->best[mode];
}

static const Result *interpolate_mode(const Curve *curve, Mode mode, CpuChoice cpu,
                                      InterpolatedPoint *interpolated) {
    size_t position = interpolated->point.position;
    const Point *below = NULL, *above = NULL;
    FOR_EACH_POINT (point, curve) {
        if (result_in(point, mode, cpu) && point->position <= position)
            below = point;
        if (result_in(point, mode, cpu) && point->position >= position && !above)
            above = point;
    }
    if (!below || !above)
        return NULL;
    if (below == above)
        return result_in(below, mode, cpu);
    interpolate_result(
        result_in(below, mode, cpu), result_in(above, mode, cpu),
        log_fraction((double)below->position, (double)position, (double)above->position),
        &interpolated->results[mode], &interpolated->timings[mode]);
    interpolated->below[mode] = below->position;
    interpolated->above[mode] = above->position;
    return &interpolated->results[mode];
}

const Point *interpolate_point(const Curve *curve, size_t position, CpuChoice cpu,
                               InterpolatedPoint *interpolated) {
    const Point *measured = curve_at(curve, position);
    Point *point = &interpolated->point;
    *interpolated =
        (InterpolatedPoint){.point = measured ? *measured : (Point){.position = position}};
    if (!curve)
        return NULL;
    FOR_EACH_SLOT (mode, ANY_MODE)
        point->best[mode] = interpolate_mode(curve, mode, cpu, interpolated);
    FOR_EACH_SLOT (mode, ANY_MODE)
        point->speedup[mode] = result_ratio(point->best[MODE_HOST], point->best[mode]);
    return point->best[MODE_HOST] ? point : NULL;
}

double cpu_time_at(const Curve *curve, double position) {
    Interpolator interpolator = {.size = position};
    FOR_EACH_POINT (point, curve)
        if (point->best[MODE_HOST])
            interpolator_add(&interpolator, (double)point->position,
                             point->best[MODE_HOST]->time_s.value);
    return interpolator_value(interpolator);
}
