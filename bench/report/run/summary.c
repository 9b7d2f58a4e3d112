#include "summary.h"

#include "core/analysis/curves/interpolation.h"
#include "core/analysis/curves/zones.h"
#include "core/analysis/model/hand_tuned.h"
#include "support/macros.h"
#include "verdicts.h"

#include <math.h>

#define SAY(...) APPEND(out->text, __VA_ARGS__)

typedef struct {
    double low, high;
    size_t count;
} Range;

static void range_add(Range *range, double value) {
    if (!isfinite(value))
        return;
    range->low = range->count ? fmin(range->low, value) : value;
    range->high = range->count ? fmax(range->high, value) : value;
    range->count++;
}

static ShortString format_range(Range range, ShortString (*format)(double)) {
    ShortString low = format(range.low), high = format(range.high);
    return same(low.text, high.text) ? low : short_string("%s to %s", low.text, high.text);
}

/* Rounded to two digits, as this is a rule of thumb. */
static ShortString format_rough_time(double seconds) {
    double unit = pow(10, floor(log10(seconds)) - 1);
    return without_trailing_zeros(format_seconds(round(seconds / unit) * unit));
}

/* With --keep all, even the modes that copy have nothing to copy. */
static bool counts_for_mode(const Analysis *analysis, const Curve *curve, Mode mode) {
    return is_headline(analysis, curve) &&
           (curve->key.keep != KEEP_ALL || !mode_has(mode, MOVES_DATA));
}

Wins wins_in(const Analysis *analysis, Mode mode) {
    Wins wins = {0};
    FOR_EACH_CURVE (curve, analysis) {
        const Point *last = curve_last(curve, mode);
        if (!last || !counts_for_mode(analysis, curve, mode))
            continue;
        wins.measured++;
        wins.won += winner_of(last->speedup[mode], 1) == WINNER_GPU;
        wins.unknown += curve->crossings[mode].outcome == OUTCOME_UNKNOWN;
    }
    return wins;
}

/* At the largest size at which the plain code was timed on one thread. NaN if there is none. */
static double tuning_gain(const Analysis *analysis, const Curve *curve) {
    double gain = NAN;
    FOR_EACH_POINT (point, curve) {
        const Result *plain = point_find(point, MODE_HOST, RUNG_FIRST, 1);
        if (plain && is_headline(analysis, curve))
            gain = result_ratio(plain, point->best[MODE_HOST]).value;
    }
    return gain;
}

static Range tuning_gains(const Analysis *analysis) {
    Range gains = {0};
    FOR_EACH_CURVE (curve, analysis)
        range_add(&gains, tuning_gain(analysis, curve));
    return gains;
}

LongString tuning_sentence(const Analysis *analysis) {
    LongString sentence = {""};
    Range gains = tuning_gains(analysis);
    if (gains.count)
        APPEND(sentence.text,
               "Its best code runs %s as fast as plain loops on one thread, and that is what a "
               "port would have to beat.",
               format_range(gains, format_ratio).text);
    return sentence;
}

Table tuning_table(const Analysis *analysis) {
    Table table = table_start("workload|gain over plain loops");
    Range gains = tuning_gains(analysis);
    FOR_EACH_CURVE (curve, analysis) {
        double gain = tuning_gain(analysis, curve);
        if (!isfinite(gain))
            continue;
        table_link(&table, curve->name.text, section_of(analysis, curve));
        table_bar(&table, format_ratio(gain).text, "cpu", gain / gains.high);
    }
    return table;
}

static Range cpu_times_at_crossings(const Analysis *analysis, Mode mode) {
    Range range = {0};
    FOR_EACH_CURVE (curve, analysis)
        if (counts_for_mode(analysis, curve, mode) &&
            curve->crossings[mode].outcome == OUTCOME_CROSSES)
            range_add(&range, cpu_time_at(curve, curve->crossings[mode].best_guess));
    return range;
}

