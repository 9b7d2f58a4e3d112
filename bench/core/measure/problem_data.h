/* All that the cases of one problem share. */
#ifndef MEASURE_PROBLEM_DATA_H
#define MEASURE_PROBLEM_DATA_H

#include "reference.h"
#include "sides.h"

typedef struct {
    Instance instance;
    Reference reference;
    CpuMemory cpu;
    GpuMemory gpu;
    double fill_s;
} ProblemData;

/* Allocates nothing large. Close it even if this fails. */
bool problem_data_open(ProblemData *problem_data, const Job *job, Error *error);
/* Generates the data, unless that has been done. */
bool problem_data_fill(ProblemData *problem_data, Error *error);
/* What its data and its references have taken so far. */
double problem_data_setup_s(const ProblemData *problem_data);
void problem_data_close(ProblemData *problem_data);

#endif
