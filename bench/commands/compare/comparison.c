#include "comparison.h"

#include "core/analysis/curves/curve_names.h"
#include "core/analysis/curves/interpolation.h"
#include "core/analysis/curves/interpolator.h"
#include "support/macros.h"
#include "support/memory.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

enum { MAX_SERIES = 1000 };

const LogMean no_time = {.log_mean = NAN, .freedom = 1};

/* A Series starts with its key, so either can be passed. */
static int compare_series(const void *left, const void *right) {
    return key_compare_problems(left, right);
}

/* The array has one spare element, which holds the candidate during the lookup. */
static bool find_series(Comparison *comparison, const Curve *curve, size_t *index, Error *error) {
    Series *next = &comparison->all_series[comparison->series_count];
    *next = (Series){.key = curve->key,
                     .suite = curve->suite,
                     .traits = curve->traits,
                     .unit = short_string("%s", curve->unit)};
    Series **found = (Series **)tsearch(next, &comparison->series_tree, compare_series);
    if (!found)
        return FAIL_MEMORY(error);
    *index = (size_t)(*found - comparison->all_series);
    if (*found == next)
        comparison->series_count++;
    return comparison->series_count <= MAX_SERIES ||
           FAIL(error, EXIT_USAGE, "the folders hold more than the limit of %d different sweeps",
                MAX_SERIES);
}

static bool add_entry(Comparison *comparison, size_t run, const Curve *curve, Error *error) {
    RunSeries *entries = memory_grow(comparison->entries, comparison->entry_count, sizeof *entries);
    if (!entries)
        return FAIL_MEMORY(error);
    comparison->entries = entries;
    RunSeries *entry = &entries[comparison->entry_count++];
    *entry = (RunSeries){.run = run, .points = calloc(curve->point_count, sizeof(SeriesPoint))};
    if (!entry->points)
        return FAIL_MEMORY(error);
    memcpy(entry->crossings, curve->crossings, sizeof entry->crossings);
    FOR_EACH_POINT (point, curve) {
        SeriesPoint *series_point = &entry->points[entry->count++];
        series_point->position = point->position;
        FOR_EACH_SLOT (mode, ANY_MODE)
            series_point->times[mode] = point->best[mode] ? point->best[mode]->mean : no_time;
    }
    return find_series(comparison, curve, &entry->series, error);
}

bool comparison_add(Comparison *comparison, const char *folder, const Analysis *analysis,
                    Error *error) {
    FOR_EACH_CURVE (curve, analysis)
        if (curve->point_count > 0 && !curve_is_microbenchmark(curve) &&
            !curve_is_secondary(curve) &&
            !add_entry(comparison, comparison->run_count, curve, error))
            return false;
    ComparedRun *run = &comparison->runs[comparison->run_count++];
    *run =
        (ComparedRun){folder,
                      .price = NAN,
                      .machine = machine_sentence(&analysis->results),
                      .warnings = warnings_of(analysis),
                      .date = short_string("%.10s", results_metadata(&analysis->results, "date")),
                      .gpu_memory_bytes = analysis->model.gpu_memory_bytes,
                      .finished = analysis_is_finished(analysis)};
    const char *threads = results_metadata(&analysis->results, "threads");
    run->cpu = short_string("%s thread%s of %s", threads, same(threads, "1") ? "" : "s",
                            results_metadata(&analysis->results, "cpu"));
    run->gpu = short_string("%s", results_metadata(&analysis->results, "gpu"));
    SET_TEXT(run->request.text, "%s", results_metadata(&analysis->results, "node_request"));
    while (!same(comparison->runs[run->kind].machine.text, run->machine.text))
        run->kind++;
    return true;
}

bool entry_is_ranked(const Comparison *comparison, const RunSeries *entry) {
    return comparison->runs[entry->run].finished || !comparison->all_series[entry->series].finished;
}

/* Of anything that starts with a position. */
static int compare_positions(const void *left, const void *right) {
    return ORDER(*(const size_t *)left, *(const size_t *)right);
}

static const SeriesPoint *point_at(const RunSeries *entry, size_t position) {
    return bsearch(&position, entry->points, entry->count, sizeof *entry->points,
                   compare_positions);
}

/* Picks the position at which to compare: the one that most runs measured, and among equals the
 * largest. Only the runs' last points are candidates, since those around a crossing differ from run
 * to run. */
static void choose_position(const Comparison *comparison, Series *series) {
    size_t max_runs = 0;
    for (const RunSeries *entry = series->first; entry; entry = entry->next) {
        if (!entry_is_ranked(comparison, entry))
            continue;
        size_t last = entry->points[entry->count - 1].position, runs = 0;
        for (const RunSeries *other = series->first; other; other = other->next)
            runs += entry_is_ranked(comparison, other) && point_at(other, last);
        if (runs > max_runs || (runs == max_runs && last > series->position)) {
            max_runs = runs;
            series->position = last;
        }
    }
}

