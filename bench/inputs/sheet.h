/* CSV as a table of numbers, without its titles, names and index columns. */
#ifndef INPUTS_SHEET_H
#define INPUTS_SHEET_H

#include "breakeven.h"
#include "support/csv.h"

bool sheet_read(Csv *csv, BeTable *table, Error *error);

#endif
