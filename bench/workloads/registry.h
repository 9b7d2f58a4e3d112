/* The workloads and variants that this run can use. */
#ifndef WORKLOADS_REGISTRY_H
#define WORKLOADS_REGISTRY_H

#include "breakeven.h"
#include "support/error.h"

enum { MOST_WORKLOADS = 64, MOST_VARIANTS = 512 };

typedef struct {
    BeRegistrar registrar; /* first, so that its callbacks can find the rest */
    const BeWorkload *workloads[MOST_WORKLOADS];
    const BeVariant *variants[MOST_VARIANTS];
    size_t workload_count, variant_count;
    Error refusal; /* why the first bad entry was refused; EXIT_DONE if none was */
} Registry;

void registry_start(Registry *registry);
/* NULL if there is none of that name. */
const BeWorkload *registry_workload(const Registry *registry, const char *name);
/* The same, with an error that lists the names. */
bool registry_find(const Registry *registry, const char *name, const BeWorkload **workload,
                   Error *error);
bool variant_serves(const BeVariant *variant, const BeWorkload *workload, unsigned dtypes);
const BeVariant *registry_variant(const Registry *registry, const BeWorkload *workload,
                                  unsigned dtypes, BeSide side, const char *name);

#endif
