/* The answer to `estimate`, which says that it is no measurement. */
#ifndef REPORT_ESTIMATE_H
#define REPORT_ESTIMATE_H

#include "analysis/outlook.h"
#include "verdicts.h"

/* One outlook for each machine. */
bool print_estimates(FILE *out, const Outlook *outlooks, size_t count, Format format, Error *error);

/* "the NVIDIA H100 of results/a" */
Sentence estimate_source(const Analysis *machine);

#endif
