#include "nodes.h"

#include "report/escape.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

bool has_prices(const Comparison *comparison) {
    for (size_t i = 0; i < comparison->run_count; i++)
        if (!isnan(comparison->runs[i].price))
            return true;
    return false;
}

static void name_device(LongString *words, const ComparedRun *run, bool is_cpu) {
    APPEND(words->text, "%s (%s%s)", run->name.text, is_cpu ? "CPU only" : "GPU",
           run->finished ? "" : ", unfinished");
}

static void name_candidate(LongString *words, const Comparison *comparison, Candidate candidate) {
    name_device(words, &comparison->runs[candidate.entry->run], candidate.mode == MODE_HOST);
}

LongString ranking_in_words(const Comparison *comparison, Ranking ranking) {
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
        APPEND(words.text, ", with no rival");
    else if (ranking.ranked_runs < comparison->run_count)
        APPEND(words.text, ", of %zu nodes", ranking.ranked_runs);
    return words;
}

/* The workloads that one device leads, alone or in a tie; and those where its figure is least. */
typedef struct {
    size_t led, won;
} Record;

/* `records` has each run's CPU, and then its GPU. Returns how many workloads count. */
static size_t count_leads(const Comparison *comparison, bool by_cost, bool needs_rival,
                          Record *records) {
    size_t workloads = 0;
    for (size_t i = 0; i < comparison->series_count; i++) {
        RankingScope scope = {comparison, &comparison->all_series[i], MODE_TUNED, by_cost, 0};
        bool counts = false;
        for (const RunSeries *entry = scope.series->first; entry; entry = entry->next) {
            for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
                Candidate device = {entry, side == BE_CPU ? MODE_HOST : MODE_TUNED};
                Standing standing = standing_of(scope, device, needs_rival);
                Record *record = &records[2 * entry->run + (side == BE_GPU)];
                counts |= standing != STANDING_ABSENT;
                record->led += standing >= STANDING_TIED;
                record->won += standing == STANDING_FIRST;
            }
        }
        workloads += counts;
    }
    return workloads;
}

static void say_best_record(LongString *words, const Comparison *comparison, const Record *records,
                            bool by_cost, size_t workloads) {
    size_t devices = 2 * comparison->run_count, best = 0, equals = 0;
    for (size_t i = 0; i < devices; i++)
        if (records[i].led > records[best].led ||
            (records[i].led == records[best].led && records[i].won > records[best].won))
            best = i;
    for (size_t i = 0; i < devices; i++)
        equals += i != best && records[i].led == records[best].led;
    APPEND(words->text, "%s",
           by_cost ? " Node " : "At the largest sizes, with the copies counted, node ");
    name_device(words, &comparison->runs[best / 2], best % 2 == 0);
    APPEND(words->text, " is the %s, or ties, for %zu of %zu workload%s",
           by_cost ? "cheapest" : "quickest", records[best].led, workloads,
           workloads > 1 ? "s" : "");
    if (equals > 0)
        APPEND(words->text, "; so %s %zu other%s", equals > 1 ? "are" : "is", equals,
               equals > 1 ? "s" : "");
    APPEND(words->text, ".");
}

static void say_leader(LongString *words, const Comparison *comparison, bool by_cost) {
    Record *records = calloc(2 * comparison->run_count + 1, sizeof *records);
    size_t workloads = records ? count_leads(comparison, by_cost, true, records) : 0;
    if (records && workloads == 0)
        workloads = count_leads(comparison, by_cost, false, records);
    if (workloads > 0)
        say_best_record(words, comparison, records, by_cost, workloads);
    free(records);
}

static void say_unpriced(LongString *words, const Comparison *comparison) {
    enum { MAX_NAMED = 3 };
    size_t count = 0;
    for (size_t i = 0; i < comparison->run_count; i++)
        if (isnan(comparison->runs[i].price) && ++count <= MAX_NAMED)
            APPEND(words->text, "%s node %s", count > 1 ? "," : " The costs leave out",
                   comparison->runs[i].name.text);
    if (count > MAX_NAMED)
        APPEND(words->text, " and %zu more", count - MAX_NAMED);
    if (count > 0)
        APPEND(words->text, ", which %s no price.", count > 1 ? "have" : "has");
}

LongString choice_sentence(const Comparison *comparison) {
    LongString words = {""};
    say_leader(&words, comparison, false);
    if (has_prices(comparison)) {
        say_leader(&words, comparison, true);
        say_unpriced(&words, comparison);
    }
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
    case OUTCOME_UNKNOWN:
        return short_string("unknown: only our port lost");
    default:
        return short_string("unclear over %s–%s", low.text, high.text);
    }
}

