#include "nodes.h"

#include "ranking.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

static bool has_prices(const Comparison *comparison) {
    for (size_t i = 0; i < comparison->run_count; i++)
        if (!isnan(comparison->runs[i].price))
            return true;
    return false;
}

static void name_candidate(LongString *words, const Comparison *comparison, Candidate candidate) {
    const ComparedRun *run = &comparison->runs[candidate.entry->run];
    APPEND(words->text, "%s of %s%s", candidate.mode == MODE_HOST ? "CPU" : "GPU", run->name.text,
           run->finished ? "" : " (unfinished)");
}

static LongString ranking_in_words(const Comparison *comparison, Ranking ranking) {
    LongString words = {""};
    if (!ranking.best.entry)
        return (LongString){"-"};
    APPEND(words.text, "%s", ranking.ties ? "tie: " : "");
    name_candidate(&words, comparison, ranking.best);
    if (ranking.ties) {
        APPEND(words.text, ", ");
        name_candidate(&words, comparison, ranking.runner_up);
    }
    if (ranking.ties > 1)
        APPEND(words.text, " and %zu more", ranking.ties - 1);
    if (ranking.ranked_runs == 1 && comparison->run_count > 1)
        APPEND(words.text, " (unopposed)");
    return words;
}

static ShortString cpu_range_in_words(Crossing crossing) {
    ShortString low = format_size(crossing.low), high = format_size(crossing.high);
    switch (crossing.outcome) {
    case OUTCOME_NONE:
        return short_string("-");
    case OUTCOME_CROSSES:
        return short_string("below %s–%s", low.text, high.text);
    case OUTCOME_ALWAYS:
        return short_string("at no size from %s", low.text);
    case OUTCOME_NEVER:
        return short_string("at every size up to %s", high.text);
    default:
        return short_string("unclear over %s–%s", low.text, high.text);
    }
}

Table choices_table(const Comparison *comparison, Mode mode) {
    bool priced = has_prices(comparison);
    Table table = table_start(
        priced ? "workload|stay on a CPU|>at size|the quickest|>time|the cheapest|>a million calls"
               : "workload|stay on a CPU|>at size|the quickest|>time");
    for (size_t i = 0; i < comparison->series_count; i++) {
        RankingScope scope = {comparison, &comparison->all_series[i], mode, false};
        Crossing crossing;
        table.out_of_memory |= !ranking_crossing(scope, &crossing);
        table_text(&table, series_label(scope.series).text);
        table_text(&table, cpu_range_in_words(crossing).text);
        table_text(&table, format_size(scope.series->position).text);
        Ranking ranking = ranking_of(scope);
        table_text(&table, ranking_in_words(comparison, ranking).text);
        table_text(&table, ranking.best.entry ? format_seconds(ranking.score).text : "-");
        if (!priced)
            continue;
        scope.by_cost = true;
        ranking = ranking_of(scope);
        table_text(&table, ranking_in_words(comparison, ranking).text);
        table_text(&table, ranking.best.entry ? format_figure(1e6 * ranking.score).text : "-");
    }
    return table;
}

static const char *full_name(const ComparedRun *run) {
    return run->is_named ? run->name.text : run->folder;
}

static void add_ranking_data(Table *table, RankingScope scope) {
    Ranking ranking = ranking_of(scope);
    const RunSeries *entry = ranking.best.entry;
    table_text(table, entry ? full_name(&scope.comparison->runs[entry->run]) : "");
    table_text(table, entry ? side_names[ranking.best.mode == MODE_HOST ? BE_CPU : BE_GPU] : "");
    table_number(table, entry ? (double)ranking.ties : NAN);
    table_number(table, ranking.score);
}

static void add_choice_data(Table *table, RankingScope scope) {
    Crossing crossing;
    table->out_of_memory |= !ranking_crossing(scope, &crossing);
    table_text(table, scope.series->key.workload);
    table_text(table, key_sweep_params(&scope.series->key).text);
    table_text(table, modes[scope.gpu_mode].label);
    table_text(table, outcome_names[crossing.outcome]);
    table_number(table, crossing.low ? (double)crossing.low : NAN);
    table_number(table, crossing.high ? (double)crossing.high : NAN);
    table_number(table, (double)scope.series->position);
    add_ranking_data(table, scope);
    scope.by_cost = true;
    add_ranking_data(table, scope);
}

Table choices_data(const Comparison *comparison) {
    Table table = table_start(
        "workload|params|data|outcome|low|high|position|quickest|"
        "quickest_side|quickest_ties|time_s|cheapest|cheapest_side|cheapest_ties|price");
    for (size_t i = 0; i < comparison->series_count; i++) {
        const Series *series = &comparison->all_series[i];
        add_choice_data(&table, (RankingScope){comparison, series, MODE_TUNED, false});
        add_choice_data(&table, (RankingScope){comparison, series, MODE_RESIDENT, false});
    }
    return table;
}

LongString warning_ids(const Warnings *warnings) {
    LongString ids = {""};
    for (size_t i = 0; i < warnings->count; i++)
        APPEND(ids.text, "%s%s", i ? " " : "", warnings->warnings[i].id);
    return ids;
}

Table nodes_table(const Comparison *comparison, const Warnings *warnings) {
    bool priced = has_prices(comparison);
    Table table = table_start(
        short_string("node|machine|>GPU memory|>measured|%swarnings", priced ? ">an hour|" : "")
            .text);
    for (size_t i = 0; i < comparison->run_count; i++) {
        const ComparedRun *run = &comparison->runs[i];
        table_text(&table, run->name.text);
        table_text(&table, run->machine.text);
        table_text(&table,
                   run->gpu_memory_bytes > 0 ? format_bytes(run->gpu_memory_bytes).text : "-");
        table_text(&table, run->date.text);
        if (priced)
            table_number(&table, run->price);
        table_text(&table, warning_ids(&warnings[i]).text);
    }
    return table;
}

Table requests_table(const Comparison *comparison) {
    Table table = table_start("node|request");
    for (const ComparedRun *run = comparison->runs; run < comparison->runs + comparison->run_count;
         run++) {
        if (!run->request.text[0])
            continue;
        table_text(&table, run->name.text);
        table_text(&table, run->request.text);
    }
    return table;
}

ShortString series_label(const Series *series) {
    return sweep_label(series->name, series->traits, &series->key);
}
