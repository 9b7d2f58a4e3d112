#include "stand_in.h"

#include "core/measure/instance.h"

#include <stdlib.h>

bool stand_in_for_site(const Registry *registry, const Site *site, Job *job, StandIn *stand_in) {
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
        settings_set(&job->settings, "batch", short_text("%zu", site->batch).text);
    Instance instance;
    bool described = instance_describe(&instance, job, &(Error){0});
    if (described)
        *stand_in = (StandIn){instance.key, workload->traits, instance.problem.work,
                              instance_bytes(&instance, BE_IN | BE_OUT, 0)};
    instance_close(&instance);
    return described;
}

StandIn *stand_ins_for(const Recording *recording) {
    static Registry registry;
    StandIn *stand_ins = calloc(recording->count + 1, sizeof *stand_ins);
    Job job;
    registry_start(&registry);
    for (size_t i = 0; stand_ins && i < recording->count; i++)
        stand_in_for_site(&registry, &recording->sites[i], &job, &stand_ins[i]);
    return stand_ins;
}
