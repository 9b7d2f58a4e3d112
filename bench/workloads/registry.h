/* The workloads and variants that this run can use. */
#ifndef WORKLOADS_REGISTRY_H
#define WORKLOADS_REGISTRY_H

#include "support/error.h"
#include "workload.h"

enum { MAX_WORKLOADS = 96, MAX_VARIANTS = 768 };

/* Entries are copies, in this program's layout, with defaults in place of what was left out. */
typedef struct {
    BeRegistrar registrar; /* first, so that its callbacks can find the rest */
    Workload workloads[MAX_WORKLOADS];
    BeVariant variants[MAX_VARIANTS];
    size_t workload_count, variant_count;
    unsigned interface; /* of the plug-in that is adding to it now, or 0 */
    unsigned missing;   /* USES() of each library that is not there, whose variants are left out */
    LongString displaced; /* the built-in workloads whose names the present plug-in has taken */
    Error refusal;        /* why the first bad entry was refused; EXIT_DONE if none was */
} Registry;

/* Adds the built-in workloads. */
void registry_start(Registry *registry);
/* NULL if there is none of that name. */
const Workload *registry_workload(const Registry *registry, const char *name);
/* The same, with an error that lists the names. */
bool registry_find(const Registry *registry, const char *name, const Workload **workload,
                   Error *error);
bool variant_serves(const BeVariant *variant, const Workload *workload, unsigned dtypes);
/* The first of that name, or with NULL of any name; NULL if there is none. */
const BeVariant *registry_variant(const Registry *registry, const Workload *workload,
                                  unsigned dtypes, BeSide side, const char *name);
/* Whether a plug-in brought the workload, or a variant of it. */
bool registry_is_extended(const Registry *registry, const Workload *workload);

#endif
