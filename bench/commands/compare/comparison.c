#include "comparison.h"

#include "core/analysis/curves/curve_names.h"
#include "support/macros.h"
#include "support/memory.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

enum { MOST_TOPICS = 1000 };

/* A topic starts with its key. */
static int compare_topics(const void *left, const void *right) {
    return key_compare_problems(left, right);
}

/* The array has room for one more than the limit, where a topic stands while it is looked up. */
static bool find_topic(Comparison *comparison, const Curve *curve, size_t *index, Error *error) {
    Topic *next = &comparison->topics[comparison->topic_count];
    *next = (Topic){.key = curve->key,
                    .suite = curve->suite,
                    .traits = curve->traits,
                    .unit = short_text("%s", curve->unit)};
    Topic **found = (Topic **)tsearch(next, &comparison->topic_tree, compare_topics);
    if (!found)
        return FAIL_MEMORY(error);
    *index = (size_t)(*found - comparison->topics);
    comparison->topic_count += *found == next;
    return comparison->topic_count <= MOST_TOPICS ||
           FAIL(error, EXIT_USAGE, "the folders hold more than the limit of %d different sweeps",
                MOST_TOPICS);
}

static bool add_entry(Comparison *comparison, size_t run, const Curve *curve, Error *error) {
    Entry *entries = memory_grow(comparison->entries, comparison->entry_count, sizeof *entries);
    if (!entries)
        return FAIL_MEMORY(error);
    comparison->entries = entries;
    Entry *entry = &entries[comparison->entry_count++];
    *entry = (Entry){.run = run, .sightings = calloc(curve->point_count, sizeof(Sighting))};
    if (!entry->sightings)
        return FAIL_MEMORY(error);
    memcpy(entry->crossings, curve->crossings, sizeof entry->crossings);
    FOR_EACH_POINT (point, curve) {
        Sighting *sighting = &entry->sightings[entry->count++];
        sighting->position = point->position;
        FOR_EACH_SLOT (mode, ANY_MODE)
            sighting->times[mode] =
                point->best[mode] ? point->best[mode]->estimate : (Estimate){NAN, 0, 1};
    }
    return find_topic(comparison, curve, &entry->topic, error);
}

bool comparison_add(Comparison *comparison, const char *folder, Sentence machine,
                    const Analysis *analysis, Error *error) {
    FOR_EACH_CURVE (curve, analysis)
        if (curve->point_count > 0 && !curve_is_probe(curve) && !curve_is_aside(curve) &&
            !add_entry(comparison, comparison->run_count, curve, error))
            return false;
    Contender *run = &comparison->runs[comparison->run_count++];
    *run = (Contender){folder,
                       .price = NAN,
                       .machine = machine,
                       .date = short_text("%.10s", results_fact(&analysis->results, "date")),
                       .gpu_memory_bytes = analysis->model.gpu_memory_bytes,
                       .finished = analysis_is_finished(analysis)};
    SET_TEXT(run->name.text, "%s", folder);
    SET_TEXT(run->request.text, "%s", results_fact(&analysis->results, "node_request"));
    while (!same(comparison->runs[run->kind].machine.text, machine.text))
        run->kind++;
    return true;
}

bool entry_takes_part(const Comparison *comparison, const Entry *entry) {
    return comparison->runs[entry->run].finished || !comparison->topics[entry->topic].finished;
}

/* Of anything that starts with a position. */
static int compare_positions(const void *left, const void *right) {
    return ORDER(*(const size_t *)left, *(const size_t *)right);
}

/* Points added around a crossing differ from run to run, so only the runs' last points are tried.
 */
