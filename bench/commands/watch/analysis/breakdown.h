/* A recording's time by package, and within each by the kind of work. */
#ifndef WATCH_ANALYSIS_BREAKDOWN_H
#define WATCH_ANALYSIS_BREAKDOWN_H

#include "known_work.h"

typedef struct {
    ShortString name;
    const Package *package;
    double seconds;
} PackageTime;

typedef struct {
    const Package *package;
    ShortString package_name;
    ShortString label;      /* a kind of work, or else a function or a module; may be empty */
    const KnownWork *known; /* or NULL */
    const Site *sized;      /* a library call that tells its size; or NULL */
    double seconds;
} WorkTime;

typedef struct {
    PackageTime *packages; /* both the longest first */
    WorkTime *works;
    size_t package_count, work_count;
    double unseen_s; /* with no sample and in no call: waiting, or in the operating system */
    const Package *generator;  /* whose the code in no file is taken to be */
    const Package *over_numpy; /* what NumPy and SciPy seem to work for; or NULL */
} Breakdown;

bool breakdown_of(const Recording *recording, Breakdown *breakdown, Error *error);
void breakdown_free(Breakdown *breakdown);

const Package *breakdown_package(const Breakdown *breakdown, const Site *site);
ShortString breakdown_package_name(const Breakdown *breakdown, const Site *site);
double breakdown_seconds(const Breakdown *breakdown, Route route);
/* "step" for "void step<float>(float*)". */
ShortString function_in_short(const char *name);

#endif
