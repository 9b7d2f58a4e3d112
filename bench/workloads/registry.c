#include "registry.h"

#include "support/text.h"

const BeWorkload *registry_workload(const Registry *registry, const char *name) {
    for (size_t i = 0; i < registry->workload_count; i++)
        if (same(registry->workloads[i]->name, name))
            return registry->workloads[i];
    return NULL;
}

bool registry_find(const Registry *registry, const char *name, const BeWorkload **workload,
                   Error *error) {
    *workload = registry_workload(registry, name);
    if (*workload)
        return true;
    error_set(error, EXIT_USAGE, "there is no workload '%.80s'; there are", name);
    for (size_t i = 0; i < registry->workload_count; i++)
        APPEND(error->message, "%s %s", i ? "," : "", registry->workloads[i]->name);
    return false;
}

bool variant_serves(const BeVariant *variant, const BeWorkload *workload, unsigned dtypes) {
    return (variant->dtypes & dtypes) && same(variant->workload, workload->name);
}

const BeVariant *registry_variant(const Registry *registry, const BeWorkload *workload,
                                  unsigned dtypes, BeSide side, const char *name) {
    for (size_t i = 0; i < registry->variant_count; i++) {
        const BeVariant *variant = registry->variants[i];
        if (variant->side == side && variant_serves(variant, workload, dtypes) &&
            same(variant->name, name))
            return variant;
    }
    return NULL;
}

static const char *fault_of_workload(const Registry *registry, const BeWorkload *workload) {
    if (!workload->describe || !workload->generate || !workload->verify)
        return "it lacks describe, generate or verify";
    if (!workload->axis || workload->smallest == 0 || workload->growth < 2)
        return "its sweep needs an axis, a start of 1 or more and a growth of 2 or more";
    if (registry_workload(registry, workload->name))
        return "that name is taken";
    return registry->workload_count == MOST_WORKLOADS ? "there are too many" : NULL;
}

static const char *fault_of_variant(const Registry *registry, const BeVariant *variant) {
    const BeWorkload *workload = registry_workload(registry, variant->workload);
    if (!workload || !variant->run)
        return "it lacks a known workload or a run function";
    if (registry_variant(registry, workload, variant->dtypes, variant->side, variant->name))
        return "that name is taken";
    return registry->variant_count == MOST_VARIANTS ? "there are too many" : NULL;
}

static bool accepted(Registry *registry, const char *kind, const char *name, const char *fault) {
    if (fault && registry->refusal.status == EXIT_DONE)
        error_set(&registry->refusal, EXIT_USAGE, "the %s '%s' is refused: %s", kind, name, fault);
    return !fault;
}

static void add_workload(BeRegistrar *registrar, const BeWorkload *workload) {
    Registry *registry = (Registry *)registrar;
    if (accepted(registry, "workload", workload->name, fault_of_workload(registry, workload)))
        registry->workloads[registry->workload_count++] = workload;
}

static void add_variants(BeRegistrar *registrar, const BeVariant *variants, size_t count) {
    Registry *registry = (Registry *)registrar;
    for (size_t i = 0; i < count; i++)
        if (accepted(registry, "variant", variants[i].name,
                     fault_of_variant(registry, &variants[i])))
            registry->variants[registry->variant_count++] = &variants[i];
}

void registry_start(Registry *registry) {
    *registry = (Registry){.registrar = {sizeof(BeRegistrar), add_workload, add_variants}};
}
