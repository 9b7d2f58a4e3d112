/* The workloads and variants that this run can use. */
#ifndef WORKLOADS_REGISTRY_H
#define WORKLOADS_REGISTRY_H

#include "breakeven.h"
#include "support/error.h"

enum { MOST_WORKLOADS = 64, MOST_VARIANTS = 512 };

/* A variant's trait that the registry sets: it comes from a plug-in, so it may take no notice of
 * the thread count or the stream that it is handed. */
enum { VARIANT_FOREIGN = 1 << 30 };

/* Entries are copies, in this program's layout, with defaults in place of what was left out. */
typedef struct {
    BeRegistrar registrar; /* first, so that its callbacks can find the rest */
    BeWorkload workloads[MOST_WORKLOADS];
    BeVariant variants[MOST_VARIANTS];
    size_t workload_count, variant_count;
    bool foreign;  /* what is added from now on */
    Error refusal; /* why the first bad entry was refused; EXIT_DONE if none was */
} Registry;

/* Adds the built-in workloads. */
void registry_start(Registry *registry);
/* NULL if there is none of that name. */
const BeWorkload *registry_workload(const Registry *registry, const char *name);
/* The same, with an error that lists the names. */
bool registry_find(const Registry *registry, const char *name, const BeWorkload **workload,
                   Error *error);
/* Whether that is one of the options that it names. */
bool workload_takes(const BeWorkload *workload, const char *option);
bool variant_serves(const BeVariant *variant, const BeWorkload *workload, unsigned dtypes);
/* The first of that name, or with NULL of any name; NULL if there is none. */
const BeVariant *registry_variant(const Registry *registry, const BeWorkload *workload,
                                  unsigned dtypes, BeSide side, const char *name);
/* Whether a plug-in brought the workload, or a variant of it. */
bool registry_is_extended(const Registry *registry, const BeWorkload *workload);

#endif
