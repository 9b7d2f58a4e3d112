/* The small pure parts: quantities, wording, statistics, the stopping rule and crossings. */
#include "core/measure/sampler.h"
#include "expect.h"
#include "report/wording.h"
#include "support/macros.h"
#include "support/quantity.h"

#include <unistd.h>

static double count_in(const char *text) {
    size_t count = 0;
    return parse_count(text, &count) ? NAN : (double)count;
}

static double seconds_in(const char *text) {
    double seconds = 0;
    return parse_seconds(text, &seconds) ? NAN : seconds;
}

static void quantities(void) {
    static const char *const bad[] = {"",     "-1", "1.5",  "1,5", "0x10", "nan", "inf",
                                      "1e99", "2^", "2^64", "12q", "1 2",  "M"};
    EXPECT(count_in("4096") == 4096 && count_in("1e6") == 1e6 && count_in("2^24") == 0x1p24);
    EXPECT(count_in("16M") == 16e6 && count_in("16Mi") == 0x1p24 && count_in("1.1k") == 1100);
    EXPECT(count_in("1,000,000") == 1e6 && count_in("1_000") == 1000 && count_in("16 M") == 16e6);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        EXPECT_FOR(bad[i], isnan(count_in(bad[i])));
    EXPECT(seconds_in("90") == 90 && seconds_in("2min") == 120 && seconds_in("40ms") == 0.04);
    EXPECT(seconds_in("1:30:05") == 5405 && seconds_in("2:30") == 150);
    EXPECT(isnan(seconds_in("1:75")) && isnan(seconds_in("1:")) && isnan(seconds_in("1:00:00:00")));
    double value = 0;
    EXPECT(!parse_bytes("32MiB", &value) && value == 0x1p25 && !parse_bytes("1.5 GB", &value) &&
           value == 1.5e9);
    EXPECT(!parse_share("1.1%", &value) && fabs(value - 0.011) < 1e-15 &&
           parse_share("30", &value));
    EXPECT(!parse_amount("2.5G", &value) && value == 2.5e9 && parse_amount("-1", &value) &&
           parse_bytes("3 apples", &value));
    EXPECT(isnan(seconds_in("0")) && isnan(seconds_in("-3s")) && isnan(seconds_in("1e999")));
}

static ShortString extents_in(const char *text) {
    size_t extents[4], count = 0;
    const char *wrong = parse_extents(text, extents, COUNT_OF(extents), &count);
    ShortString read = short_string("%s", wrong ? wrong : "");
    for (size_t i = 0; i < count && !wrong; i++)
        APPEND(read.text, "%s%zu", i ? " " : "", extents[i]);
    return read;
}

static void thousands(void) {
    EXPECT_TEXT(extents_in("1,024x512").text, "1024 512");
    EXPECT_TEXT(extents_in("2,500 x 1,000,000 X 3").text, "2500 1000000 3");
    EXPECT_TEXT(extents_in("4,096").text, "4096");
    EXPECT_TEXT(extents_in("784,256,128,10").text, "784 256 128 10");
    EXPECT_TEXT(extents_in("512, 512").text, "512 512");
    static const char *const unclear[] = {"784,1,024,10", "1,5x3", "4,09", "1024,512x3"};
    for (size_t i = 0; i < COUNT_OF(unclear); i++)
        EXPECT_FOR(unclear[i], strstr(extents_in(unclear[i]).text, "comma"));
    EXPECT(strstr(extents_in("2.000x512").text, "a point does not part thousands"));
    EXPECT(isnan(count_in("10.000")) && count_in("1.250k") == 1250 && count_in("10.0") == 10);
    double bytes = 0;
    EXPECT(parse_bytes("288.000", &bytes) && !parse_bytes("1.500MB", &bytes) && bytes == 1.5e6);
}

