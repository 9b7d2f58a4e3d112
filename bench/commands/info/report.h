#ifndef INFO_REPORT_H
#define INFO_REPORT_H

#include "core/results/results.h"
#include "report/table.h"

/* Prints the metadata of the host, which come first, and of each GPU. */
bool print_inventory(FILE *out, const Results *parts, size_t gpu_count, Format format,
                     Error *error);

#endif
