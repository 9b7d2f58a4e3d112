#include "verdicts.h"

#include "analysis/accuracy.h"
#include "support/dtype.h"

#include <math.h>

Table table_by_modes(const char *headings, unsigned traits) {
    Sentence all = {""};
    APPEND(all.text, "%s", headings);
    FOR_EACH_MODE (mode, traits)
        APPEND(all.text, "|>%s", modes[mode].label);
    return table_start(all.text);
}

Table table_by_headline(const char *headings) {
    Sentence all = {""};
    APPEND(all.text, "%s", headings);
    FOR_EACH_HEADLINE (mode)
        APPEND(all.text, "|>%s", modes[mode].label);
    return table_start(all.text);
}

static Short crossing_in_words(Crossing crossing) {
    Short low = format_size(crossing.low), high = format_size(crossing.high);
    switch (crossing.outcome) {
    case OUTCOME_CROSSES:
        return short_text("starts to win between %s and %s", low.text, high.text);
    case OUTCOME_ALWAYS:
        return short_text("wins from the smallest size measured");
    case OUTCOME_NEVER:
        return short_text("never wins, up to %s", high.text);
    case OUTCOME_SEVERAL:
        return short_text("takes and loses the lead between %s and %s", low.text, high.text);
    default:
        return short_text("is too close to call between %s and %s", low.text, high.text);
    }
}

Sentence verdict_sentence(const Curve *curve) {
    static const struct {
        Mode mode;
        const char *opening;
    } parts[] = {{MODE_PAGEABLE, "With plain copies, the GPU"},
                 {MODE_TUNED, "With tuned copies it"},
                 {MODE_RESIDENT, "With the data kept there it"}};
    Sentence sentence = {""};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (curve_last(curve, parts[i].mode))
            APPEND(sentence.text, "%s%s %s.", sentence.text[0] ? " " : "", parts[i].opening,
                   crossing_in_words(curve->crossings[parts[i].mode]).text);
    }
    if (!sentence.text[0])
        APPEND(sentence.text, "No GPU was measured.");
    return sentence;
}

static const char model_footnote[] =
    "A model is the trees or the weights: copied on every call, or kept on the GPU (--keep model).";

Table breakeven_table(const Analysis *analysis) {
    Table table = table_by_headline("workload|size");
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        table_text(&table, curve_label(curve).text);
        table_text(&table, curve->unit);
        if (curve->traits & TRAIT_SERVES_MODEL)
            table.footnote = model_footnote;
        FOR_EACH_HEADLINE (mode)
            table_text(&table, format_crossing(curve->crossings[mode]).text);
    }
    return table;
}

Table other_modes_table(const Analysis *analysis) {
    static const Mode others[] = {MODE_STAGED, MODE_PINNED, MODE_OVERLAPPED, MODE_MANAGED};
    Sentence headings = {"workload"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        APPEND(headings.text, "|>%s", modes[others[i]].label);
    Table table = table_start(headings.text);
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve))
            continue;
        table_text(&table, curve_label(curve).text);
        for (size_t i = 0; i < COUNT_OF(others); i++)
            table_text(&table, format_crossing(curve->crossings[others[i]]).text);
    }
    return table;
}

static Short format_position(const Curve *curve, const Point *point) {
    bool sized = same(curve->axis, "size");
    return short_text("%s%s%s", format_size(point->position).text, sized ? "" : " ",
                      sized ? "" : curve->axis);
}

Table speedup_table(const Analysis *analysis) {
    Table table = table_by_headline("workload|>at");
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_RESIDENT);
        if (!point || !is_headline(analysis, curve))
            continue;
        table_text(&table, curve_label(curve).text);
        table_text(&table, format_position(curve, point).text);
        FOR_EACH_HEADLINE (mode)
            table_text(&table, format_speedup(point->speedup[mode]).text);
    }
    return table;
}

static Short format_speed(const Result *result) {
    const Timing *timing = result->timing;
    bool flops = same(timing->work_unit, "flop");
    const char *operations = dtype_is_real(timing->key.dtype) ? "FLOP" : "OP";
    return format_rate(timing->work / result->time_s.value,
                       flops ? operations : short_text(" %ss", timing->work_unit).text);
}

Table cpu_table(const Analysis *analysis) {
    Table table = table_start("workload|>at|best|>time|>speed|>share of its roof");
    FOR_EACH_CURVE (curve, analysis) {
        const Point *point = curve_last(curve, MODE_HOST);
        if (!point || !is_headline(analysis, curve))
            continue;
        const Result *best = point->best[MODE_HOST];
        table_text(&table, curve->name.text);
        table_text(&table, format_position(curve, point).text);
        table_text(&table, format_case(best->timing).text);
        table_text(&table, format_seconds(best->time_s.value).text);
        table_text(&table, format_speed(best).text);
        table_text(&table, format_roof(roof_of(&analysis->model, best)).text);
    }
    return table;
}

static void add_rung(Table *table, const MachineModel *model, const Point *point,
                     const Result *result) {
    const Timing *timing = result->timing;
    Short where = format_place(timing->key.mode);
    if (timing->traits & TRAIT_HOST_NEEDS_RESULT) {
        APPEND(where.text, " *");
        table->footnote = host_needs_result;
    }
    table_text(table, where.text);
    table_text(table, format_case(timing).text);
    table_text(table, format_seconds(result->time_s.value).text);
    table_text(table, result == point->best[MODE_HOST]
                          ? "the baseline"
                          : format_speedup(result_ratio(point->best[MODE_HOST], result)).text);
    table_text(table, format_roof(roof_of(model, result)).text);
}