static void add_race(Series *series, size_t position) {
    for (size_t i = 0; i < series->race_count; i++)
        if (series->races[i] == position)
            return;
    if (series->race_count < MAX_RACES)
        series->races[series->race_count++] = position;
}

static void choose_races(const Comparison *comparison, Series *series) {
    for (const RunSeries *entry = series->first; entry; entry = entry->next) {
        if (!entry_is_ranked(comparison, entry))
            continue;
        size_t first = entry->points[0].position, last = entry->points[entry->count - 1].position;
        bool holds_power = false;
        for (size_t power = 1; power && power <= last; power *= 4) {
            holds_power = power >= first;
            if (holds_power)
                add_race(series, power);
        }
        if (!holds_power)
            add_race(series, last);
    }
    qsort(series->races, series->race_count, sizeof *series->races, compare_positions);
}

static void link_entries(Comparison *comparison) {
    for (size_t i = comparison->entry_count; i-- > 0;) {
        RunSeries *entry = &comparison->entries[i];
        Series *series = &comparison->all_series[entry->series];
        entry->next = series->first;
        series->first = entry;
        series->finished |= comparison->runs[entry->run].finished;
    }
}

static void link_changes(Comparison *comparison, const Changes *changes) {
    comparison->changes = changes;
    for (size_t i = 0; changes && i < changes->count; i++) {
        const Change *change = &changes->changes[i];
        Series **series =
            (Series **)tfind(&change->curve->key, &comparison->series_tree, compare_series);
        if (series && (*series)->position == change->position && change->kind <= CHANGE_SLOWER)
            (*series)->changes[change->mode] = change;
    }
}

bool comparison_finish(Comparison *comparison, const Changes *changes, Error *error) {
    Curve *curves = calloc(comparison->series_count + 1, sizeof *curves);
    if (!curves)
        return FAIL_MEMORY(error);
    link_entries(comparison);
    for (size_t i = 0; i < comparison->series_count; i++) {
        Series *series = &comparison->all_series[i];
        choose_position(comparison, series);
        choose_races(comparison, series);
        curves[i] = (Curve){series->key, .suite = series->suite, .traits = series->traits};
    }
    curves_name(curves, comparison->series_count);
    for (size_t i = 0; i < comparison->series_count; i++)
        comparison->all_series[i].name = curves[i].name;
    link_changes(comparison, changes);
    free(curves);
    return true;
}

bool comparison_open(Comparison *comparison, size_t runs, Error *error) {
    *comparison = (Comparison){.runs = calloc(runs, sizeof(ComparedRun)),
                               .all_series = calloc(MAX_SERIES + 1, sizeof(Series))};
    return (comparison->runs && comparison->all_series) || FAIL_MEMORY(error);
}

void comparison_close(Comparison *comparison) {
    for (size_t i = 0; i < comparison->entry_count; i++)
        free(comparison->entries[i].points);
    tdestroy(comparison->series_tree, memory_free_nothing);
    free(comparison->entries);
    free(comparison->all_series);
    free(comparison->runs);
}

bool comparison_is_of_one_machine(const Comparison *comparison) {
    return comparison->run_count == 2 && comparison->runs[1].kind == 0;
}

/* How many of its points lie below that position. */
static size_t count_below(const RunSeries *entry, size_t position) {
    size_t low = 0, high = entry->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (entry->points[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

LogMean entry_log_mean(const RunSeries *entry, Mode mode, size_t position) {
    const SeriesPoint *first = entry->points, *end = first + entry->count;
    const SeriesPoint *above = first + count_below(entry, position), *below = above;
    while (above < end && isnan(above->times[mode].log_mean))
        above++;
    if (above < end && above->position == position)
        return above->times[mode];
    while (below > first && isnan(below[-1].times[mode].log_mean))
        below--;
    if (above == end || below == first)
        return no_time;
    below--;
    return log_mean_interpolate(
        below->times[mode], above->times[mode],
        log_fraction((double)below->position, (double)position, (double)above->position));
}

Interval entry_time(const Comparison *comparison, const RunSeries *entry, Mode mode) {
    const SeriesPoint *point = point_at(entry, comparison->all_series[entry->series].position);
    return log_mean_interval(point ? point->times[mode] : no_time);
}

ComparedRun *comparison_run_named(const Comparison *comparison, const char *name) {
    for (size_t i = 0; i < comparison->run_count; i++)
        if (same(comparison->runs[i].name.text, name))
            return &comparison->runs[i];
    return NULL;
}
