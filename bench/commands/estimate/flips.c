#include "flips.h"

#include "report/wording.h"

#include <math.h>

static void add_flip(Table *table, const char *topic, const char *text) {
    table_text(table, topic);
    table_text(table, text);
}

static void add_growth(Table *table, const Outlook *outlook) {
    static const char *const topics[] = {"size", "work", "items"};
    static const char *const changes[] = {"data and work a call", "work on the same bytes",
                                          "independent items for the same work"};
    for (Growing part = GROWING_ALL; part <= GROWING_ITEMS; part++) {
        double factor = growth_that_wins(outlook, part);
        if (factor > 0)
            add_flip(
                table, topics[part],
                short_text("About %s× the %s.", format_count(factor).text, changes[part]).text);
        else if (part == GROWING_ALL)
            add_flip(table, topics[part],
                     "No larger size: the GPU's costs grow as fast as the CPU's.");
    }
}

static double speedup_in(const Outlook *outlook, Mode mode) {
    return outlook->proposal->loop.cpu_s / outlook->gpu_s[mode].value;
}

static void add_copies(Table *table, const Outlook *outlook) {
    double pinned = speedup_in(outlook, MODE_PINNED),
           overlapped = speedup_in(outlook, MODE_OVERLAPPED);
    double plain = speedup_in(outlook, MODE_PAGEABLE);
    Short text = {""};
    if (outlook->winner == WINNER_GPU && plain < 1)
        text =
            short_text("With a first port's plain copies it loses: %s.", format_ratio(plain).text);
    else if (outlook->winner != WINNER_GPU && likely_winner(pinned) == WINNER_GPU)
        text = short_text("Pinned memory: %s.", format_ratio(pinned).text);
    else if (outlook->winner != WINNER_GPU && likely_winner(overlapped) == WINNER_GPU)
        text = short_text("Pinned memory, with the copies overlapped in slices: %s.",
                          format_ratio(overlapped).text);
    if (text.text[0])
        add_flip(table, "copies", text.text);
}

static void add_calls(Table *table, const Outlook *outlook) {
    const Interval *warm_s = outlook->forecast.call_s;
    double cpu_s = outlook->proposal->loop.cpu_s, copied_s = warm_s[outlook->forecast.copies].value;
    bool copies = outlook->mode != MODE_RESIDENT && copied_s < cpu_s;
    double call_s = copies ? copied_s : warm_s[MODE_RESIDENT].value;
    Sentence text = {""};
    APPEND(text.text, "Start-up costs %s once. ", format_seconds(outlook->start_s).text);
    if (call_s < cpu_s)
        APPEND(text.text, "Calls that repay it%s: %s.",
               copies ? "" : " and one round trip, with the data kept there",
               format_calls(ceil((outlook->start_s + copied_s - call_s) / (cpu_s - call_s))).text);
    else
        APPEND(text.text, "No number of calls repays it.");
    add_flip(table, "calls", text.text);
}

Table flips_table(const Outlook *outlook) {
    Table table = table_start("topic|text");
    if (outlook->winner == WINNER_NONE)
        return table;
    if (outlook->winner != WINNER_GPU)
        add_growth(&table, outlook);
    add_copies(&table, outlook);
    double resident = outlook->proposal->loop.cpu_s / outlook->forecast.call_s[MODE_RESIDENT].value;
    Sentence text = {""};
    APPEND(text.text,
           "With the data kept on the GPU, a warm call's speed-up is %s. What limits that is %s.",
           format_ratio(resident).text, causes[outlook->forecast.resident_cause].meaning);
    if (!isnan(resident))
        add_flip(&table, "resident", text.text);
    add_calls(&table, outlook);
    return table;
}
