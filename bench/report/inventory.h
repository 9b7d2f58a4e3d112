#ifndef REPORT_INVENTORY_H
#define REPORT_INVENTORY_H

#include "results/results.h"
#include "table.h"

/* Prints the facts of the host, which come first, and of each GPU. */
bool print_inventory(FILE *out, const Results *parts, size_t gpu_count, Format format,
                     Error *error);

#endif
