/* What must hold for any input, tried on seeded random ones: the statistics, the schedules, and the
 * results' way to the disk and back. */
#include "core/analysis/curves/interpolation.h"
#include "core/measure/schedule.h"
#include "core/results/quiet.h"
#include "core/results/results.h"
#include "expect.h"
#include "support/macros.h"
#include "support/random.h"

#include <stdlib.h>
#include <unistd.h>

static uint64_t draws;

static double fraction(void) {
    return random_fraction(2026, draws++);
}

static size_t below(size_t limit) {
    return (size_t)(fraction() * (double)limit);
}

static double normal(void) {
    double radius = sqrt(-2 * log(1 - fraction()));
    return radius * cos(2 * M_PI * fraction());
}

static bool holds(Interval interval, double value) {
    return interval.low <= value && value <= interval.high;
}

/* Times scatter about a true value of 1: widely and both ways; or a little, with up to a quarter of
 * them disturbed. */
static LogMean draw_estimate(double scale, uint64_t first_draw, bool is_wide) {
    Interval rounds[MAX_ROUNDS];
    draws = first_draw;
    size_t count = 2 + below(20);
    double scatter = is_wide ? 0.05 + 0.3 * fraction() : 0.03 + 0.09 * fraction();
    double disturbed = is_wide ? 0 : 0.25 * fraction();
    for (size_t i = 0; i < count; i++) {
        double slowdown = fraction() < disturbed ? 1.3 + 2 * fraction() : 1;
        rounds[i] = (Interval){scale * slowdown * exp(scatter * normal()), 0, 0};
    }
    return log_mean_from_rounds(rounds, count);
}

static void intervals_cover_and_scale(bool is_wide) {
    enum { TRIALS = 4000 };
    size_t means = 0, ratios = 0, medians = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        LogMean a = draw_estimate(1, 1000 * trial, is_wide),
                scaled = draw_estimate(1e-6, 1000 * trial, is_wide),
                b = draw_estimate(1, 1000 * trial + 500, is_wide);
        Interval forth = log_mean_interval(log_mean_ratio(a, b)),
                 back = log_mean_interval(log_mean_ratio(b, a));
        EXPECT_NEAR(log_mean_interval(scaled).high, 1e-6 * log_mean_interval(a).high, 1e-9);
        EXPECT_NEAR(forth.low * back.high, 1, 1e-9);
        EXPECT_NEAR(log_mean_interval(log_mean_plus_once(a, 3)).value,
                    log_mean_interval(a).value + 3, 1e-9);
        double values[24];
        size_t count = 6 + below(19);
        for (size_t i = 0; i < count; i++)
            values[i] = pow(fraction(), 4); /* far from normal */
        means += holds(log_mean_interval(a), 1);
        ratios += holds(forth, 1);
        medians += holds(median_interval(values, count), 1.0 / 16);
    }
    const size_t covered[] = {means, ratios, medians};
    /* The quiet rule takes noise to have one side, and falls short of 95% where it has two. */
    const size_t least[] = {is_wide ? 750 : 935, is_wide ? 750 : 935, 935};
    for (size_t i = 0; i < COUNT_OF(covered); i++)
        EXPECT_FOR(short_string("%zu", covered[i]).text,
                   1000 * covered[i] / TRIALS >= least[i] && 1000 * covered[i] / TRIALS < 990);
}

static BeProblem draw_problem(void) {
    BeProblem problem = {.items = 1 + below(below(2) ? 9 : 5000)};
    for (size_t count = 1 + below(BE_MAX_BUFFERS); problem.buffer_count < count;)
        be_add_buffer(&problem,
                      (unsigned)(1 + below(3)) | (below(3) ? BE_PER_ITEM : 0) |
                          (below(5) ? 0 : ROLE_KEPT),
                      1 + below(40));
    return problem;
}

static bool comes_in_turn(const BeProblem *problem, Direction direction, ByteRange stretch,
                          size_t *moved, size_t launched) {
    bool per_item = problem->buffer_roles[stretch.buffer] & BE_PER_ITEM;
    bool is_next = stretch.first == moved[stretch.buffer];
    moved[stretch.buffer] += stretch.count;
    return is_next &&
           (direction == COPY_UP ||
            (per_item ? moved[stretch.buffer] <= launched * problem->buffer_bytes[stretch.buffer]
                      : launched == problem->items));
}