static bool is_best_of_variant(const Point *point, const Result *result) {
    const Result *best = NULL;
    for (const Result *other = point->results; other < point->results + point->result_count;
         other++)
        if (other->timing->key.side == BE_CPU &&
            same(other->timing->key.variant, result->timing->key.variant) &&
            result_is_better(other, best))
            best = other;
    return best == result;
}

/* Each variant once on the CPU, with its best thread count; a plain one also with one thread. */
static bool is_shown(const Point *point, const Result *result, bool brief) {
    const Timing *timing = result->timing;
    if (timing->rung == RUNG_FIRST || result == point->best[timing->key.mode])
        return true;
    if (timing->key.side == BE_CPU)
        return is_best_of_variant(point, result);
    return !mode_has(timing->key.mode, MOVES_DATA) && !(brief && timing->rung == RUNG_MIDDLE);
}

Table ladder_table(const MachineModel *model, const Point *point, bool brief) {
    Table table = table_start("where|variant|>time|>speed-up (95%)|>share of its roof");
    for (const Result *result = point->results; result < point->results + point->result_count;
         result++)
        if (is_shown(point, result, brief))
            add_rung(&table, model, point, result);
    return table;
}

Table reuse_table(const MachineModel *model, const Curve *curve) {
    Table table = table_start(
        ">size|>CPU|>kept on the GPU|>calls that repay one round trip|>and start-up too");
    FOR_EACH_POINT (point, curve) {
        if (!point_is_surveyed(point))
            continue;
        table_text(&table, format_size(point->position).text);
        table_text(&table, format_seconds(point->best[MODE_HOST]->time_s.value).text);
        table_text(&table, format_seconds(point->best[MODE_RESIDENT]->time_s.value).text);
        table_text(&table, format_calls(calls_to_repay_transfer(point, MODE_PAGEABLE)).text);
        table_text(&table, format_calls(resident_calls_to_repay_all(model, point)).text);
    }
    return table;
}

static void add_pair(Table *table, const char *what, const char *unit, double cpu, double gpu) {
    if (isnan(cpu) && isnan(gpu))
        return;
    table_text(table, what);
    for (int side = 0; side < 2; side++) {
        double value = side ? gpu : cpu;
        table_text(table, isnan(value) ? "-"
                          : unit       ? format_rate(value, unit).text
                                       : format_seconds(value).text);
    }
}

Table ceilings_table(const Analysis *analysis) {
    const MachineModel *model = &analysis->model;
    Table table = table_start("ceiling|>CPU|>GPU");
    add_pair(&table, "f32 arithmetic", "FLOP", peak_flops(model, BE_CPU, BE_F32),
             peak_flops(model, BE_GPU, BE_F32));
    add_pair(&table, "f64 arithmetic", "FLOP", peak_flops(model, BE_CPU, BE_F64),
             peak_flops(model, BE_GPU, BE_F64));
    add_pair(&table, "reading memory", "B", ceiling_of(model, BE_CPU, "read", 0, INFINITY),
             ceiling_of(model, BE_GPU, "read", 0, 0));
    static const char *const links[][2] = {{"upload, pinned", "up-pinned"},
                                           {"download, pinned", "down-pinned"},
                                           {"upload, plain copies", "up-pageable"},
                                           {"download, plain copies", "down-pageable"}};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        add_pair(&table, links[i][0], "B", NAN,
                 ceiling_of(model, BE_GPU, links[i][1], 0, INFINITY));
    add_pair(&table, "launch and wait", NULL, NAN, model->launch_s);
    add_pair(&table, "creating the context", NULL, NAN, model->context_s);
    add_pair(&table, "creating the cuBLAS handle", NULL, NAN,
             results_number(&analysis->results, "gpu_libraries_s"));
    return table;
}

static void add_accuracy(Table *table, const char *name, Accuracy accuracy) {
    if (accuracy.cases == 0)
        return;
    table_text(table, name);
    table_number(table, (double)accuracy.cases);
    table_text(table, format_percent(accuracy.median_error).text);
    table_text(table, format_percent((double)accuracy.in_range / (double)accuracy.cases).text);
    table_text(table, short_text("%zu of %zu", accuracy.right_winners, accuracy.clear_cases).text);
}

Table accuracy_table(const Analysis *analysis) {
    Table table =
        table_start("cases|>count|>median error|>within the range|>right winner, if beyond 1.5×");
    add_accuracy(&table, "all with copies", forecast_accuracy(analysis, NULL, MODE_HOST));
    FOR_EACH_CURVE (curve, analysis)
        add_accuracy(&table, curve->name.text, forecast_accuracy(analysis, curve, MODE_HOST));
    add_accuracy(&table, "all kept on the GPU", forecast_accuracy(analysis, NULL, MODE_RESIDENT));
    return table;
}

Table facts_table(const Results *results) {
    const Fact *facts = results->rows[TABLE_FACTS];
    Table table = table_start("key|value");
    for (size_t i = 0; i < results->counts[TABLE_FACTS]; i++) {
        table_text(&table, facts[i].key);
        table_text(&table, facts[i].value);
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
