/* From the options to the jobs and sweeps that they ask for. */
#ifndef CLI_SWEEPS_H
#define CLI_SWEEPS_H

#include "core/machine/machine.h"
#include "core/plan/plan.h"
#include "io/models/model.h"
#include "request.h"

enum { MAX_SWEEPS = 128 };

typedef struct {
    const Registry *registry;
    BeTable tables[MAX_REPEATS];
    const BeTable *inputs[MAX_REPEATS];
    Model model;
    Sweep *sweeps;
    size_t count;
} Sweeps;

/* The workloads that the options name, each once; or else those that a plug-in or a model is for;
 * or else those of the suite. The options must suit them. */
bool choose_workloads(const Registry *registry, const Request *request,
                      const Workload *chosen[MAX_WORKLOADS], size_t *count, Error *error);

/* The same, and it fails unless there is exactly one. */
bool choose_one_workload(const Registry *registry, const Request *request,
                         const Workload **workload, Error *error);
/* Reads --input and --model into sweeps that are all zero. Free them even on failure. */
bool sweeps_read_files(const Registry *registry, const Request *request, Sweeps *sweeps,
                       Error *error);
Job sweeps_job(const Sweeps *sweeps, const Request *request, const Workload *workload);
/* Every request is checked here, before anything is measured. */
bool sweeps_build(const Request *request, Sweeps *sweeps, Error *error);
/* Without a GPU, drops the sweeps that would measure the same as another. */
void sweeps_drop_those_needing_gpu(Sweeps *sweeps, const Machine *machine);
void sweeps_free(Sweeps *sweeps);

static inline PresetKind preset_kind(const Request *request) {
    return request->quick ? PRESET_QUICK : request->full ? PRESET_FULL : PRESET_USUAL;
}

#endif
