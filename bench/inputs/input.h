/* A user's file as a table of numbers. */
#ifndef INPUTS_INPUT_H
#define INPUTS_INPUT_H

#include "breakeven.h"
#include "support/error.h"

/* Reads .npy, IDX or CSV, gzipped or not, and tells them apart by content. The table has at least
 * one row and one column, and keeps `path` as its name. */
bool input_read(const char *path, BeTable *table, Error *error);
void input_free(BeTable *table);

#endif
