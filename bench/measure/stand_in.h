/* The built-in workload that stands in for a watched call. */
#ifndef MEASURE_STAND_IN_H
#define MEASURE_STAND_IN_H

#include "job.h"
#include "results/recording.h"

/* False if the site has none, or the workload refuses its shape. */
bool stand_in_for_site(const Registry *registry, const Site *site, Job *job, StandIn *stand_in);
/* One for each site, to be freed. NULL without memory. */
StandIn *stand_ins_for(const Recording *recording);

#endif
