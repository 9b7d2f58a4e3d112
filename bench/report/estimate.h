/* What is estimated and not measured, and says so. */
#ifndef REPORT_ESTIMATE_H
#define REPORT_ESTIMATE_H

#include "analysis/forecast.h"
#include "verdicts.h"

typedef struct {
    Loop loop;
    double calls, share; /* NaN if not given */
    Sentence assumed;    /* the inputs that were not given, and what stands in for them */
} Proposal;

/* The answer to `estimate`. */
bool print_estimate(FILE *out, const Analysis *machine, const Proposal *proposal, Format format,
                    Error *error);

/* For curves that have the CPU alone: a row for each point, from `machine`'s GPU. */
Table missing_gpu_table(Format format);
void missing_gpu_add(Table *table, const Analysis *machine, const Curve *curve, Format format);
/* "the NVIDIA H100 of results/a" */
Sentence estimate_source(const Analysis *machine);

#endif