static bool settle_topic(const Comparison *comparison, Topic *topic) {
    size_t count = 0, most = 0;
    for (const Entry *entry = topic->first; entry; entry = entry->next)
        count++;
    struct {
        size_t position, runs;
    } *ends = calloc(count + 1, sizeof *ends), *end = NULL;
    if (!ends)
        return false;
    count = 0;
    for (const Entry *entry = topic->first; entry; entry = entry->next)
        if (entry_takes_part(comparison, entry))
            ends[count++].position = entry->sightings[entry->count - 1].position;
    qsort(ends, count, sizeof *ends, compare_positions);
    for (const Entry *entry = topic->first; entry; entry = entry->next) {
        for (size_t i = 0; i < entry->count && entry_takes_part(comparison, entry); i++) {
            end = bsearch(&entry->sightings[i], ends, count, sizeof *ends, compare_positions);
            if (end)
                end->runs++;
        }
    }
    for (end = ends; end < ends + count; end++) {
        if (end->runs >= most) {
            most = end->runs;
            topic->position = end->position;
        }
    }
    free(ends);
    return true;
}

static void link_entries(Comparison *comparison) {
    for (size_t i = comparison->entry_count; i-- > 0;) {
        Entry *entry = &comparison->entries[i];
        Topic *topic = &comparison->topics[entry->topic];
        entry->next = topic->first;
        topic->first = entry;
        topic->finished |= comparison->runs[entry->run].finished;
    }
}

static void link_changes(Comparison *comparison, const Changes *changes) {
    comparison->changes = changes;
    for (size_t i = 0; changes && i < changes->count; i++) {
        const Change *change = &changes->changes[i];
        Topic **topic =
            (Topic **)tfind(&change->curve->key, &comparison->topic_tree, compare_topics);
        if (topic && (*topic)->position == change->position && change->kind <= CHANGE_SLOWER)
            (*topic)->changes[change->mode] = change;
    }
}

bool comparison_settle(Comparison *comparison, const Changes *changes, Error *error) {
    Curve *curves = calloc(comparison->topic_count + 1, sizeof *curves);
    bool settled = curves != NULL;
    link_entries(comparison);
    for (size_t i = 0; i < comparison->topic_count && settled; i++) {
        Topic *topic = &comparison->topics[i];
        settled = settle_topic(comparison, topic);
        curves[i] = (Curve){topic->key, .suite = topic->suite, .traits = topic->traits};
    }
    if (settled) {
        curves_name(curves, comparison->topic_count);
        for (size_t i = 0; i < comparison->topic_count; i++)
            comparison->topics[i].name = curves[i].name;
        link_changes(comparison, changes);
    }
    free(curves);
    return settled || FAIL_MEMORY(error);
}

bool comparison_open(Comparison *comparison, size_t runs, Error *error) {
    *comparison = (Comparison){.runs = calloc(runs, sizeof(Contender)),
                               .topics = calloc(MOST_TOPICS + 1, sizeof(Topic))};
    return (comparison->runs && comparison->topics) || FAIL_MEMORY(error);
}

void comparison_close(Comparison *comparison) {
    for (size_t i = 0; i < comparison->entry_count; i++)
        free(comparison->entries[i].sightings);
    tdestroy(comparison->topic_tree, memory_leave);
    free(comparison->entries);
    free(comparison->topics);
    free(comparison->runs);
}

bool comparison_is_of_one_machine(const Comparison *comparison) {
    return comparison->run_count == 2 && comparison->runs[1].kind == 0;
}

Estimate entry_estimate(const Comparison *comparison, const Entry *entry, Mode mode) {
    const Sighting *sighting = bsearch(&comparison->topics[entry->topic].position, entry->sightings,
                                       entry->count, sizeof *sighting, compare_positions);
    return sighting ? sighting->times[mode] : (Estimate){NAN, 0, 1};
}

Interval entry_time(const Comparison *comparison, const Entry *entry, Mode mode) {
    return estimate_interval(entry_estimate(comparison, entry, mode));
}

Contender *comparison_run_named(const Comparison *comparison, const char *name) {
    for (size_t i = 0; i < comparison->run_count; i++)
        if (same(comparison->runs[i].name.text, name))
            return &comparison->runs[i];
    return NULL;
}