/* A chunk's stretches do not overlap, and each is aligned in the slot as in its buffer. */
static bool fits_its_slot(const Step *chunk) {
    size_t used = 0;
    for (const ByteRange *s = chunk->ranges; s < chunk->ranges + chunk->range_count; s++) {
        if (s->in_slot < used || s->in_slot % 16 != s->first % 16)
            return false;
        used = s->in_slot + s->count;
    }
    return used == chunk->count && used <= SLOT_BYTES;
}

/* Each byte that must move does so once and in order, after or before the launch that needs it. */
static void check_schedule(const BeProblem *problem, Schedule schedule) {
    size_t moved[2][BE_MAX_BUFFERS] = {{0}}, launched = 0;
    bool sound = true;
    for (const Step *step = schedule.steps; step < schedule.steps + schedule.count; step++) {
        if (step->kind == STEP_COPY || step->kind == STEP_QUEUE_COPY) {
            sound &= comes_in_turn(problem, step->direction,
                                   (ByteRange){step->buffer, step->first, step->count, 0},
                                   moved[step->direction], launched);
        } else if (step->kind == STEP_SLOT_COPY) {
            sound &= fits_its_slot(step);
            for (size_t i = 0; i < step->range_count; i++)
                sound &= comes_in_turn(problem, step->direction, step->ranges[i],
                                       moved[step->direction], launched);
        } else if (step->kind == STEP_LAUNCH) {
            sound &= step->first == launched && step->count > 0;
            launched += step->count;
            for (size_t b = 0; b < problem->buffer_count; b++)
                if ((problem->buffer_roles[b] & (BE_IN | ROLE_KEPT)) == BE_IN)
                    sound &= moved[COPY_UP][b] >=
                             problem->buffer_bytes[b] *
                                 (problem->buffer_roles[b] & BE_PER_ITEM ? launched : 1);
        }
    }
    for (size_t b = 0; b < problem->buffer_count; b++) {
        size_t bytes = problem->buffer_roles[b] & ROLE_KEPT ? 0 : be_buffer_bytes(problem, b);
        sound &= moved[COPY_UP][b] == (problem->buffer_roles[b] & BE_IN ? bytes : 0);
        sound &= moved[COPY_DOWN][b] == (problem->buffer_roles[b] & BE_OUT ? bytes : 0);
    }
    StepKind last = schedule.steps[schedule.count - 1].kind;
    EXPECT(sound && launched == problem->items);
    EXPECT(last == STEP_FINISH || last == STEP_COPY || last == STEP_HOST_COPY);
}

static void schedules_move_every_byte_once(void) {
    for (size_t trial = 0; trial < 3000; trial++) {
        BeProblem problem = draw_problem();
        Chunking chunking = {1 + below(20000), 200 + below(500), 700 + below(9000)};
        Schedule schedule = schedule_build(&problem, (Mode)(MODE_PAGEABLE + below(4)),
                                           slices_for(&problem, chunking), chunking, false);
        check_schedule(&problem, schedule);
        free(schedule.steps);
    }
}

static void short_buffers_share_one_staged_copy(void) {
    BeProblem problem = {.items = 1000};
    for (size_t i = 0; i < 4; i++)
        be_add_buffer(&problem, (i < 3 ? BE_IN : BE_OUT) | BE_PER_ITEM, 100);
    Schedule schedule = schedule_build(&problem, MODE_STAGED, 1, usual_chunking, false);
    size_t copies = 0;
    for (size_t i = 0; i < schedule.count; i++)
        copies += schedule.steps[i].kind == STEP_SLOT_COPY;
    EXPECT(copies == 2);
    free(schedule.steps);
}

static void draw_text(char *text, size_t bytes) {
    static const char *const pieces[] = {"a", "é", "\"", ",", ";", "'",   "=",  "-", "+",
                                         "@", "#", "`",  "<", "1", "x y", "\\", "NA"};
    text[0] = '\0';
    for (size_t count = 1 + below(6); count > 0; count--)
        text_append(text, bytes, "%s", pieces[below(COUNT_OF(pieces))]);
}

