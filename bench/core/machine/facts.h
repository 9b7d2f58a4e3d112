/* The rows of machine.csv. */
#ifndef MACHINE_FACTS_H
#define MACHINE_FACTS_H

#include "core/results/results.h"
#include "machine.h"
#include "threads.h"

/* An empty value, or a NaN, adds nothing. */
bool fact_add(Results *results, const char *key, const char *value, Error *error);
bool fact_add_number(Results *results, const char *key, double value, Error *error);

/* "CUDA 12.4", from 12040. */
Short format_cuda_version(int number);

/* Whose watts and temperature the sensors give, if not this GPU's alone; or "". */
const char *sensors_note(const char *gpu_name);

/* The build, the CPU, the BLAS, the environment, and why there is no GPU if there is none. */
bool facts_add_host(const Machine *machine, Results *results, Error *error);
/* Those, and the GPU. */
bool facts_add_machine(const Machine *machine, Results *results, Error *error);
/* The link's speed, which an idle GPU lowers: call it just after a copy. */
bool facts_add_link(Results *results, Error *error);
/* What only shows while the GPU works: its temperature, throttling and link speed. */
bool facts_add_under_load(Results *results, Error *error);
/* How much of the CPUs others took since `start`. */
bool facts_add_disturbance(CpuTimes start, Results *results, Error *error);

#endif
