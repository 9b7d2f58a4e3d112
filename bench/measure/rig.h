/* The machine, opened for measuring: threads, variants, the BLAS and the GPU. */
#ifndef MEASURE_RIG_H
#define MEASURE_RIG_H

#include "cpu.h"
#include "device.h"
#include "support/settings.h"
#include "workloads/registry.h"

typedef struct {
    int threads, device; /* 0 threads means all that may be used */
    bool cpu_only, require_gpu;
    const char *blas, *isa; /* NULL for the best found; a BLAS may be "none" */
    Repeated plugins;
} RigChoices;

typedef struct {
    Registry registry;
    const CpuBuild *build;
    int threads;
    BlasInfo blas;
    char no_blas[256], no_gpu[320]; /* why not; empty if there is one */
    DeviceInfo gpu;
    char *slots; /* pinned, for staged copies */
    double context_s, libraries_s, slots_s;
} Rig;

/* The two halves of opening, so that a request can be checked before the slow one. */
bool rig_open_cpu(Rig *rig, const RigChoices *choices, Error *error);
bool rig_open_gpu(Rig *rig, const RigChoices *choices, Error *error);
void rig_close(Rig *rig);

static inline bool rig_has_gpu(const Rig *rig) {
    return rig->slots != NULL;
}

#endif
