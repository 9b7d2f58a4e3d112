#include "report.h"

#include "merged_table.h"
#include "nodes.h"
#include "races.h"
#include "regressions.h"
#include "report/figures/figures.h"
#include "report/html.h"
#include "report/run/verdicts.h"
#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PLOTTED_RUNS = 12 };

static const Series *series_end(const Comparison *comparison) {
    return comparison->all_series + comparison->series_count;
}

static bool has_gpu(const RunSeries *entry) {
    return entry->crossings[MODE_RESIDENT].outcome != OUTCOME_NONE;
}

static Table crossings_table(const Comparison *comparison) {
    Table table = table_by_headline("workload|node");
    for (const Series *series = comparison->all_series; series < series_end(comparison); series++) {
        for (const RunSeries *entry = series->first; entry; entry = entry->next) {
            if (!has_gpu(entry))
                continue;
            table_text(&table, series_label(series).text);
            table_text(&table, comparison->runs[entry->run].name.text);
            FOR_EACH_HEADLINE (mode)
                table_text(&table, format_breakeven(entry->crossings[mode]).text);
            if (has_unknown(entry->crossings))
                table.footnote = unknown_meaning;
        }
    }
    return table;
}

static Table changes_table(const Comparison *comparison) {
    LongString headings = {"workload"};
    FOR_EACH_MODE (mode, ANY_MODE)
        APPEND(headings.text, "|>%s", modes[mode].label);
    Table table = table_start(headings.text);
    for (const Series *series = comparison->all_series; series < series_end(comparison); series++) {
        if (!comparison->changes || !series->first->next)
            continue;
        table_text(&table, series_label(series).text);
        FOR_EACH_MODE (mode, ANY_MODE)
            table_text(&table,
                       series->changes[mode] ? format_change(series->changes[mode]).text : "-");
    }
    return table;
}

typedef struct {
    const char *heading;
    Table table;
    const char *terms; /* what the page says of the words in it */
} Part;

/* On the page, the races stand between the parts on all nodes and those on each node by itself. */
enum { PARTS = 8, PARTS_ON_ALL_NODES = 4 };

static void find_parts(const Comparison *comparison, Part parts[PARTS]) {
    const Part all[PARTS] = {
        {"Which node to take, with tuned copies", choices_table(comparison, MODE_TUNED),
         "“Stay on a CPU” sets the best CPU of any node against the best GPU of any node: in its "
         "range a GPU first wins. “CPU only” is a node's processor without its GPU. A model is the "
         "trees or the weights, which are either copied for every call or kept on the GPU."},
        {"Which to take, with the data kept on the GPU", choices_table(comparison, MODE_RESIDENT),
         NULL},
        {"The nodes", nodes_table(comparison), NULL},
        {"How to ask for them", requests_table(comparison), NULL},
        {"Against its own node's CPU, each GPU starts to win at this size",
         crossings_table(comparison), breakeven_meaning},
        {"The same, merged over the runs of each kind of machine", merged_table(comparison), NULL},
        {"The second run against the first, at the largest size", changes_table(comparison),
         other_modes_meaning},
        {"What became worse, at any size", regressions_table(comparison->changes), NULL}};
    memcpy(parts, all, sizeof all);
}

static LongString warning_ids(const Warnings *warnings) {
    LongString ids = {""};
    for (size_t i = 0; i < warnings->count; i++)
        APPEND(ids.text, "%s%s", i ? " " : "", warnings->warnings[i].id);
    return ids;
}

static Table compare_data(const Comparison *comparison) {
    Table table = table_start("run|workload|params|mode|outcome|low|high|position|time_s|low_s|"
                              "high_s|change|time_ratio|warnings");
    for (size_t e = 0; e < comparison->entry_count; e++) {
        const RunSeries *entry = &comparison->entries[e];
        const Series *series = &comparison->all_series[entry->series];
        FOR_EACH_SLOT (mode, ANY_MODE) {
            Crossing crossing = entry->crossings[mode];
            Interval time_s = entry_time(comparison, entry, mode);
            const Change *change = entry->run > 0 ? series->changes[mode] : NULL;
            if (crossing.outcome == OUTCOME_NONE && isnan(time_s.value))
                continue;
            Params params = key_sweep_params(&series->key);
            const char *texts[] = {comparison->runs[entry->run].folder, series->key.workload,
                                   params.text, slot_name(mode), outcome_names[crossing.outcome]};
            const double numbers[] = {crossing.low ? (double)crossing.low : NAN,
                                      crossing.high ? (double)crossing.high : NAN,
                                      (double)series->position,
                                      time_s.value,
                                      time_s.low,
                                      time_s.high};
            for (size_t i = 0; i < COUNT_OF(texts); i++)
                table_text(&table, texts[i]);
            table_numbers(&table, numbers, COUNT_OF(numbers));
            table_text(&table, change_names[change ? change->kind : CHANGE_UNKNOWN]);
            table_number(&table, change ? change->ratio : NAN);
            table_text(&table, warning_ids(&comparison->runs[entry->run].warnings).text);
        }
    }
    return table;
}

bool compare_print(FILE *out, const Comparison *comparison, Format format, Error *error) {
    if (format != FORMAT_TABLE) {
        Table data = compare_data(comparison);
        return table_finish(&data, out, format, error);
    }
    bool printed = true;
    Part parts[PARTS];
    find_parts(comparison, parts);
    parts[0].table.footnote =
        "Tuned copies: the data goes to the GPU and back on every call, as quickly as pageable "
        "(malloc) memory allows. The size below which to stay on a CPU is where some node's GPU "
        "first beats every node's CPU. The page has each node's figures at every size.";
    text_print_wrapped(out, "", choice_sentence(comparison).text);
    for (size_t i = 0; i < PARTS; i++)
        printed &= table_finish_under(out, parts[i].heading, parts[i].table, error);
    return printed;
}

