#include "stand_in.h"

#include "instance.h"

bool stand_in_for_site(const Registry *registry, const Site *site, StandIn *stand_in) {
    const Workload *workload = registry->workloads, *end = workload + registry->workload_count;
    while (workload < end && workload->operation != site->operation)
        workload++;
    if (site->kind != SITE_LIBRARY || site->operation == OPERATION_NONE || workload == end ||
        !(site->factor > 0))
        return false;
    Job job = {.workload = workload, .seed = 1, .registry = registry};
    settings_set(&job.settings, "dtype", site->dtype);
    settings_set(&job.settings, strchr(site->problem, 'x') ? "shape" : "size", site->problem);
    if (site->batch > 1)
        settings_set(&job.settings, "batch", short_text("%zu", site->batch).text);
    Instance instance;
    bool described = instance_describe(&instance, &job, &(Error){0});
    *stand_in = (StandIn){job, instance.key, instance.problem.work,
                          instance_bytes(&instance, BE_IN | BE_OUT, 0)};
    instance_close(&instance);
    return described;
}
