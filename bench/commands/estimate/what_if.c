#include "what_if.h"

#include "core/analysis/model/amortization.h"
#include "report/wording.h"

#include <math.h>

static void add_change(Table *table, const char *topic, const char *text) {
    table_text(table, topic);
    table_text(table, text);
}

static void add_growth(Table *table, const Prediction *prediction) {
    static const char *const topics[] = {"size", "work", "items"};
    static const char *const changes[] = {"data and work a call", "work on the same bytes",
                                          "independent items for the same work"};
    for (Growing part = GROWING_ALL; part <= GROWING_ITEMS; part++) {
        double factor = growth_that_wins(prediction, part);
        if (factor > 0)
            add_change(
                table, topics[part],
                short_string("About %s× the %s.", format_count(factor).text, changes[part]).text);
        else if (part == GROWING_ALL)
            add_change(table, topics[part],
                       "No larger size: the GPU's costs grow as fast as the CPU's.");
    }
}

static double speedup_in(const Prediction *prediction, Mode mode) {
    return prediction->input->loop.cpu_s / prediction->gpu_s[mode].value;
}

static void add_copies(Table *table, const Prediction *prediction) {
    double pinned = speedup_in(prediction, MODE_PINNED),
           overlapped = speedup_in(prediction, MODE_OVERLAPPED);
    double plain = speedup_in(prediction, MODE_PAGEABLE);
    ShortString text = {""};
    if (prediction->winner == WINNER_GPU && plain < 1)
        text = short_string("With a first port's plain copies it loses: %s.",
                            format_ratio(plain).text);
    else if (prediction->winner != WINNER_GPU && likely_winner(pinned) == WINNER_GPU)
        text = short_string("Pinned memory: %s.", format_ratio(pinned).text);
    else if (prediction->winner != WINNER_GPU && likely_winner(overlapped) == WINNER_GPU)
        text = short_string("Pinned memory, with the copies overlapped in slices: %s.",
                            format_ratio(overlapped).text);
    if (text.text[0])
        add_change(table, "copies", text.text);
}

static void add_calls(Table *table, const Prediction *prediction) {
    const Interval *warm_s = prediction->modelled.call_s;
    double cpu_s = prediction->input->loop.cpu_s,
           copied_s = warm_s[prediction->modelled.copies].value;
    bool copies = prediction->mode != MODE_RESIDENT && copied_s < cpu_s;
    double call_s = copies ? copied_s : warm_s[MODE_RESIDENT].value;
    LongString text = {""};
    APPEND(text.text, "Start-up costs %s once. ", format_seconds(prediction->start_s).text);
    if (call_s < cpu_s)
        APPEND(text.text, "Calls that repay it%s: %s.",
               copies ? "" : " and one round trip, with the data kept there",
               format_calls(calls_to_repay(prediction->start_s + copied_s - call_s, cpu_s - call_s))
                   .text);
    else
        APPEND(text.text, "No number of calls repays it.");
    add_change(table, "calls", text.text);
}

Table what_if_table(const Prediction *prediction) {
    Table table = table_start("topic|text");
    if (prediction->winner == WINNER_NONE)
        return table;
    if (prediction->winner != WINNER_GPU)
        add_growth(&table, prediction);
    add_copies(&table, prediction);
    double resident =
        prediction->input->loop.cpu_s / prediction->modelled.call_s[MODE_RESIDENT].value;
    LongString text = {""};
    APPEND(text.text,
           "With the data kept on the GPU, a warm call's speed-up is %s. What limits that is %s.",
           format_ratio(resident).text, causes[prediction->modelled.resident_cause].meaning);
    if (!isnan(resident))
        add_change(&table, "resident", text.text);
    add_calls(&table, prediction);
    return table;
}
