#include "proxy.h"

#include "core/measure/instance.h"

#include <stdlib.h>

bool proxy_for_site(const Registry *registry, const Site *site, Job *job, ProxyWorkload *proxy) {
    const Workload *workload = registry->workloads, *end = workload + registry->workload_count;
    while (workload < end && workload->operation != site->operation)
        workload++;
    if (site->kind != SITE_LIBRARY || site->operation == OPERATION_NONE || workload == end ||
        !(site->factor > 0))
        return false;
    *job = (Job){.workload = workload, .seed = 1, .registry = registry};
    settings_set(&job->settings, "dtype", site->dtype);
    settings_set(&job->settings, strchr(site->problem, 'x') ? "shape" : "size", site->problem);
    if (site->batch > 1)
        settings_set(&job->settings, "batch", short_string("%zu", site->batch).text);
    Instance instance;
    bool described = instance_describe(&instance, job, &(Error){0});
    if (described)
        *proxy = (ProxyWorkload){instance.key, workload->traits, instance.problem.work,
                                 instance_bytes(&instance, BE_IN | BE_OUT, 0)};
    instance_close(&instance);
    return described;
}

ProxyWorkload *proxies_for(const Recording *recording) {
    static Registry registry;
    ProxyWorkload *proxies = calloc(recording->count + 1, sizeof *proxies);
    Job job;
    registry_start(&registry);
    for (size_t i = 0; proxies && i < recording->count; i++)
        proxy_for_site(&registry, &recording->sites[i], &job, &proxies[i]);
    return proxies;
}
