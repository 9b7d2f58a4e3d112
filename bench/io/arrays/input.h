/* A user's file as a table of numbers. */
#ifndef ARRAYS_INPUT_H
#define ARRAYS_INPUT_H

#include "read_summary.h"

/* Reads .npy, IDX, Matrix Market or CSV, plain, gzipped or zipped, and tells them apart by content.
 * The table has at least one row and one column, and keeps `path` as its name. */
bool input_read_as(const char *path, const InputChoices *choices, BeTable *table,
                   ReadSummary *summary, Error *error);
void input_free(BeTable *table);

#endif
