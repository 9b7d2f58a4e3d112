#include "shifts.h"

#include "core/analysis/curves/sensitivity.h"
#include "verdicts.h"

#include <math.h>

/* A secondary sweep covers only the sizes around the hot crossing. So "never" becomes "over N", and
 * "unclear" gets no range. */
static ShortString format_shift(Crossing moved, Crossing hot) {
    if (moved.outcome == OUTCOME_NEVER)
        return short_string("over %s", format_size(moved.high).text);
    if (moved.outcome == OUTCOME_ALWAYS)
        return short_string("under %s", format_size(moved.low).text);
    ShortString text = moved.outcome == OUTCOME_UNCLEAR
                           ? short_string("%s", outcome_names[moved.outcome])
                           : format_crossing(moved);
    double factor = moved.best_guess / hot.best_guess;
    double magnitude = fmax(factor, 1 / factor);
    int decimals = magnitude < 9.95 ? 1 : 0;
    if (factor > 0 && isfinite(factor))
        APPEND(text.text, " (%s%.*f)", factor < 1 ? "÷" : "×", decimals, magnitude);
    return text;
}

static Crossing crossing_in(const Curve *hot, Situation situation, Mode mode) {
    const Curve *other = hot->situations[situation];
    if (!other || other->point_count < 2)
        return (Crossing){0};
    Crossing crossing = other->crossings[mode];
    if (crossing.outcome == OUTCOME_UNCLEAR)
        crossing.best_guess = crossing_guess(other, mode, 1, crossing);
    return crossing;
}

static void add_shifts(Table *table, const Analysis *analysis, const Curve *curve, Mode mode) {
    Crossing hot = curve->crossings[mode];
    const Point *queued = mode_has(mode, MOVES_DATA) ? NULL : curve_last(curve, MODE_QUEUED);
    bool has_any = queued != NULL;
    for (Situation other = SITUATION_HOT + 1; other < SITUATION_COUNT; other++)
        has_any |= crossing_in(curve, other, mode).outcome != OUTCOME_NONE;
    if (!has_any)
        return;
    table_workload(table, analysis, curve);
    table_text(table, modes[mode].label);
    for (Situation other = SITUATION_HOT + 1; other < SITUATION_COUNT; other++)
        table_text(table, format_shift(crossing_in(curve, other, mode), hot).text);
    ShortString cell =
        queued ? format_shift(curve->crossings[MODE_QUEUED], hot) : short_string("%s", "");
    if (queued && queued->best[MODE_QUEUED]->timing->traits & TRAIT_HOST_NEEDS_RESULT) {
        APPEND(cell.text, " *");
        table->footnote = host_needs_result;
    }
    table_text(table, cell.text);
}

Table situations_table(const Analysis *analysis) {
    Table table = table_start("workload|mode|>cold|>occasional|>queued");
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve) || curve->key.situation != SITUATION_HOT)
            continue;
        FOR_EACH_HEADLINE (mode)
            add_shifts(&table, analysis, curve, mode);
    }
    return table;
}

static ShortString format_sensitivity(const Curve *curve, Mode mode) {
    if (curve->crossings[mode].outcome == OUTCOME_UNKNOWN)
        return format_crossing(curve->crossings[mode]);
    Sensitivity sensitivity = sensitivity_of(curve, mode);
    if (sensitivity.outcome != OUTCOME_CROSSES)
        return format_crossing((Crossing){.outcome = sensitivity.outcome});
    return short_string("%s–%s",
                        isnan(sensitivity.low) ? "always" : format_count(sensitivity.low).text,
                        isnan(sensitivity.high) ? "never" : format_count(sensitivity.high).text);
}

Table sensitivity_table(const Analysis *analysis) {
    Table table = table_by_headline("workload");
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve) || curve->point_count < 2)
            continue;
        table_workload(&table, analysis, curve);
        FOR_EACH_HEADLINE (mode)
            table_text(&table, format_sensitivity(curve, mode).text);
    }
    return table;
}
