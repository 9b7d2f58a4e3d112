/* The built-in workload that stands in for a watched call. */
#ifndef WATCH_ANALYSIS_STAND_IN_H
#define WATCH_ANALYSIS_STAND_IN_H

#include "commands/watch/recording.h"
#include "core/measure/job.h"

/* False if the site has none, or the workload refuses its shape. */
bool stand_in_for_site(const Registry *registry, const Site *site, Job *job, StandIn *stand_in);
/* One for each site, to be freed. NULL without memory. */
StandIn *stand_ins_for(const Recording *recording);

#endif