void compare_warn(FILE *out, const Comparison *comparison) {
    const char *gap = "\n";
    for (const ComparedRun *run = comparison->runs; run < comparison->runs + comparison->run_count;
         run++) {
        for (size_t i = 0; i < run->warnings.count; i++, gap = "") {
            const Warning *warning = &run->warnings.warnings[i];
            LongString words = {""};
            APPEND(words.text, "%.200s: %s %s", run->name.text, warning->cause, warning->remedy);
            fputs(gap, out);
            text_print_wrapped(out, "warning: ", words.text);
        }
    }
}

static void brackets_figure(Gallery *gallery, const Comparison *comparison, const Series *series) {
    const RunSeries *rows[MAX_PLOTTED_RUNS];
    size_t count = 0, left_out = 0;
    for (const RunSeries *entry = series->first; entry; entry = entry->next) {
        if (has_gpu(entry) && count < MAX_PLOTTED_RUNS)
            rows[count++] = entry;
        else
            left_out += has_gpu(entry);
    }
    Span sizes = {INFINITY, 0};
    Plot plot;
    if (count == 0 ||
        !plot_open_rows(&plot, gallery, short_string("compare-%.70s", series->name.text).text,
                        short_string("%.50s: where each GPU beats its own node’s CPU",
                                     series_label(series).text)
                            .text,
                        count))
        return;
    APPEND(plot.figure->caption, "A slow CPU also moves a bar to the left, so this does not rank "
                                 "the GPUs. Where there is no break-even, there is no bar.");
    if (left_out > 0)
        APPEND(plot.figure->caption, " Only the first %d nodes are drawn.", MAX_PLOTTED_RUNS);
    double shift = -0.5;
    FOR_EACH_HEADLINE (mode) {
        shift += 0.25;
        plot_series(&plot, modes[mode].label, mode_colours[mode]);
        for (size_t row = 0; row < count; row++) {
            Crossing crossing = rows[row]->crossings[mode];
            if (crossing.outcome != OUTCOME_CROSSES)
                continue;
            plot_row(&plot, crossing.best_guess, (double)row + shift, (double)crossing.low,
                     (double)crossing.high, "");
            sizes = (Span){fmin(sizes.low, (double)crossing.low),
                           fmax(sizes.high, (double)crossing.high)};
        }
    }
    for (size_t row = 0; row < count; row++)
        plot_row_label(&plot, row, comparison->runs[rows[row]->run].name.text);
    plot_axis(&plot, 'x', series->unit.text, widened(sizes, 1.5, 1.5), format_count);
    plot_close(&plot, "brackets.gp");
}

static void add_terms(const Page *page, const Comparison *comparison) {
    fputs("<ul class=\"quiet\">\n", page->out);
    for (size_t i = 0; i < HEADLINE_COUNT; i++) {
        html_element(page, "<li><b>", modes[headline_modes[i]].label, "</b>: ");
        html_element(page, "", headline_meanings[i], ".\n");
    }
    if (has_prices(comparison))
        fputs("<li><b>cost</b>: the time multiplied by the whole node's price for an hour, and in "
              "that price's unit.\n",
              page->out);
    fputs("</ul>\n", page->out);
}

static bool write_page(const Comparison *comparison, const Gallery *gallery, const char *path,
                       Error *error) {
    Page page;
    if (!html_open(&page, path, "Which node, and from what size?", gallery, error))
        return false;
    html_element(&page, "<p><b>", choice_sentence(comparison).text, "</b></p>\n");
    races_add_example(&page, comparison);
    add_terms(&page, comparison);
    Part parts[PARTS];
    find_parts(comparison, parts);
    for (size_t i = 0; i < PARTS; i++) {
        if (i == PARTS_ON_ALL_NODES)
            races_add_all(&page, comparison);
        html_table_explained(&page, 2, parts[i].heading, parts[i].terms, parts[i].table);
        if (i == PARTS_ON_ALL_NODES)
            html_figures(&page, NULL, NULL);
    }
    return html_close(&page);
}

bool compare_write(const Comparison *comparison, const char *folder, Error *plot_error,
                   Error *error) {
    if (!folder_create(folder, error) ||
        !table_save(compare_data(comparison), path_join(folder, "compare.csv").text, error) ||
        !table_save(merged_data(comparison), path_join(folder, "merged.csv").text, error) ||
        !table_save(choices_data(comparison), path_join(folder, "choices.csv").text, error))
        return false;
    /* A file left by an earlier comparison would describe other runs, so it is emptied. */
    Path regressions = path_join(folder, "regressions.csv");
    if ((comparison->changes || path_exists(regressions.text)) &&
        !table_save(regressions_data(comparison->changes), regressions.text, error))
        return false;
    Gallery *gallery = malloc(sizeof *gallery);
    if (!gallery)
        return FAIL_MEMORY(error);
    gallery_open(gallery, folder);
    for (size_t series = 0; series < comparison->series_count; series++)
        brackets_figure(gallery, comparison, &comparison->all_series[series]);
    bool drawn = gallery_draw(gallery, plot_error);
    bool written = write_page(comparison, drawn ? gallery : NULL,
                              path_join(folder, "compare.html").text, error);
    free(gallery);
    return written;
}
