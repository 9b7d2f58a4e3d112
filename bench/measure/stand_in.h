/* The built-in workload that stands in for a watched call. */
#ifndef MEASURE_STAND_IN_H
#define MEASURE_STAND_IN_H

#include "job.h"
#include "results/recording.h"

typedef struct {
    Job job;
    CaseKey key;
    double work, bytes;
} StandIn;

/* False if the site has none, or the workload refuses its shape. */
bool stand_in_for_site(const Registry *registry, const Site *site, StandIn *stand_in);

#endif
