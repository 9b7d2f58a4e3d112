#include "races.h"

#include "nodes.h"
#include "support/macros.h"

#include <math.h>

static const struct {
    Mode mode;
    const char *class;
} bars[] = {{MODE_HOST, "cpu"}, {MODE_TUNED, "copies"}, {MODE_RESIDENT, "kernel"}};

static double value_of(RankingScope scope, const RunSeries *entry, Mode mode) {
    return exp(score_of(scope, (Candidate){entry, mode}).log_mean);
}

/* The longest bar, unless that would leave the leaders' too short to compare. */
static double scale_of(RankingScope scope) {
    enum { MAX_TIMES_THE_BEST = 8 };
    double most = 0;
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next)
        for (size_t i = 0; i < COUNT_OF(bars); i++)
            most = fmax(most, value_of(scope, entry, bars[i].mode));
    return fmin(most, MAX_TIMES_THE_BEST * ranking_of(scope).score);
}

static void add_bar(Table *table, RankingScope scope, const RunSeries *entry, size_t bar,
                    double scale) {
    const ComparedRun *run = &scope.comparison->runs[entry->run];
    double value = value_of(scope, entry, bars[bar].mode);
    if (isnan(value))
        table_text(table, bars[bar].mode != MODE_HOST && !run->gpu.text[0] ? "no GPU"
                          : scope.by_cost && isnan(run->price)             ? "no price"
                                                                           : not_measured);
    else
        table_bar(table, (scope.by_cost ? format_figure(1e6 * value) : format_seconds(value)).text,
                  bars[bar].class, value / scale);
}

static void add_chart(Page *page, RankingScope scope) {
    Table table = table_start("node|CPU only|GPU, tuned copies|kept on the GPU");
    double scale = scale_of(scope);
    for (const RunSeries *entry = scope.series->first; entry; entry = entry->next) {
        if (!entry_is_ranked(scope.comparison, entry))
            continue;
        table_text(&table, scope.comparison->runs[entry->run].name.text);
        for (size_t bar = 0; bar < COUNT_OF(bars); bar++)
            add_bar(&table, scope, entry, bar, scale);
    }
    fprintf(page->out, "<figure><b>%s</b>",
            scope.by_cost ? "Cost of a million calls" : "Time of one call");
    html_table(page, table);
    fputs("</figure>\n", page->out);
}

static void add_charts(Page *page, RankingScope scope) {
    fputs("<div class=\"figures\">\n", page->out);
    add_chart(page, scope);
    scope.by_cost = true;
    if (has_prices(scope.comparison))
        add_chart(page, scope);
    fputs("</div>\n", page->out);
}

/* At the largest size that so many runs have. */
static RankingScope largest_scope(const Comparison *comparison, size_t series, size_t runs) {
    RankingScope scope = {comparison, &comparison->all_series[series], MODE_TUNED, false, 0};
    scope.position = largest_race(scope, runs);
    return scope;
}

void races_add_example(Page *page, const Comparison *comparison) {
    RankingScope scope = {0};
    for (size_t runs = 2; runs > 0; runs--)
        for (size_t i = 0; i < comparison->series_count && !scope.position; i++)
            scope = largest_scope(comparison, i, runs);
    if (!scope.position)
        return;
    html_element(page, "<p>For example, ", series_label(scope.series).text, " at size ");
    html_element(page, "", series_size(scope.series, scope.position).text,
                 ". Shorter is better, and a pointed bar runs off the scale.</p>\n");
    add_charts(page, scope);
}

static void add_race(Page *page, RankingScope scope, bool is_open) {
    Ranking ranking = ranking_of(scope);
    if (!ranking.best.entry)
        return;
    fprintf(page->out, "<details%s><summary><b>%s</b>", is_open ? " open" : "",
            format_size(scope.position).text);
    html_element(page, ": ", ranking_in_words(scope.comparison, ranking).text, ", ");
    fputs(format_seconds(ranking.score).text, page->out);
    RankingScope by_cost = scope;
    by_cost.by_cost = true;
    ranking = ranking_of(by_cost);
    if (ranking.best.entry)
        html_element(page, ". Cheapest: ", ranking_in_words(scope.comparison, ranking).text, "");
    fputs("</summary>\n", page->out);
    add_charts(page, scope);
    fputs("</details>\n", page->out);
}

void races_add_all(Page *page, const Comparison *comparison) {
    fputs("<h2>Every node, size by size</h2>\n<p class=\"quiet\">Each line names the quickest with "
          "tuned copies, and opens to show all nodes. The sizes are fixed, so no node changes "
          "another's figures. Between a node's own sizes, its time is interpolated.</p>\n",
          page->out);
    for (size_t i = 0; i < comparison->series_count; i++) {
        RankingScope scope = largest_scope(comparison, i, 2);
        size_t shown = scope.position ? scope.position : largest_race(scope, 1);
        fprintf(page->out, "<h3 id=\"section%zu\">", i + 1);
        html_element(page, "", series_label(scope.series).text, "</h3>\n");
        const char *meaning = workload_meaning(&scope.series->key, scope.series->suite);
        html_element(page, "<p class=\"quiet\">", meaning, *meaning ? "; by " : "by ");
        html_element(page, "", scope.series->unit.text, "</p>\n");
        for (size_t race = scope.series->race_count; race-- > 0;) {
            scope.position = scope.series->races[race];
            add_race(page, scope, scope.position == shown);
        }
    }
}