/* Names the sweeps whose crossing in that mode has that outcome. Returns how many there are. */
static size_t name_curves(const Analysis *analysis, Mode mode, Outcome outcome, LongString *names) {
    enum { MAX_NAMED = 4 };
    size_t count = 0;
    FOR_EACH_CURVE (curve, analysis)
        if (counts_for_mode(analysis, curve, mode) && curve->point_count > 1 &&
            curve->crossings[mode].outcome == outcome && ++count <= MAX_NAMED)
            APPEND(names->text, "%s%s", count > 1 ? "; " : "", curve_label(curve).text);
    if (count > MAX_NAMED)
        APPEND(names->text, "; and %zu more", count - MAX_NAMED);
    return count;
}

/* Of the first sweep whose port is ours. */
static void on_our_port(const Analysis *analysis, LongString *out) {
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_RESIDENT);
        double least_s = hand_tuned_resident_s(&analysis->results, &analysis->model, point);
        if (isnan(least_s))
            continue;
        double ours_s = point->best[MODE_RESIDENT]->warm_s;
        SAY("The break-evens of %s are our port's. At size %s, with the data kept on the GPU, it "
            "takes %s a call, and the CPU %s. A hand-tuned port might take as little as %s.",
            curve_label(curve).text, format_size(point->position).text, format_seconds(ours_s).text,
            format_seconds(point->best[MODE_HOST]->warm_s).text,
            format_seconds(fmin(ours_s, least_s)).text);
        return;
    }
}

static void on_thresholds(const Analysis *analysis, LongString *out) {
    Range kept = cpu_times_at_crossings(analysis, MODE_RESIDENT),
          tuned = cpu_times_at_crossings(analysis, MODE_TUNED);
    if (kept.count + tuned.count == 0)
        return;
    SAY("Time one call on the CPU. Where these workloads break even, it takes");
    if (tuned.count)
        SAY(" %s with tuned copies%s", format_range(tuned, format_rough_time).text,
            kept.count ? ", and" : "");
    if (kept.count)
        SAY(" %s with the data kept there", format_range(kept, format_rough_time).text);
    SAY(". Leave shorter calls on the CPU, or join many into one. A longer call gains only if it "
        "does enough work for each byte.");
}

static void on_losers(const Analysis *analysis, LongString *out) {
    LongString copied = {""}, kept = {""};
    if (name_curves(analysis, MODE_TUNED, OUTCOME_NEVER, &copied))
        SAY("Where the GPU never won with copies (%s), port only if the data can stay there for "
            "many calls.",
            copied.text);
    if (name_curves(analysis, MODE_RESIDENT, OUTCOME_NEVER, &kept))
        SAY("%sWhere it loses even so (%s), do not port at these sizes.", out->text[0] ? " " : "",
            kept.text);
}

static void on_gains(const Analysis *analysis, LongString *out) {
    for (size_t i = 0; i < HEADLINE_COUNT; i++) {
        Range gains = {0};
        FOR_EACH_CURVE (curve, analysis) {
            const Point *last = curve_last(curve, headline_modes[i]);
            if (last && counts_for_mode(analysis, curve, headline_modes[i]))
                range_add(&gains, last->speedup[headline_modes[i]].value);
        }
        if (gains.count)
            SAY("%s %s %s",
                out->text[0] ? "," : "At the largest sizes measured, the GPU's speed-up is",
                format_range(gains, format_ratio).text, mode_in_words(headline_modes[i]));
    }
    SAY("%s", out->text[0] ? "." : "");
}

static void on_start(const Analysis *analysis, LongString *out) {
    if (analysis->model.context_s > 0)
        SAY("A program also pays at least %s to start the GPU, so it must save that in all.",
            format_seconds(analysis->model.context_s).text);
}

size_t summary_of(const Analysis *analysis, LongString sentences[MAX_SUMMARY_SENTENCES]) {
    static void (*const topics[])(const Analysis *, LongString *) = {on_our_port, on_thresholds,
                                                                     on_losers, on_gains, on_start};
    _Static_assert(COUNT_OF(topics) <= MAX_SUMMARY_SENTENCES, "there is room for every sentence");
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        sentences[count] = (LongString){""};
        topics[i](analysis, &sentences[count]);
        count += sentences[count].text[0] != '\0';
    }
    return count;
}
