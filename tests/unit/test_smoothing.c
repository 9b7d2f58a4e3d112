/* What a line through neighbouring sizes may and may not do to a speed-up's interval. */
#include "core/analysis/curves/curves.h"
#include "core/analysis/curves/smoothing.h"
#include "expect.h"
#include "support/macros.h"

#include <stdlib.h>

enum { POINTS = 7, MIDDLE = POINTS / 2 };
static const size_t sizes[POINTS] = {700, 800, 900, 1000, 1100, 1250, 1400};

typedef struct {
    bool drifts_together;
    double step; /* a factor on the CPU's time from the middle on */
    double gpu_s;
} Scenario;

typedef struct {
    Interval alone, smoothed;
    Crossing crossing;
} Speedups;

/* The CPU takes 1 µs an item, and is off by up to 18% in a round. */
static Timing row_of(Scenario scenario, size_t point, size_t round, Mode mode) {
    Timing timing = timing_blank();
    size_t turn = (round + (scenario.drifts_together ? 0 : 3 * point)) % BATCHES;
    double cpu_s = 1e-6 * (double)sizes[point] * (point >= MIDDLE ? scenario.step : 1);
    timing.key.size = sizes[point];
    timing.key.mode = mode;
    timing.key.side = mode == MODE_HOST ? BE_CPU : BE_GPU;
    timing.status = STATUS_OK;
    timing.round = round;
    timing.at_s = (double)round;
    timing.median_s = timing.low_s = timing.high_s =
        mode == MODE_HOST ? cpu_s * exp(0.04 * ((double)turn - 4.5)) : scenario.gpu_s;
    return timing;
}

static Speedups analyse(Scenario scenario) {
    static Timing rows[POINTS * BATCHES * 2];
    Curves curves;
    Error error;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] =
            row_of(scenario, i / 2 % POINTS, i / 2 / POINTS, i % 2 ? MODE_RESIDENT : MODE_HOST);
    if (!curves_build(rows, COUNT_OF(rows), &curves, &error))
        abort();
    const Curve *curve = curves.curves;
    const Point *middle = &curve->points[MIDDLE];
    Speedups speedups = {middle->speedup[MODE_RESIDENT],
                         smoothed_speedup(curve, middle, MODE_RESIDENT),
                         curve->crossings[MODE_RESIDENT]};
    EXPECT(isnan(smoothed_speedup(curve, curve->points, MODE_RESIDENT).value));
    curves_free(&curves);
    return speedups;
}

static double width_of(Interval interval) {
    return log(interval.high / interval.low);
}

int main(void) {
    Speedups apart = analyse((Scenario){false, 1, 1e-3}),
             together = analyse((Scenario){true, 1, 1e-3});
    EXPECT_NEAR(apart.smoothed.value, 1, 1e-9);
    EXPECT(width_of(apart.smoothed) < 0.5 * width_of(apart.alone));
    EXPECT(apart.crossing.low == 900 && apart.crossing.high == 1100);

    EXPECT_NEAR(width_of(together.smoothed), width_of(together.alone), 1e-9);
    EXPECT(together.crossing.low == 800 && together.crossing.high == 1250);

    EXPECT(isnan(analyse((Scenario){false, 2, 1e-3}).smoothed.value));
    return conclude();
}
