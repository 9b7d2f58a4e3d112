/* A user's CSV file as a table of numbers. */
#ifndef WORKLOADS_INPUT_H
#define WORKLOADS_INPUT_H

#include "breakeven.h"
#include "support/error.h"

/* Titles and a header above the numbers are skipped, and so is an unnamed index column. */
bool input_read(const char *path, BeTable *table, Error *error);
void input_free(BeTable *table);

#endif
