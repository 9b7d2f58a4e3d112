#include "compare.h"

#include "figures.h"
#include "html.h"
#include "regressions.h"
#include "shifts.h"
#include "verdicts.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PLOTTED_RUNS = 12 };

static const Topic *topics_end(const Comparison *comparison) {
    return comparison->topics + comparison->topic_count;
}

static Sentence warning_ids(const Warnings *warnings) {
    Sentence ids = {""};
    for (size_t i = 0; i < warnings->count; i++)
        APPEND(ids.text, "%s%s", i ? " " : "", warnings->warnings[i].id);
    return ids;
}

static Table runs_table(const Comparison *comparison) {
    Table table = table_start("run|machine");
    for (size_t i = 0; i < comparison->run_count; i++) {
        table_text(&table, comparison->runs[i].folder);
        table_text(&table, comparison->runs[i].machine.text);
    }
    return table;
}

static Table crossings_table(const Comparison *comparison) {
    Table table = table_by_headline("workload|run");
    for (const Topic *topic = comparison->topics; topic < topics_end(comparison); topic++) {
        for (const Entry *entry = topic->first; entry; entry = entry->next) {
            table_text(&table, topic->name.text);
            table_text(&table, comparison->runs[entry->run].folder);
            FOR_EACH_HEADLINE (mode)
                table_text(&table, format_crossing(entry->crossings[mode]).text);
        }
    }
    return table;
}

static void name_racer(Sentence *words, const Comparison *comparison, Racer racer) {
    const Contender *run = &comparison->runs[racer.entry->run];
    APPEND(words->text, "%s of %s%s", racer.mode == MODE_HOST ? "CPU" : "GPU", run->folder,
           run->finished ? "" : " (unfinished)");
}

static void add_race(Table *table, const Comparison *comparison, Race race) {
    if (!race.fastest.entry) {
        table_text(table, "-");
        table_text(table, "-");
        return;
    }
    Sentence words = {""};
    APPEND(words.text, "%s", race.ties ? "tie: " : "");
    name_racer(&words, comparison, race.fastest);
    if (race.ties) {
        APPEND(words.text, ", ");
        name_racer(&words, comparison, race.runner_up);
    }
    if (race.ties > 1)
        APPEND(words.text, " and %zu more", race.ties - 1);
    table_text(table, words.text);
    Interval time_s = entry_time(comparison, race.fastest.entry, race.fastest.mode);
    table_text(table, format_seconds(time_s.value).text);
}

static Table fastest_table(const Comparison *comparison) {
    static const unsigned races[] = {1 << MODE_PAGEABLE | 1 << MODE_STAGED, 1 << MODE_RESIDENT};
    Table table =
        table_start("workload|>at|from ordinary memory|>time|with the data in place|>time");
    for (const Topic *topic = comparison->topics; topic < topics_end(comparison); topic++) {
        table_text(&table, topic->name.text);
        table_text(&table, format_size(topic->position).text);
        for (size_t i = 0; i < COUNT_OF(races); i++)
            add_race(&table, comparison, comparison_race(comparison, topic, races[i]));
    }
    return table;
}

static Table changes_table(const Comparison *comparison) {
    Table table = table_by_modes("workload", ANY_MODE);
    for (const Topic *topic = comparison->topics; topic < topics_end(comparison); topic++) {
        if (!comparison->changes || !topic->first->next)
            continue;
        table_text(&table, topic->name.text);
        FOR_EACH_MODE (mode, ANY_MODE)
            table_text(&table,
                       topic->changes[mode] ? format_change(topic->changes[mode]).text : "-");
    }
    return table;
}

static Table worse_table(const Comparison *comparison) {
    return regressions_table(comparison->changes);
}

static const struct {
    const char *heading;
    Table (*build)(const Comparison *);
} sections[] = {{"The runs", runs_table},
                {"The fastest device, at the largest size that most runs reached", fastest_table},
                {"The GPU wins from a size between", crossings_table},
                {"The same, merged over the runs of each kind of machine", merged_table},
                {"The second run against the first, at that largest size", changes_table},
                {"What became worse, at any size", worse_table}};

static Table compare_data(const Comparison *comparison, const Warnings *warnings) {
    Table table = table_start("run|workload|params|mode|outcome|low|high|position|time_s|low_s|"
                              "high_s|change|time_ratio|warnings");
    for (size_t e = 0; e < comparison->entry_count; e++) {
        const Entry *entry = &comparison->entries[e];
        const Topic *topic = &comparison->topics[entry->topic];
        FOR_EACH_MODE (mode, ANY_MODE) {
            Crossing crossing = entry->crossings[mode];
            Interval time_s = entry_time(comparison, entry, mode);
            const Change *change = entry->run > 0 ? topic->changes[mode] : NULL;
            if (crossing.outcome == OUTCOME_NONE && isnan(time_s.value))
                continue;
            Params params = key_sweep_params(&topic->key);
            const char *texts[] = {comparison->runs[entry->run].folder, topic->key.workload,
                                   params.text, modes[mode].name, outcome_names[crossing.outcome]};
            const double numbers[] = {crossing.low ? (double)crossing.low : NAN,
                                      crossing.high ? (double)crossing.high : NAN,
                                      (double)topic->position,
                                      time_s.value,
                                      time_s.low,
                                      time_s.high};
            for (size_t i = 0; i < COUNT_OF(texts); i++)
                table_text(&table, texts[i]);
            for (size_t i = 0; i < COUNT_OF(numbers); i++)
                table_number(&table, numbers[i]);
            table_text(&table, change_names[change ? change->kind : CHANGE_UNKNOWN]);
            table_number(&table, change ? change->ratio : NAN);
            table_text(&table, warning_ids(&warnings[entry->run]).text);
        }
    }
    return table;
}

