/* The rows of machine.csv. */
#ifndef MACHINE_METADATA_H
#define MACHINE_METADATA_H

#include "core/results/results.h"
#include "machine.h"
#include "threads.h"

/* An empty value, or a NaN, adds nothing. */
bool metadata_add(Results *results, const char *key, const char *value, Error *error);
bool metadata_add_number(Results *results, const char *key, double value, Error *error);

/* "CUDA 12.4", from 12040. */
ShortString format_cuda_version(int number);

/* Whose watts and temperature the sensors give, if not this GPU's alone; or "". */
const char *sensors_note(const char *gpu_name);

/* The build, the CPU, the BLAS, the environment, and why there is no GPU if there is none. */
bool metadata_add_host(const Machine *machine, Results *results, Error *error);
/* Those, and the GPU. */
bool metadata_add_machine(const Machine *machine, Results *results, Error *error);
/* The link's speed, which an idle GPU lowers: call it just after a copy. */
bool metadata_add_link(Results *results, Error *error);
/* What only shows while the GPU works: its temperature, throttling and link speed. */
bool metadata_add_under_load(Results *results, Error *error);
/* How much of the CPUs others took since `start`. */
bool metadata_add_disturbance(CpuTimes start, Results *results, Error *error);

#endif
