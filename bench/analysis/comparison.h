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
    Short workload, name, unit;
    char params[BE_PARAMS_BYTES + 32];
    size_t position; /* the largest of those that most runs reached; the times compared are there */
} Topic;

typedef struct {
    const char *folder;
    char machine[768];
} Contender;

typedef struct {
    Contender *runs;
    Topic *topics;
    Entry *entries; /* run after run */
    size_t run_count, topic_count, entry_count;
} Comparison;

/* Close it even if this fails. */
bool comparison_open(Comparison *comparison, const char *const *folders, size_t count,
                     Error *error);
void comparison_close(Comparison *comparison);

/* At its topic's position. NaN if the run has nothing there. */
Interval entry_time(const Comparison *comparison, const Entry *entry, Mode mode);
/* The entry and mode with the least time among `modes`, which has a bit for each. NULL if none. */
const Entry *comparison_fastest(const Comparison *comparison, size_t topic, unsigned modes,
                                Mode *mode);

bool comparison_is_of_one_machine(const Comparison *comparison);

typedef enum { CHANGE_UNKNOWN, CHANGE_FASTER, CHANGE_SAME, CHANGE_SLOWER } Change;
/* For an entry of the second run of one machine: its time / the first run's, and what that means.
 */
Change entry_change(const Comparison *comparison, const Entry *entry, Mode mode, Interval *ratio);

#endif
