#include "merged_table.h"

#include "merging.h"
#include "nodes.h"
#include "report/run/verdicts.h"

#include <stdlib.h>

typedef void AddMerged(Table *table, const Series *series, const ComparedRun *first,
                       const Merged *merged);

static void add_merged_words(Table *table, const Series *series, const ComparedRun *first,
                             const Merged *merged) {
    table_text(table, series_label(series).text);
    LongString runs = {""};
    APPEND(runs.text, "%zu like %s", merged->runs, first->name.text);
    table_text(table, runs.text);
    FOR_EACH_HEADLINE (mode)
        table_text(table, format_crossing(merged->crossings[mode]).text);
}

static void add_merged_data(Table *table, const Series *series, const ComparedRun *first,
                            const Merged *merged) {
    FOR_EACH_SLOT (mode, ON_GPU) {
        Crossing crossing = merged->crossings[mode];
        if (crossing.outcome == OUTCOME_NONE)
            continue;
        table_text(table, first->machine.text);
        table_number(table, (double)merged->runs);
        table_text(table, series->key.workload);
        table_text(table, key_sweep_params(&series->key).text);
        table_text(table, slot_name(mode));
        table_text(table, outcome_names[crossing.outcome]);
        table_number(table, (double)crossing.low);
        table_number(table, (double)crossing.high);
    }
}

static Table fill_merged(Table table, const Comparison *comparison, AddMerged *add) {
    Merged *by_kind = calloc(comparison->run_count, sizeof *by_kind);
    table.out_of_memory |= !by_kind;
    for (size_t i = 0; i < comparison->series_count && by_kind; i++) {
        merge_runs(comparison, &comparison->all_series[i], by_kind);
        for (size_t kind = 0; kind < comparison->run_count; kind++)
            if (by_kind[kind].runs > 1 &&
                by_kind[kind].crossings[MODE_RESIDENT].outcome != OUTCOME_NONE)
                add(&table, &comparison->all_series[i], &comparison->runs[kind], &by_kind[kind]);
    }
    free(by_kind);
    return table;
}

Table merged_table(const Comparison *comparison) {
    return fill_merged(table_by_headline("workload|runs"), comparison, add_merged_words);
}

Table merged_data(const Comparison *comparison) {
    return fill_merged(table_start("machine|runs|workload|params|mode|outcome|low|high"),
                       comparison, add_merged_data);
}