bool compare_print(FILE *out, const Comparison *comparison, const Warnings *warnings, Format format,
                   Error *error) {
    if (format != FORMAT_TABLE) {
        Table data = compare_data(comparison, warnings);
        return table_finish(&data, out, format, error);
    }
    bool printed = true;
    for (size_t i = 0; i < COUNT_OF(sections) && printed; i++) {
        Table table = sections[i].build(comparison);
        bool has_rows = table_has_rows(&table);
        if (has_rows)
            fprintf(out, "%s%s:\n\n", i ? "\n" : "", sections[i].heading);
        printed = table_finish(&table, has_rows ? out : NULL, format, error);
    }
    return printed;
}

static Sentence warning_of_run(const Contender *run, const Warning *warning) {
    Sentence words = {""};
    APPEND(words.text, "%.200s: %s %s", run->folder, warning->cause, warning->remedy);
    return words;
}

void compare_warn(FILE *out, const Comparison *comparison, const Warnings *warnings) {
    const char *gap = "\n";
    for (size_t run = 0; run < comparison->run_count; run++) {
        for (size_t i = 0; i < warnings[run].count; i++, gap = "") {
            fputs(gap, out);
            text_print_wrapped(
                out, "warning: ",
                warning_of_run(&comparison->runs[run], &warnings[run].warnings[i]).text);
        }
    }
}

/* The end of a path says most. */
static const char *label_of(const char *folder) {
    const char *label = folder + (strlen(folder) > 24 ? strlen(folder) - 24 : 0);
    while ((*label & 0xC0) == 0x80)
        label++;
    return label;
}

static void brackets_figure(Gallery *gallery, const Comparison *comparison, size_t index) {
    const Topic *topic = &comparison->topics[index];
    Span sizes = {INFINITY, 0};
    Plot plot;
    if (!plot_open(&plot, gallery, short_text("compare-%.70s", topic->name.text).text,
                   short_text("%.50s: from what size the GPU wins", topic->name.text).text))
        return;
    APPEND(plot.figure->caption,
           "Further left is better for the GPU. A mode that does not cross has no bar.");
    if (comparison->run_count > MOST_PLOTTED_RUNS)
        APPEND(plot.figure->caption, " Only the first %d runs are drawn.", MOST_PLOTTED_RUNS);
    double shift = -0.4;
    FOR_EACH_HEADLINE (mode) {
        shift += 0.16;
        plot_series(&plot, modes[mode].label, mode_colours[mode]);
        for (const Entry *entry = topic->first; entry; entry = entry->next) {
            Crossing crossing = entry->crossings[mode];
            if (entry->run >= MOST_PLOTTED_RUNS || crossing.outcome != OUTCOME_CROSSES)
                continue;
            plot_row(&plot, crossing.best_guess, (double)entry->run + shift, (double)crossing.low,
                     (double)crossing.high, label_of(comparison->runs[entry->run].folder));
            sizes = (Span){fmin(sizes.low, (double)crossing.low),
                           fmax(sizes.high, (double)crossing.high)};
        }
    }
    fprintf(plot.script, "set yrange [%g:-0.5]\n",
            fmin((double)comparison->run_count, MOST_PLOTTED_RUNS) - 0.5);
    plot_axis(&plot, 'x', topic->unit.text, widened(sizes, 1.5, 1.5), format_count);
    plot_close(&plot, "brackets.gp");
}

static bool write_page(const Comparison *comparison, const Warnings *warnings,
                       const Gallery *gallery, const char *path, Error *error) {
    Page page;
    if (!html_open(&page, path, "Which machine, and from what size?", gallery, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        Table table = sections[i].build(comparison);
        if (table_has_rows(&table))
            html_element(&page, "<h2>", sections[i].heading, "</h2>\n");
        html_table(&page, table);
    }
    for (size_t run = 0; run < comparison->run_count; run++)
        for (size_t i = 0; i < warnings[run].count; i++)
            html_element(&page, "<p class=\"warning\"><b>Warning.</b> ",
                         warning_of_run(&comparison->runs[run], &warnings[run].warnings[i]).text,
                         "</p>\n");
    html_figures(&page, NULL, NULL);
    return html_close(&page);
}

bool compare_write(const Comparison *comparison, const Warnings *warnings, const char *folder,
                   Error *undrawn, Error *error) {
    if (!folder_create(folder, error))
        return false;
    Table data = compare_data(comparison, warnings);
    if (!table_save(&data, path_join(folder, "compare.csv").text, error))
        return false;
    data = merged_data(comparison);
    if (!table_save(&data, path_join(folder, "merged.csv").text, error))
        return false;
    if (comparison->changes) {
        data = regressions_data(comparison->changes);
        if (!table_save(&data, path_join(folder, "regressions.csv").text, error))
            return false;
    }
    Gallery *gallery = malloc(sizeof *gallery);
    if (!gallery)
        return FAIL_MEMORY(error);
    gallery_open(gallery, folder);
    for (size_t topic = 0; topic < comparison->topic_count; topic++)
        brackets_figure(gallery, comparison, topic);
    bool drawn = gallery_draw(gallery, undrawn);
    bool written = write_page(comparison, warnings, drawn ? gallery : NULL,
                              path_join(folder, "compare.html").text, error);
    free(gallery);
    return written;
}