static Timing draw_timing(void) {
    Timing timing = timing_blank();
    draw_text(timing.key.workload, sizeof timing.key.workload);
    draw_text(timing.key.options, sizeof timing.key.options);
    draw_text(timing.key.variant, sizeof timing.key.variant);
    timing.key.mode = (Mode)below(MODE_COUNT);
    timing.key.side = timing.key.mode == MODE_HOST ? BE_CPU : BE_GPU;
    timing.key.size = 1 + below((size_t)1 << below(50));
    timing.median_s = timing.low_s = timing.high_s = exp(5 * normal());
    timing.once_s = below(2) ? NAN : fraction();
    timing.bytes_in = (double)below((size_t)1 << 45);
    for (size_t count = below(MAX_SAMPLES + 1); timing.samples.count < count;)
        timing.samples.seconds[timing.samples.count++] = exp(5 * normal());
    return timing;
}

static void expect_same(const Timing *read, const Timing *written) {
    EXPECT_TEXT(read->key.workload, written->key.workload);
    EXPECT_TEXT(read->key.options, written->key.options);
    EXPECT_TEXT(read->key.variant, written->key.variant);
    EXPECT(read->key.size == written->key.size && read->key.mode == written->key.mode &&
           read->bytes_in == written->bytes_in);
    EXPECT(isnan(read->once_s) == isnan(written->once_s) &&
           read->samples.count == written->samples.count);
    EXPECT_NEAR(read->median_s, written->median_s, 1e-4);
    for (size_t i = 0; i < read->samples.count; i++)
        EXPECT_NEAR(read->samples.seconds[i], written->samples.seconds[i], 1e-3);
}

static void results_come_back_as_they_went(void) {
    char folder[] = "results-XXXXXX";
    Results written = {0}, read = {0};
    Error error = {EXIT_DONE, ""};
    bool stored = mkdtemp(folder) && results_create(&written, folder, &error);
    for (size_t i = 0; i < 500 && stored; i++) {
        Timing timing = draw_timing();
        stored = results_add(&written, TABLE_TIMINGS, &timing, &error);
    }
    stored = stored && results_read(&read, folder, &error) && read.counts[TABLE_TIMINGS] == 500;
    EXPECT_FOR(error.message, stored);
    for (size_t i = 0; i < 500 && stored; i++)
        expect_same((Timing *)read.rows[TABLE_TIMINGS] + i,
                    (Timing *)written.rows[TABLE_TIMINGS] + i);
    results_free(&written);
    results_free(&read);
    remove(path_join(folder, "machine.csv").text);
    remove(path_join(folder, "timings.csv").text);
    rmdir(folder);
}

static void counts_are_interpolated_with_the_time(void) {
    Timing timings[2];
    Result results[2];
    Point points[2];
    for (size_t i = 0; i < 2; i++) {
        size_t position = i ? 400 : 100;
        timings[i] = timing_blank();
        timings[i].launches = timings[i].bytes_in = timings[i].kept_in = timings[i].kept_out =
            (double)position;
        LogMean mean = {.log_mean = log((double)position), .variance = 1e-4, .freedom = 5};
        results[i] = (Result){.timing = &timings[i], .warm = mean, .mean = mean};
        points[i] = (Point){.position = position, .best[MODE_HOST] = &results[i]};
    }
    InterpolatedPoint room;
    const Curve curve = {.points = points, .point_count = 2};
    const Result *result =
        interpolate_point(&curve, 200, (CpuChoice){0, NAN}, &room)->best[MODE_HOST];
    const double amounts[] = {result->warm_s, result->timing->bytes_in, result->timing->launches,
                              result->timing->kept_in, result->timing->kept_out};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        EXPECT_NEAR(amounts[i], 200, 1e-9);
}

int main(void) {
    intervals_cover_and_scale(false);
    intervals_cover_and_scale(true);
    schedules_move_every_byte_once();
    short_buffers_share_one_staged_copy();
    results_come_back_as_they_went();
    counts_are_interpolated_with_the_time();
    return conclude();
}
