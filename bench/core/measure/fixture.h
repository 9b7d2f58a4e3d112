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
    double fill_s;
} Fixture;

/* Allocates nothing large. Close it even if this fails. */
bool fixture_open(Fixture *fixture, const Job *job, Error *error);
/* Generates the data, unless that has been done. */
bool fixture_fill(Fixture *fixture, Error *error);
/* What its data and its references have taken so far. */
double fixture_setup_s(const Fixture *fixture);
void fixture_close(Fixture *fixture);

#endif