static void add_choice(Table *table, RankingScope scope, const char *cpu_range) {
    const Comparison *comparison = scope.comparison;
    Ranking ranking = ranking_of(scope);
    table_link(table, series_label(scope.series).text,
               1 + (size_t)(scope.series - comparison->all_series));
    table_text(table, cpu_range);
    table_text(table, series_size(scope.series, scope.position).text);
    table_text(table, ranking_in_words(comparison, ranking).text);
    table_text(table, seconds_or_dash(ranking.score).text);
    if (!has_prices(comparison))
        return;
    scope.by_cost = true;
    ranking = ranking_of(scope);
    table_text(table, ranking_in_words(comparison, ranking).text);
    table_text(table, ranking.best.entry ? format_figure(1e6 * ranking.score).text : "-");
}

/* Besides the largest size, the largest with a rival gets a row. So does the last size of a node
 * that is the quickest there, which the rows above it would hide. */
static bool has_row(RankingScope scope) {
    const RunSeries *quickest = ranking_of(scope).best.entry;
    return quickest && (scope.position == largest_shared_race(scope, quickest, quickest) ||
                        scope.position == largest_race(scope, 2));
}

Table choices_table(const Comparison *comparison, Mode mode) {
    LongString headings = {"workload|stay on a CPU|>at size|the quickest|>one call"};
    APPEND(headings.text, "%s", has_prices(comparison) ? "|the cheapest|>cost of 1M calls" : "");
    Table table = table_start(headings.text);
    for (size_t i = 0; i < comparison->series_count; i++) {
        RankingScope scope = {comparison, &comparison->all_series[i], mode, false, 0};
        Crossing crossing;
        table.out_of_memory |= !ranking_crossing(scope, &crossing);
        for (size_t race = 0; race < scope.series->race_count; race++) {
            scope.position = scope.series->races[race];
            if (has_row(scope))
                add_choice(&table, scope, cpu_range_in_words(crossing).text);
        }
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
    scope.position = largest_race(scope, 1);
    size_t nodes = ranking_of(scope).ranked_runs;
    table_number(table, scope.position ? (double)scope.position : NAN);
    add_ranking_data(table, scope);
    scope.by_cost = true;
    add_ranking_data(table, scope);
    table_number(table, (double)nodes);
}

Table choices_data(const Comparison *comparison) {
    Table table = table_start(
        "workload|params|data|outcome|low|high|position|quickest|"
        "quickest_side|quickest_ties|time_s|cheapest|cheapest_side|cheapest_ties|price|nodes");
    for (size_t i = 0; i < comparison->series_count; i++) {
        const Series *series = &comparison->all_series[i];
        add_choice_data(&table, (RankingScope){comparison, series, MODE_TUNED, false, 0});
        add_choice_data(&table, (RankingScope){comparison, series, MODE_RESIDENT, false, 0});
    }
    return table;
}

Table nodes_table(const Comparison *comparison) {
    bool priced = has_prices(comparison), has_caveats = false;
    for (size_t i = 0; i < comparison->run_count; i++)
        has_caveats |= warnings_caveats(&comparison->runs[i].warnings).text[0] != '\0';
    Table table = table_start(short_string("node|CPU|GPU|>GPU memory|>measured%s%s",
                                           priced ? "|>price of an hour" : "",
                                           has_caveats ? "|read with care" : "")
                                  .text);
    for (size_t i = 0; i < comparison->run_count; i++) {
        const ComparedRun *run = &comparison->runs[i];
        table_text(&table, run->name.text);
        table_text(&table, run->cpu.text);
        table_text(&table, run->gpu.text[0] ? run->gpu.text : "none");
        table_text(&table,
                   run->gpu_memory_bytes > 0 ? format_bytes(run->gpu_memory_bytes).text : "-");
        table_text(&table, run->date.text);
        if (priced)
            table_text(&table, isnan(run->price) ? "not given" : number_text(run->price).text);
        if (has_caveats)
            table_text(&table, warnings_caveats(&run->warnings).text);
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

ShortString series_size(const Series *series, size_t position) {
    ShortString size = format_size(position);
    if (!same(series->unit.text, "size"))
        APPEND(size.text, " (%.60s)", series->unit.text);
    return size;
}

ShortString series_label(const Series *series) {
    return sweep_label(series->name, series->traits, &series->key);
}
