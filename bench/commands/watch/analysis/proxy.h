/* The built-in workload that stands in for a watched call. */
#ifndef WATCH_ANALYSIS_PROXY_H
#define WATCH_ANALYSIS_PROXY_H

#include "commands/watch/recording.h"
#include "core/measure/job.h"

/* False if the site has none, or the workload refuses its shape. */
bool proxy_for_site(const Registry *registry, const Site *site, Job *job, ProxyWorkload *proxy);
/* One for each site, to be freed. NULL without memory. */
ProxyWorkload *proxies_for(const Recording *recording);

#endif
