/* CSV as a table of numbers, without its titles, names and index columns. */
#ifndef ARRAYS_SHEET_H
#define ARRAYS_SHEET_H

#include "read_summary.h"

bool sheet_read(Csv *csv, const InputChoices *choices, BeTable *table, ReadSummary *summary,
                Error *error);

#endif
