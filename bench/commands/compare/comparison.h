/* Several results folders side by side. Only each sweep's best times are kept, so many fit. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "changes.h"

typedef struct {
    size_t position;
    Estimate times[MODE_SLOTS]; /* a log_mean is NaN where nothing was measured */
} Sighting;

/* One sweep of one run. */
typedef struct Entry {
    size_t run, topic;
    const struct Entry *next; /* of the same topic */
    Crossing crossings[MODE_SLOTS];
    Sighting *sightings;
    size_t count;
} Entry;

/* A sweep that one or more of the runs have. */
typedef struct {
    CaseKey key;
    Suite suite;
    unsigned traits;
    Short name, unit;
    const Entry *first;
    bool finished;   /* by some run. Then only such runs race. */
    size_t position; /* the largest of those that most runs reached; the times compared are there */
    const Change *changes[MODE_SLOTS]; /* there, between two runs of one machine; or NULL */
} Topic;

typedef struct {
    const char *folder;
    Sentence name; /* the user's, or else the folder's end */
    double price;  /* for an hour; NaN if none was given */
    Sentence machine, request;
    Short date;
    double gpu_memory_bytes;
    bool is_named, finished;
    size_t kind; /* the first run with the same CPU, thread count and GPU */
} Contender;

typedef struct {
    Contender *runs;
    Topic *topics;
    void *topic_tree;
    Entry *entries; /* run after run */
    size_t run_count, topic_count, entry_count;
    const Changes *changes; /* NULL unless there are two runs, of one machine */
} Comparison;

/* Open it with room for the runs, add each, and settle it. Close it whatever fails. */
bool comparison_open(Comparison *comparison, size_t runs, Error *error);
bool comparison_add(Comparison *comparison, const char *folder, Sentence machine,
                    const Analysis *analysis, Error *error);
/* The run of that name, or NULL. */
Contender *comparison_run_named(const Comparison *comparison, const char *name);
bool comparison_is_of_one_machine(const Comparison *comparison);
bool comparison_settle(Comparison *comparison, const Changes *changes, Error *error);
void comparison_close(Comparison *comparison);

/* At its topic's position. NaN if the run has nothing there. */
Estimate entry_estimate(const Comparison *comparison, const Entry *entry, Mode mode);
Interval entry_time(const Comparison *comparison, const Entry *entry, Mode mode);

/* An unfinished run does only if no finished one has that sweep. */
bool entry_takes_part(const Comparison *comparison, const Entry *entry);

#endif
