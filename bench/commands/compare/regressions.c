#include "regressions.h"

#include "report/wording.h"

#include <math.h>
#include <stdint.h>

const char *const change_names[] = {"",      "faster", "same",     "slower",
                                    "wrong", "failed", "too-slow", "absent"};

ShortString format_change(const Change *change) {
    if (change->kind != CHANGE_FASTER && change->kind != CHANGE_SLOWER)
        return short_string("%s", change_names[change->kind]);
    return short_string("%s %s", format_ratio(fmax(change->ratio, 1 / change->ratio)).text,
                        change_names[change->kind]);
}

/* The changes of one kind and mode among those of a sweep. */
static void add_summary(Table *table, const Change *first, const Change *end, ChangeKind kind,
                        Mode mode) {
    const Change *worst = NULL;
    size_t count = 0, low = SIZE_MAX, high = 0;
    for (const Change *change = first; change < end; change++) {
        if (change->kind != kind || change->mode != mode)
            continue;
        count++;
        low = change->position < low ? change->position : low;
        high = change->position > high ? change->position : high;
        if (!worst || change->ratio > worst->ratio)
            worst = change;
    }
    if (!worst)
        return;
    ShortString sizes = format_size(low);
    if (high > low)
        APPEND(sizes.text, "–%s", format_size(high).text);
    table_text(table, worst->curve->name.text);
    table_text(table, modes[mode].label);
    table_text(table, sizes.text);
    table_text(table, short_string("%zu", count).text);
    table_text(table, format_change(worst).text);
}

Table regressions_table(const Changes *changes) {
    Table table = table_start("workload|mode|>at|>cases|the worst");
    for (size_t first = 0, end = 0; changes && first < changes->count; first = end) {
        const Change *all = changes->changes;
        while (end < changes->count && all[end].curve == all[first].curve)
            end++;
        for (ChangeKind kind = CHANGE_SLOWER; kind <= CHANGE_ABSENT; kind++)
            FOR_EACH_MODE (mode, ANY_MODE)
                add_summary(&table, all + first, all + end, kind, mode);
    }
    return table;
}

Table regressions_data(const Changes *changes) {
    Table table = table_start("workload|params|position|mode|variant|change|time_ratio");
    for (size_t i = 0; changes && i < changes->count; i++) {
        const Change *change = &changes->changes[i];
        if (change->kind < CHANGE_SLOWER)
            continue;
        table_text(&table, change->curve->key.workload);
        table_text(&table, key_sweep_params(&change->curve->key).text);
        table_number(&table, (double)change->position);
        table_text(&table, modes[change->mode].name);
        table_text(&table, change->timing ? change->timing->key.variant : "");
        table_text(&table, change_names[change->kind]);
        table_number(&table, change->ratio);
    }
    return table;
}

LongString regressions_sentence(const Changes *changes) {
    LongString words = {""};
    const Change *first = NULL;
    for (ChangeKind kind = CHANGE_SLOWER; kind <= CHANGE_ABSENT; kind++) {
        size_t count = 0;
        for (size_t i = 0; i < changes->count; i++) {
            count += changes->changes[i].kind == kind;
            if (count == 1 && !first)
                first = &changes->changes[i];
        }
        if (count > 0)
            APPEND(words.text, "%s%zu %s%s", words.text[0] ? ", " : "", count,
                   words.text[0] ? "" : "of the cases are ", change_names[kind]);
    }
    if (first)
        APPEND(words.text, " in the second run; the first is %s at %s (%s)",
               first->curve->name.text, format_size(first->position).text, modes[first->mode].name);
    return words;
}
