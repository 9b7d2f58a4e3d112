#include "variant_table.h"

#include "report/wording.h"
#include "support/macros.h"

static void add_rung(Table *table, const MachineModel *model, const Point *point,
                     const Result *result) {
    const Timing *timing = result->timing;
    ShortString where = format_place(timing->key.mode);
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

Table variant_table(const MachineModel *model, const Point *point, bool brief) {
    Table table = table_start("where|variant|>time|>speed-up (95%)|>share of its roof");
    for (const Result *result = point->results; result < point->results + point->result_count;
         result++)
        if (is_shown(point, result, brief))
            add_rung(&table, model, point, result);
    return table;
}

Table reuse_table(const MachineModel *model, const Curve *curve) {
    Table table =
        table_start(">size|>CPU|>kept on the GPU|>calls that repay tuned copies|>and start-up too");
    FOR_EACH_POINT (point, curve) {
        if (!point_is_surveyed(point))
            continue;
        table_text(&table, format_size(point->position).text);
        table_text(&table, format_seconds(point->best[MODE_HOST]->time_s.value).text);
        table_text(&table, format_seconds(point->best[MODE_RESIDENT]->time_s.value).text);
        double calls[] = {calls_to_repay_transfer(point, MODE_TUNED),
                          resident_calls_to_repay_all(model, point)};
        for (size_t i = 0; i < COUNT_OF(calls); i++)
            table_text(&table,
                       point->best[MODE_TUNED] ? format_calls(calls[i]).text : not_measured);
    }
    return table;
}
