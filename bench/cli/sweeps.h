/* From the options to the sweeps that they ask for. */
#ifndef CLI_SWEEPS_H
#define CLI_SWEEPS_H

#include "options.h"
#include "plan/plan.h"

enum { MOST_SWEEPS = 128 };

typedef struct {
    Sweep *sweeps;
    size_t count;
    BeTable tables[MOST_REPEATS];
    const BeTable *inputs[MOST_REPEATS];
} Sweeps;

/* The workloads that the options name, each once, or else all. The options must suit them. */
bool choose_workloads(const Registry *registry, const Options *options,
                      const BeWorkload *chosen[MOST_WORKLOADS], size_t *count, Error *error);

/* Every request is checked here, before anything is measured. Free the sweeps even on failure. */
bool sweeps_build(const Registry *registry, const Options *options, PaceKind kind, Sweeps *sweeps,
                  Error *error);
void sweeps_free(Sweeps *sweeps);

#endif
