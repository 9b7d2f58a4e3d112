#include "comparison.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TOPICS = 1000 };

/* A comparison makes dozens of tests at 95% each, so a change must clearly pass this to count. */
static const double least_change = 1.05;

static bool find_topic(Comparison *comparison, const Curve *curve, size_t *index, Error *error) {
    for (*index = 0; *index < comparison->topic_count; ++*index)
        if (key_compare_problems(&comparison->topics[*index].key, &curve->key) == 0)
            return true;
    if (*index == MOST_TOPICS)
        return FAIL(error, EXIT_USAGE,
                    "the folders hold more than the limit of %d different sweeps", MOST_TOPICS);
    Topic *topic = &comparison->topics[comparison->topic_count++];
    topic->key = curve->key;
    topic->unit = short_text("%s", curve->unit);

    return true;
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
        FOR_EACH_MODE (mode, ANY_MODE)
            sighting->times[mode] =
                point->best[mode] ? point->best[mode]->estimate : (Estimate){NAN, 0, 1};
    }
    return find_topic(comparison, curve, &entry->topic, error);
}

bool comparison_add(Comparison *comparison, const Contender *run, const Analysis *analysis,
                    Error *error) {
    FOR_EACH_CURVE (curve, analysis)
        if (curve->point_count > 0 && !curve_is_probe(curve) &&
            !add_entry(comparison, comparison->run_count, curve, error))
            return false;
    comparison->runs[comparison->run_count++] = *run;
    return true;
}

static const Sighting *sighting_at(const Entry *entry, size_t position) {
    for (size_t i = 0; i < entry->count; i++)
        if (entry->sightings[i].position == position)
            return &entry->sightings[i];
    return NULL;
}

static size_t runs_reaching(const Comparison *comparison, size_t topic, size_t position) {
    size_t runs = 0;
    for (size_t i = 0; i < comparison->entry_count; i++)
        runs +=
            comparison->entries[i].topic == topic && sighting_at(&comparison->entries[i], position);
    return runs;
}

/* Points added around a crossing differ from run to run, so only the runs' last points are tried.
 */
static void settle_topic(Comparison *comparison, size_t index) {
    Topic *topic = &comparison->topics[index];
    size_t most = 0;
    for (size_t i = 0; i < comparison->entry_count; i++) {
        const Entry *entry = &comparison->entries[i];
        size_t last = entry->sightings[entry->count - 1].position;
        size_t runs = entry->topic == index && last != topic->position
                          ? runs_reaching(comparison, index, last)
                          : 0;
        if (runs > most || (runs > 0 && runs == most && last > topic->position)) {
            most = runs;
            topic->position = last;
        }
    }
}

bool comparison_settle(Comparison *comparison, Error *error) {
    Curve *curves = calloc(comparison->topic_count + 1, sizeof *curves);
    if (!curves)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < comparison->topic_count; i++) {
        settle_topic(comparison, i);
        curves[i].key = comparison->topics[i].key;
    }
    curves_name(curves, comparison->topic_count);
    for (size_t i = 0; i < comparison->topic_count; i++)
        comparison->topics[i].name = curves[i].name;
    free(curves);
    return true;
}

bool comparison_open(Comparison *comparison, size_t runs, Error *error) {
    *comparison = (Comparison){.runs = calloc(runs, sizeof(Contender)),
                               .topics = calloc(MOST_TOPICS, sizeof(Topic))};
    return (comparison->runs && comparison->topics) || FAIL_MEMORY(error);
}

void comparison_close(Comparison *comparison) {
    for (size_t i = 0; i < comparison->entry_count; i++)
        free(comparison->entries[i].sightings);
    free(comparison->entries);
    free(comparison->topics);
    free(comparison->runs);
}

static Estimate estimate_of(const Comparison *comparison, const Entry *entry, Mode mode) {
    const Sighting *sighting = sighting_at(entry, comparison->topics[entry->topic].position);
    return sighting ? sighting->times[mode] : (Estimate){NAN, 0, 1};
}

Interval entry_time(const Comparison *comparison, const Entry *entry, Mode mode) {
    return estimate_interval(estimate_of(comparison, entry, mode));
}

const Entry *comparison_fastest(const Comparison *comparison, size_t topic, unsigned racing,
                                Mode *mode) {
    const Entry *fastest = NULL;
    double least_s = INFINITY;
    for (size_t i = 0; i < comparison->entry_count; i++) {
        const Entry *entry = &comparison->entries[i];
        for (Mode other = MODE_HOST; other < MODE_COUNT && entry->topic == topic; other++) {
            double time_s = entry_time(comparison, entry, other).value;
            if (racing >> other & 1 && time_s < least_s) {
                fastest = entry;
                least_s = time_s;
                *mode = other;
            }
        }
    }
    return fastest;
}

bool comparison_is_of_one_machine(const Comparison *comparison) {
    return comparison->run_count == 2 &&
           same(comparison->runs[0].machine.text, comparison->runs[1].machine.text);
}

Change entry_change(const Comparison *comparison, const Entry *entry, Mode mode, Interval *ratio) {
    *ratio = result_ratio(NULL, NULL);
    if (entry->run == 0 || !comparison_is_of_one_machine(comparison))
        return CHANGE_UNKNOWN;
    for (const Entry *before = comparison->entries; before->run == 0; before++)
        if (before->topic == entry->topic)
            *ratio = estimate_interval(estimate_ratio(estimate_of(comparison, entry, mode),
                                                      estimate_of(comparison, before, mode)));
    return isnan(ratio->value)              ? CHANGE_UNKNOWN
           : ratio->low > least_change      ? CHANGE_SLOWER
           : ratio->high < 1 / least_change ? CHANGE_FASTER
                                            : CHANGE_SAME;
}
