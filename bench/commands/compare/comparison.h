/* Several results folders side by side. Only each sweep's best times are kept, so many fit. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "changes.h"
#include "report/warnings.h"

/* Stands where nothing was measured. Its log_mean is NaN. */
extern const LogMean no_time;

typedef struct {
    size_t position;
    LogMean times[MODE_SLOTS];
} SeriesPoint;

/* One sweep of one run. */
typedef struct RunSeries {
    size_t run, series;
    const struct RunSeries *next; /* of the same series */
    Crossing crossings[MODE_SLOTS];
    SeriesPoint *points;
    size_t count;
} RunSeries;

enum { MAX_RACES = 32 };

/* A sweep that one or more of the runs have. */
typedef struct {
    CaseKey key;
    Suite suite;
    unsigned traits;
    ShortString name, unit;
    const RunSeries *first;
    bool finished; /* by some run. Unfinished runs are then not ranked. */
    /* The sizes at which nodes race, in rising order: the powers of four within some run's sweep,
     * and the end of a sweep that holds none. So another run can add a race, but move none. */
    size_t races[MAX_RACES], race_count;
    size_t position; /* the largest of those that most runs reached, which compare.csv lists */
    const Change *changes[MODE_SLOTS]; /* there, between two runs of one machine; or NULL */
} Series;

typedef struct {
    const char *folder;
    LongString name; /* the user's, or else the last name of its folder */
    double price;    /* for an hour; NaN if none was given */
    LongString machine, request;
    ShortString date, cpu, gpu;
    double gpu_memory_bytes;
    Warnings warnings;
    bool is_named, finished;
    size_t kind; /* the first run with the same CPU, thread count and GPU */
} ComparedRun;

typedef struct {
    ComparedRun *runs;
    Series *all_series;
    void *series_tree;
    RunSeries *entries; /* run after run */
    size_t run_count, series_count, entry_count;
    const Changes *changes; /* NULL unless there are two runs, of one machine */
} Comparison;

/* Open it with room for the runs, add each, and finish it. Close it whatever fails. */
bool comparison_open(Comparison *comparison, size_t runs, Error *error);
bool comparison_add(Comparison *comparison, const char *folder, const Analysis *analysis,
                    Error *error);
/* The run of that name, or NULL. */
ComparedRun *comparison_run_named(const Comparison *comparison, const char *name);
bool comparison_is_of_one_machine(const Comparison *comparison);
bool comparison_finish(Comparison *comparison, const Changes *changes, Error *error);
void comparison_close(Comparison *comparison);

/* Interpolated between the run's own sizes, and NaN beyond them. */
LogMean entry_log_mean(const RunSeries *entry, Mode mode, size_t position);
/* As measured at its series' position, or NaN. */
Interval entry_time(const Comparison *comparison, const RunSeries *entry, Mode mode);

/* An unfinished run is ranked only if no finished one has that sweep. */
bool entry_is_ranked(const Comparison *comparison, const RunSeries *entry);

#endif
