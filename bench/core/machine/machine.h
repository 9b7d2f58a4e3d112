/* The machine, opened for measuring: threads, variants, the BLAS and the GPU. */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include "cpu.h"
#include "device.h"
#include "support/settings.h"
#include "workloads/registry.h"

/* Staged copies pass through two rings of pinned slots, one for each direction. */
enum { RING_SLOTS = 4, SLOT_BYTES = 16 << 20 };

typedef struct {
    int threads, device; /* 0 threads means all that may be used */
    bool cpu_only, require_gpu;
    const char *blas, *isa; /* NULL for the best found; a BLAS may be "none" */
    Repeated plugins;
} MachineChoices;

typedef struct {
    Registry registry;
    const CpuBuild *build;
    int threads;
    BlasInfo blas;
    char no_blas[256], no_gpu[320]; /* why not; empty if there is one */
    Device *gpu;                    /* NULL if none is open */
    char *slots;                    /* pinned, for staged copies */
    double context_s, slots_s;
} Machine;

/* That of --isa, or with no name the widest that this processor runs. */
bool machine_choose_build(const char *name, const CpuBuild **build, Error *error);
/* The two halves of opening, so that a request can be checked before the slow one. */
bool machine_open_cpu(Machine *machine, const MachineChoices *choices, Error *error);
bool machine_open_gpu(Machine *machine, const MachineChoices *choices, Error *error);
/* Whether the driver has any GPU. This starts the driver, and that time counts towards the
 * context's. */
bool machine_sees_gpu(void);
void machine_close(Machine *machine);

/* Gives GPU code the libraries among a variant's traits, and no others. The first use starts one,
 * and times that. */
const char *machine_grant_libraries(Device *gpu, unsigned traits);

/* Starts the CPU's libraries among the traits. Any code may then call them. */
const char *machine_start_cpu_libraries(unsigned traits);
/* The time that a variant's libraries took to start. */
double machine_libraries_s(const Machine *machine, const BeVariant *variant);

static inline bool machine_has_gpu(const Machine *machine) {
    return machine->gpu != NULL;
}

#endif
