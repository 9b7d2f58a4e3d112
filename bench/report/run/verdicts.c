#include "verdicts.h"

#include "io/dtype.h"
#include "support/macros.h"

#include <math.h>

Table table_by_headline(const char *headings) {
    LongString all = {""};
    APPEND(all.text, "%s", headings);
    FOR_EACH_HEADLINE (mode)
        APPEND(all.text, "|>%s", modes[mode].label);
    return table_start(all.text);
}

size_t section_of(const Analysis *analysis, const Curve *curve) {
    return 1 + (size_t)(curve - analysis->curves.curves);
}

void table_workload(Table *table, const Analysis *analysis, const Curve *curve) {
    table_link(table, curve_label(curve).text, section_of(analysis, curve));
}

/* To two digits, since no bracket is narrow enough for a third. */
static ShortString format_guess(Crossing crossing) {
    double unit = fmax(1, pow(10, floor(log10(crossing.best_guess)) - 1));
    double rounded = round(crossing.best_guess / unit) * unit;
    return without_trailing_zeros(
        format_size((size_t)fmin(fmax(rounded, (double)crossing.low), (double)crossing.high)));
}

ShortString format_breakeven(Crossing crossing) {
    if (crossing.is_tie)
        return short_string("a tie, %s–%s", format_size(crossing.low).text,
                            format_size(crossing.high).text);
    if (crossing.outcome != OUTCOME_CROSSES || isnan(crossing.best_guess))
        return format_crossing(crossing);
    return short_string("%s (%s)", format_guess(crossing).text, format_crossing(crossing).text);
}

static ShortString crossing_in_words(Crossing crossing) {
    ShortString low = format_size(crossing.low), high = format_size(crossing.high);
    if (crossing.is_tie)
        return short_string("ties with the CPU between %s and %s%s", low.text, high.text,
                            crossing.outcome == OUTCOME_CROSSES ? ", and wins from there" : "");
    switch (crossing.outcome) {
    case OUTCOME_CROSSES:
        return short_string("starts to win at about %s, between %s and %s",
                            format_guess(crossing).text, low.text, high.text);
    case OUTCOME_ALWAYS:
        return short_string("wins from the smallest size measured");
    case OUTCOME_NEVER:
        return short_string("never wins, up to %s", high.text);
    case OUTCOME_UNKNOWN:
        return short_string("might win by %s, though our port does not", high.text);
    case OUTCOME_SEVERAL:
        return short_string("takes and loses the lead between %s and %s", low.text, high.text);
    default:
        return short_string("is too close to call between %s and %s", low.text, high.text);
    }
}

LongString verdict_sentence(const Curve *curve) {
    static const struct {
        Mode mode;
        const char *opening;
    } parts[] = {{MODE_PAGEABLE, "With plain copies, the GPU"},
                 {MODE_TUNED, "With tuned copies it"},
                 {MODE_RESIDENT, "With the data kept there it"}};
    LongString sentence = {""};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (curve_last(curve, parts[i].mode))
            APPEND(sentence.text, "%s%s %s.", sentence.text[0] ? " " : "", parts[i].opening,
                   crossing_in_words(curve->crossings[parts[i].mode]).text);
    }
    if (curve_last(curve, MODE_PAGEABLE) && !curve_last(curve, MODE_TUNED))
        APPEND(sentence.text, " %s", tuned_not_measured);
    if (!curve_last(curve, MODE_HOST))
        APPEND(sentence.text, "The CPU has no time for it; `breakeven check` says why.");
    return sentence;
}

Table breakeven_table(const Analysis *analysis) {
    Table table = table_by_headline("workload|size");
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        table_workload(&table, analysis, curve);
        table_text(&table, curve->unit);
        if (curve->traits & TRAIT_SERVES_MODEL)
            table.footnote = model_meaning;
        if (has_unknown(curve->crossings))
            table.footnote = unknown_meaning;
        FOR_EACH_HEADLINE (mode)
            table_text(&table, format_breakeven(curve->crossings[mode]).text);
    }
    return table;
}

Table other_modes_table(const Analysis *analysis) {
    static const Mode others[] = {MODE_STAGED, MODE_PINNED, MODE_OVERLAPPED, MODE_MANAGED};
    LongString headings = {"workload"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        APPEND(headings.text, "|>%s", modes[others[i]].label);
    Table table = table_start(headings.text);
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        table_workload(&table, analysis, curve);
        for (size_t i = 0; i < COUNT_OF(others); i++)
            table_text(&table, format_breakeven(curve->crossings[others[i]]).text);
    }
    return table;
}

static ShortString format_position(const Curve *curve, const Point *point) {
    bool sized = same(curve->axis, "size");
    return short_string("%s%s%s", format_size(point->position).text, sized ? "" : " ",
                        sized ? "" : curve->axis);
}

Table speedup_table(const Analysis *analysis) {
    Table table = table_by_headline("workload|>at");
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_RESIDENT);
        if (!point || !is_headline(analysis, curve))
            continue;
        table_workload(&table, analysis, curve);
        table_text(&table, format_position(curve, point).text);
        FOR_EACH_HEADLINE (mode)
            table_text(&table, format_speedup_at(point, mode).text);
    }
    return table;
}

static ShortString format_speed(const Result *result) {
    const Timing *timing = result->timing;
    bool flops = counts_flops(timing);
    const char *operations = dtype_is_real(timing->key.dtype) ? "FLOP" : "OP";
    return format_rate(timing->work / result->time_s.value,
                       flops ? operations : short_string(" %ss", timing->work_unit).text);
}

Table cpu_table(const Analysis *analysis) {
    Table table = table_start("workload|>at|best|>time|>speed|>share of its roof");
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_HOST);
        if (!point || !is_headline(analysis, curve))
            continue;
        const Result *best = point->best[MODE_HOST];
        table_link(&table, curve->name.text, section_of(analysis, curve));
        table_text(&table, format_position(curve, point).text);
        table_text(&table, format_case(best->timing).text);
        table_text(&table, format_seconds(best->time_s.value).text);
        table_text(&table, format_speed(best).text);
        table_text(&table, format_roof(roof_of(&analysis->model, best)).text);
    }
    return table;
}

const char libraries_heading[] = "The libraries that won, at the largest size";

Table libraries_table(const Analysis *analysis) {
    Table table = table_start("workload|on the CPU|on the GPU");
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_RESIDENT);
        if (!point || !is_headline(analysis, curve))
            continue;
        const char *on_cpu = library_of(point->best[MODE_HOST]->timing),
                   *on_gpu = library_of(point->best[MODE_RESIDENT]->timing);
        const char *cells[] = {curve->name.text, on_cpu ? on_cpu : "ours",
                               on_gpu ? on_gpu : "ours"};
        for (size_t i = 0; i < COUNT_OF(cells) && (on_cpu || on_gpu); i++)
            table_text(&table, cells[i]);
    }
    return table;
}
