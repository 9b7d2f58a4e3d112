/* All that the cases of one problem share. */
#ifndef MEASURE_FIXTURE_H
#define MEASURE_FIXTURE_H

#include "reference.h"
#include "sides.h"

typedef struct {
    Instance instance;
    Reference reference;
    CpuMemory cpu;
    GpuMemory gpu;
} Fixture;

/* Allocates nothing large. Close it even if this fails. */
bool fixture_open(Fixture *fixture, const Job *job, Error *error);
/* Generates the data, unless that has been done. */
bool fixture_fill(Fixture *fixture, Error *error);
void fixture_close(Fixture *fixture);

#endif
