/* The answer to `estimate`, which says that it is no measurement. */
#ifndef REPORT_ESTIMATE_H
#define REPORT_ESTIMATE_H

#include "analysis/outlook.h"
#include "verdicts.h"

bool print_estimate(FILE *out, const Analysis *machine, const Proposal *proposal, Format format,
                    Error *error);

/* "the NVIDIA H100 of results/a" */
Sentence estimate_source(const Analysis *machine);

#endif