static void wording(void) {
    EXPECT_TEXT(format_seconds(53e-6).text, "53.0 µs");
    EXPECT_TEXT(format_seconds(0.9996e-3).text, "1.00 ms");
    EXPECT_TEXT(format_count(4096).text, "4,096");
    EXPECT_TEXT(format_count(0x1p24).text, "16.8M");
    EXPECT_TEXT(format_ratio(7512).text, "7,510×");
    EXPECT_TEXT(format_ratio(0.0584).text, "0.058×");
    EXPECT_TEXT(format_rate(45e9, "B").text, "45.0 GB/s");
    EXPECT_TEXT(format_bytes(0x1p26).text, "64 MiB");
    EXPECT_TEXT(format_bytes(999.7 * 0x1p20).text, "0.976 GiB");
    EXPECT_TEXT(without_trailing_zeros(format_seconds(0.01)).text, "10 ms");
    EXPECT_TEXT(without_trailing_zeros(format_ratio(0.5)).text, "0.5×");
}

static void statistics(void) {
    double values[20];
    for (size_t i = 0; i < 20; i++)
        values[i] = (double)(i * 7 % 20 + 1);
    Interval median = median_interval(values, 20);
    EXPECT(median.value == 10.5 && median.low == 6 &&
           median.high == 15); /* the sign test's ranks */

    /* The ranks of 5,000 values are 2,431 and 2,570. */
    static double many[5000];
    for (size_t i = 0; i < COUNT_OF(many); i++)
        many[i] = (double)i + 1;
    median = median_interval(many, COUNT_OF(many));
    EXPECT(median.low == 2431 && median.high == 2570);

    /* Student's t passes 4.144 with ten degrees of freedom once in 1,000 times. */
    double chance = log_mean_chance_above((LogMean){4.144, 1, 10, 0, 0}, 1);
    EXPECT(chance >= 0.001 && chance < 0.0011);
    EXPECT(log_mean_chance_above((LogMean){0.1, 0, INFINITY, 0, 0}, 1.05) == 0);
}

static Interval quiet_time(const double *seconds, size_t count) {
    Interval rounds[MAX_ROUNDS];
    for (size_t i = 0; i < count; i++)
        rounds[i] = (Interval){seconds[i], seconds[i], seconds[i]};
    return log_mean_interval(log_mean_from_rounds(rounds, count));
}

static void quiet_rounds(void) {
    /* The logarithms scatter by 0.05, and t(2) = 4.303. A twentieth of their variance is lasting,
     * and neighbouring periods share a ninth. */
    Interval three = quiet_time((double[]){exp(-0.05), 1, exp(0.05)}, 3);
    EXPECT_NEAR(three.value, 1, 1e-9);
    EXPECT_NEAR(log(three.high), hypot(4.303 * 0.05 * sqrt(1.0 / 3 + 0.05 + 1.0 / 9), RESOLUTION),
                1e-6);

    /* Disturbed rounds neither slow the time nor widen its interval. */
    Interval busy = quiet_time((double[]){25, 25, 25, 50, 57, 42, 25, 25, 25, 25}, 10);
    EXPECT_NEAR(busy.value, 25, 1e-9);
    EXPECT_NEAR(busy.high / busy.low, exp(2 * RESOLUTION), 1e-9);

    /* A fast round that no other confirms leaves the time open towards the next. */
    Interval two = quiet_time((double[]){50, 25}, 2);
    EXPECT_NEAR(two.value, 25, 1e-9);
    EXPECT(two.high > 35);

    /* One sample alone is no precise time. */
    Interval lone = quiet_time((double[]){25}, 1);
    EXPECT(lone.low < 25 / QUIET_FACTOR && lone.high > 25 * QUIET_FACTOR);

    /* Among many, it is outvoted, but stays within the interval. */
    Interval lucky = quiet_time((double[]){30, 30, 30, 30, 22, 30, 30, 30}, 8);
    EXPECT(lucky.value > 28 && lucky.low < 22);

    /* Rounds that agree may all be disturbed, if they are few and the nearby cases' often are. */
    const Interval same_rounds[] = {{50, 50, 50}, {50, 50, 50}, {50, 50, 50}, {50, 50, 50}};
    const Noise nearby = {.repeats = 40, .disturbed = 10, .delay = 10 * log(2)};
    QuietRounds together = quiet_rounds_of(same_rounds, (size_t[]){0, 0, 1, 1}, 4),
                apart = quiet_rounds_of(same_rounds, (size_t[]){0, 1, 2, 3}, 4);
    EXPECT(log_mean_interval(quiet_log_mean(&together, nearby)).low < 25);
    EXPECT(log_mean_interval(quiet_log_mean(&apart, nearby)).low > 49);
}

