#include "smoothing.h"

#include <math.h>

enum { EACH_SIDE = 3, MIN_BATCHES = 4 };
/* The line is fitted to sizes within this factor of the point's. */
static const double window_factor = 1.5;
/* In standard errors. A time that lies further from the line shows a step in the curve. */
static const double max_residual = 2;

typedef struct {
    const Result *result;
    double x, weight;
} WindowPoint;

typedef struct {
    WindowPoint members[2 * EACH_SIDE + 1];
    size_t count;
} Window;

static bool has_enough_batches(const Result *result) {
    /* Rows that do not say when they were taken have no batches. */
    return result && result->drift.batches >= MIN_BATCHES && result->timing->key.calls == 0;
}

/* Returns whether it found any. */
static bool add_side(Window *window, const Curve *curve, const Point *point, ptrdiff_t step) {
    size_t before = window->count;
    for (size_t index = (size_t)(point - curve->points + step);
         index < curve->point_count && window->count - before < EACH_SIDE; index += (size_t)step) {
        const Point *other = &curve->points[index];
        double x = log((double)other->position / (double)point->position);
        if (fabs(x) > log(window_factor))
            break;
        if (has_enough_batches(other->best[MODE_HOST]))
            window->members[window->count++] = (WindowPoint){other->best[MODE_HOST], x, 0};
    }
    return window->count > before;
}

/* The least-squares line at `x`. Leaves in each member its weight in that value. */
static double line_at(Window *window, double x) {
    WindowPoint *first = window->members, *end = first + window->count;
    double total = 0, centre = 0, squares = 0, value = 0;
    for (const WindowPoint *member = first; member < end; member++) {
        total += (double)member->result->drift.batches;
        centre += (double)member->result->drift.batches * member->x;
    }
    centre /= total;
    for (const WindowPoint *member = first; member < end; member++)
        squares += (double)member->result->drift.batches * pow(member->x - centre, 2);
    for (WindowPoint *member = first; member < end; member++) {
        member->weight = (double)member->result->drift.batches *
                         (1 / total + (x - centre) * (member->x - centre) / squares);
        value += member->weight * member->result->mean.log_mean;
    }
    return value;
}

static bool lies_on_line(Window *window) {
    bool fits = true;
    for (size_t i = 0; i < window->count; i++) {
        LogMean own = window->members[i].result->mean;
        fits &= fabs(line_at(window, window->members[i].x) - own.log_mean) <=
                hypot(max_residual * sqrt(own.variance), RESOLUTION);
    }
    return fits;
}

/* Sizes that were timed together share the machine's drift, which no line averages out. So their
 * errors are added up batch by batch, and only the batches count as independent. */
static double variance_of_line(const Window *window) {
    const WindowPoint *first = window->members, *end = first + window->count;
    double together = 0, apart = 0;
    for (size_t batch = 0; batch < BATCHES; batch++) {
        double error = 0;
        for (const WindowPoint *member = first; member < end; member++)
            error += member->weight * sqrt(member->result->mean.variance) *
                     member->result->drift.deviations[batch];
        together += error * error;
    }
    for (const WindowPoint *member = first; member < end; member++)
        apart += pow(member->weight, 2) * member->result->mean.variance;
    return fmax(together, apart);
}

Interval smoothed_speedup(const Curve *curve, const Point *point, Mode mode) {
    const Result *cpu = point->best[MODE_HOST], *gpu = point->best[mode];
    Window window = {{{cpu, 0, 0}}, 1};
    if (!gpu || !has_enough_batches(cpu) || !add_side(&window, curve, point, -1) ||
        !add_side(&window, curve, point, 1) || !lies_on_line(&window))
        return (Interval){NAN, NAN, NAN};
    LogMean smoothed = {line_at(&window, 0), 0, cpu->mean.freedom};
    smoothed.variance = variance_of_line(&window);
    return log_mean_interval(log_mean_ratio(smoothed, gpu->mean));
}
