/* Several results folders side by side. Only each sweep's best times are kept, so many fit. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis.h"

typedef struct {
    size_t position;
    Estimate times[MODE_COUNT]; /* a log_mean is NaN where nothing was measured */
} Sighting;

/* One sweep of one run. */
typedef struct {
    size_t run, topic;
    Crossing crossings[MODE_COUNT];
    Sighting *sightings;
    size_t count;
} Entry;

/* A sweep that one or more of the runs have. */
typedef struct {
    CaseKey key;
    Short name, unit;
    size_t position; /* the largest of those that most runs reached; the times compared are there */
} Topic;

typedef struct {
    const char *folder;
    Sentence machine;
} Contender;

typedef struct {
    Contender *runs;
    Topic *topics;
    Entry *entries; /* run after run */
    size_t run_count, topic_count, entry_count;
} Comparison;

/* Open it with room for the runs, add each, and settle it. Close it whatever fails. */
bool comparison_open(Comparison *comparison, size_t runs, Error *error);
bool comparison_add(Comparison *comparison, const Contender *run, const Analysis *analysis,
                    Error *error);
bool comparison_settle(Comparison *comparison, Error *error);
void comparison_close(Comparison *comparison);

/* At its topic's position. NaN if the run has nothing there. */
Interval entry_time(const Comparison *comparison, const Entry *entry, Mode mode);
/* The entry and mode with the least time among `racing`, which has a bit for each. NULL if none. */
const Entry *comparison_fastest(const Comparison *comparison, size_t topic, unsigned racing,
                                Mode *mode);

bool comparison_is_of_one_machine(const Comparison *comparison);

typedef enum { CHANGE_UNKNOWN, CHANGE_FASTER, CHANGE_SAME, CHANGE_SLOWER } Change;
/* For an entry of the second run of one machine: its time / the first run's, and what that means.
 */
Change entry_change(const Comparison *comparison, const Entry *entry, Mode mode, Interval *ratio);

#endif