static void stopping_rule(void) {
    const Sampling sampling = {0, 1, 10, 3};
    Samples steady = {8, {1, 1, 1, 1, 1, 1, 1, 1}}, noisy = {8, {1, 2, 1, 2, 1, 2, 1, 2}},
            two = {2, {1, 1}};
    EXPECT(sampler_has_enough(&steady, 2, sampling) && !sampler_has_enough(&steady, 0.5, sampling));
    EXPECT(!sampler_has_enough(&noisy, 2, sampling) && sampler_has_enough(&noisy, 11, sampling));
    EXPECT(!sampler_has_enough(&two, 11, sampling) && sampler_has_enough(&two, 51, sampling));
}

static const char *stall_once(void *context) {
    size_t *calls = context;
    if ((*calls)++ == 0)
        usleep(20000);
    return NULL;
}

static void stalls(void) {
    size_t calls = 0;
    TimedCall subject = {.call = stall_once, .context = &calls};
    Sampling sampling = {.max_s = 0.001, .min_samples = 1};
    Samples samples;
    EXPECT(!sampler_run(subject, sampling, &samples) && samples.count == 1);
    calls = 0;
    subject.known_s = 0.001;
    EXPECT(!sampler_run(subject, sampling, &samples) && samples.count == 3);
}

/* One letter for each of the sizes 1, 2, 3 and so on: the CPU wins, the GPU does, or a tie. */
static const char *crossing_in(const char *winners) {
    static ShortString result;
    Point points[16] = {{0}};
    Curve curve = {.points = points, .point_count = strlen(winners)};
    for (size_t i = 0; winners[i]; i++) {
        double speedup = winners[i] == 'c' ? 0.5 : winners[i] == 'g' ? 2 : 1.01;
        points[i].position = i + 1;
        points[i].speedup[MODE_PINNED] = (Interval){speedup, speedup / 1.1, speedup * 1.1};
    }
    Crossing crossing = crossing_find(&curve, MODE_PINNED, 1, 0);
    result =
        short_string("%s %zu %zu", outcome_names[crossing.outcome], crossing.low, crossing.high);
    if (crossing.outcome == OUTCOME_CROSSES)
        EXPECT(crossing.best_guess > (double)crossing.low &&
               crossing.best_guess < (double)crossing.high);
    return result.text;
}

static void crossings(void) {
    EXPECT_TEXT(crossing_in("ccgg"), "crosses 2 3");
    EXPECT_TEXT(crossing_in("c.c..g.g"), "crosses 3 6");
    EXPECT_TEXT(crossing_in("ggg"), "always 1 3");
    EXPECT_TEXT(crossing_in("c.c"), "never 1 3");
    EXPECT_TEXT(crossing_in("ccggcc"), "several 2 5");
    EXPECT_TEXT(crossing_in("ggc"), "several 2 3");
    EXPECT_TEXT(crossing_in("cc.."), "unclear 2 4");
    EXPECT_TEXT(crossing_in("gg."), "unclear 2 3");
    EXPECT_TEXT(crossing_in("..gg"), "unclear 1 3");
    EXPECT_TEXT(crossing_in("..ggg."), "unclear 1 3");
    EXPECT_TEXT(crossing_in("c.ggg."), "crosses 1 3");
    EXPECT_TEXT(crossing_in("..ccc."), "unclear 5 6");
    EXPECT_TEXT(crossing_in("..."), "unclear 1 3");
}

int main(void) {
    quantities();
    thousands();
    wording();
    statistics();
    quiet_rounds();
    stopping_rule();
    stalls();
    crossings();
    return conclude();
}
