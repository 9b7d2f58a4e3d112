#include "what_if.h"

#include "core/analysis/model/amortization.h"
#include "report/answer/estimate_words.h"
#include "report/wording.h"

#include <math.h>

static void add_change(Table *table, const char *topic, const char *text) {
    table_text(table, topic);
    table_text(table, text);
}

static bool has_range(const Prediction *prediction) {
    return !isnan(prediction->speedup.low);
}

static void add_growth(Table *table, const Prediction *prediction) {
    static const char *const topics[] = {"size", "work", "items"};
    static const char *const changes[] = {"data and work a call", "work on the same bytes",
                                          "independent items for the same work"};
    for (Growing part = GROWING_ALL; part <= GROWING_ITEMS; part++) {
        double factor = growth_that_wins(prediction, part);
        if (factor > 0)
            add_change(table, topics[part],
                       short_string("%s %s× the %s.", has_range(prediction) ? "About" : "At least",
                                    format_count(factor).text, changes[part])
                           .text);
        else if (part == GROWING_ALL && prediction->winner == WINNER_CPU)
            add_change(table, topics[part],
                       "No larger size: the GPU's costs grow as fast as the CPU's.");
    }
}

static Interval speedup_in(const Prediction *prediction, Mode mode) {
    return speedup_of(prediction->input.loop.cpu_s, prediction->gpu_s[mode]);
}

static void add_copies(Table *table, const Prediction *prediction) {
    const Loop *loop = &prediction->input.loop;
    Interval pinned = speedup_in(prediction, MODE_PINNED),
             overlapped = speedup_in(prediction, MODE_OVERLAPPED);
    double plain_s = performance_model_copies_s(&prediction->machine->model, MODE_PAGEABLE,
                                                fmax(0, loop->bytes_in), fmax(0, loop->bytes_out));
    ShortString text = {""};
    if (prediction->winner != WINNER_GPU && certain_winner(pinned) == WINNER_GPU)
        text = short_string("Pinned memory: %s.", format_estimated_speedup(pinned).text);
    else if (prediction->winner != WINNER_GPU && certain_winner(overlapped) == WINNER_GPU)
        text = short_string("Pinned memory, with the copies overlapped in slices: %s.",
                            format_estimated_speedup(overlapped).text);
    else if (prediction->winner != WINNER_CPU && plain_s > loop->cpu_s / 10)
        text =
            short_string("A first port's plain copies alone take about %s%s.",
                         format_seconds(plain_s).text, plain_s > loop->cpu_s ? ", and lose" : "");
    if (text.text[0] && prediction->mode != MODE_RESIDENT)
        add_change(table, "copies", text.text);
}

static void add_kept_data(Table *table, const Prediction *prediction) {
    Interval speedup =
        speedup_of(prediction->input.loop.cpu_s, prediction->modelled.call_s[MODE_RESIDENT]);
    LongString text = {""};
    APPEND(text.text,
           "With the data kept on the GPU, a warm call's speed-up is %s. What limits that is %s.",
           format_estimated_speedup(speedup).text,
           causes[prediction->modelled.resident_cause].meaning);
    if (!isnan(speedup.high))
        add_change(table, "resident", text.text);
}

static double warm_s(const Prediction *prediction, Mode mode) {
    Interval call_s = prediction->modelled.call_s[mode];
    return has_range(prediction) ? call_s.value : call_s.low;
}

static void add_calls(Table *table, const Prediction *prediction) {
    double cpu_s = prediction->input.loop.cpu_s,
           copied_s = warm_s(prediction, prediction->modelled.copies);
    bool copies = prediction->mode != MODE_RESIDENT && copied_s < cpu_s;
    double call_s = copies ? copied_s : warm_s(prediction, MODE_RESIDENT);
    LongString text = {""};
    APPEND(text.text, "Start-up costs %s once. ", format_seconds(prediction->start_s).text);
    if (call_s < cpu_s)
        APPEND(text.text, "Calls that repay it%s: %s%s.",
               copies ? "" : " and one round trip, with the data kept there",
               has_range(prediction) ? "" : "at least ",
               format_calls(calls_to_repay(prediction->start_s + copied_s - call_s, cpu_s - call_s))
                   .text);
    else
        APPEND(text.text, "No number of calls repays it.");
    add_change(table, "calls", text.text);
}

Table what_if_table(const Prediction *prediction) {
    Table table = table_start("topic|text");
    if (prediction->winner == WINNER_NONE && !loop_has_bytes(prediction->input.loop))
        return table;
    if (prediction->winner == WINNER_CPU ||
        (prediction->winner == WINNER_NONE && has_range(prediction)))
        add_growth(&table, prediction);
    add_copies(&table, prediction);
    add_kept_data(&table, prediction);
    add_calls(&table, prediction);
    return table;
}
