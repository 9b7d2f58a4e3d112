/* CSV as a table of numbers, without its titles, names and index columns. */
#ifndef ARRAYS_SHEET_H
#define ARRAYS_SHEET_H

#include "account.h"

bool sheet_read(Csv *csv, const InputChoices *choices, BeTable *table, Account *account,
                Error *error);

#endif
